"""Each rule of each profile has a record, valid by the XSD, that fails it alone."""

import re

import pytest
from lxml import etree, isoschematron
from validation.edits import (
    RECORD,
    after,
    attribute,
    code,
    date,
    drop,
    fill,
    find,
    fragment,
    lineage,
    link,
    nil,
    put,
    record,
    rename,
    string,
    twice,
)

from dvc_iso_lineage import api
from dvc_iso_lineage.model.dialect import PROFILES
from dvc_iso_lineage.reports import validation
from dvc_iso_lineage.validation import bundle, document, profiles

REGULATION = find(record(), "specification//title/*").text
TITLE = "specification//title/*"
IN_CAPITALS = put(TITLE, REGULATION.replace("Commission Regulation", "COMMISSION REGULATION"))
NETWORK = put(
    TITLE,
    "Commission Regulation (EC) No 976/2009 of 19 October 2009 implementing Directive 2007/2/EC "
    "of the European Parliament and of the Council as regards the Network Services",
)
CRS = "http://www.opengis.net/def/crs/EPSG/0/4258"
CODE_SPACE = after("RS_Identifier/code", string("codeSpace", "EPSG"))
ACCESS = "otherConstraints/Anchor"
CODE_LISTS = "http://inspire.ec.europa.eu/metadata-codelist"
TWO_REVISIONS = after("citation/*/date", date("2024-06-01", "revision") * 2)
SERIES = [
    code("hierarchyLevel", "series"),
    code("level", "series"),
    after("hierarchyLevel", string("hierarchyLevelName", "series")),
]
DATA_ONLY = "spatialRepresentationType spatialResolution language characterSet topicCategory extent"
AS_SERVICE = [
    *(drop(f"MD_DataIdentification/{name}") for name in DATA_ONLY.split()),
    lambda root: find(root, "MD_DataIdentification").extend(
        fragment(
            "<srv:serviceType><gco:LocalName>view</gco:LocalName></srv:serviceType>"
            '<srv:couplingType gco:nilReason="missing"/>'
            '<srv:containsOperations gco:nilReason="missing"/>'
        )
    ),
    rename("MD_DataIdentification", "srv", "SV_ServiceIdentification"),
]
SERVICE_LEVEL = [
    code("hierarchyLevel", "service"),
    code("level", "service"),
    after("hierarchyLevel", string("hierarchyLevelName", "service")),
    after(
        "level",
        f"<levelDescription><MD_ScopeDescription>{string('other', 'service')}"
        "</MD_ScopeDescription></levelDescription>",
    ),
]
SERVICE = [*SERVICE_LEVEL, *AS_SERVICE]
SERVICE_AFTER_DATA = [
    *SERVICE,
    drop("LI_Lineage/source"),
    twice("dataQualityInfo"),
    code("level", "dataset"),
]
SCOPE_ONLY = (
    "<dataQualityInfo><DQ_DataQuality><scope><DQ_Scope><level>"
    '<MD_ScopeCode codeList="" codeListValue="tile"/>'
    "</level></DQ_Scope></scope></DQ_DataQuality></dataQualityInfo>"
)


def topology(result):
    report = f"<DQ_TopologicalConsistency><result>{result}</result></DQ_TopologicalConsistency>"
    return after("report", f"<report>{report}</report>")


UNTYPED_MEASURE = topology(
    "<DQ_QuantitativeResult><valueUnit/><value><gco:Record>1</gco:Record></value>"
    "</DQ_QuantitativeResult>"
)
NETWORK_MODEL = topology(
    "<DQ_ConformanceResult><specification><CI_Citation>"
    + string("title", "INSPIRE Data Specifications - Base Models - Generic Network Model")
    + date("2013-04-05", "publication")
    + "</CI_Citation></specification>"
    + string("explanation", "Lines may not meet.")
    + "<pass><gco:Boolean>false</gco:Boolean></pass></DQ_ConformanceResult>"
)
MODEL = "DQ_TopologicalConsistency//"

# Where a case names several rules, the one fault that breaks the first also breaks the others.
GEMINI = [
    ("", [NETWORK_MODEL]),
    ("", [IN_CAPITALS]),
    ("", SERIES),
    ("", SERVICE),
    ("", [nil("version", "unknown"), nil("statement", "withheld"), drop("distributionInfo")]),
    ("", [rename("LI_ProcessStep", "gmi", "LE_ProcessStep")]),
    ("AP-1a", [fill("statement", "")]),
    ("AP-1b", [nil("version", "missing")]),
    ("AP-2", [nil("contact//organisationName")]),
    ("AP-3", [code("useConstraints", "")]),
    ("AP-4a", [fill("language", "<gco:CharacterString>eng</gco:CharacterString>")]),
    ("AP-4b AP-4c", [code("language", "")]),
    ("AP-4c", [code("MD_DataIdentification/language", "en")]),
    ("AP-5a", [drop("pointOfContact//organisationName")]),
    ("AP-5b", [twice("electronicMailAddress")]),
    ("AP-6a", [put("westBoundLongitude/*", "-181")]),
    ("AP-6b", [put("eastBoundLongitude/*", "181")]),
    ("AP-6c", [put("southBoundLatitude/*", "-91")]),
    ("AP-6d", [put("northBoundLatitude/*", "91")]),
    ("AT-1", [attribute("citation", "{http://www.isotc211.org/2005/gco}nilReason", "missing")]),
    ("AT-2a MI-5a MI-11", AS_SERVICE),
    ("AT-2b MI-50a", [*SERVICE_LEVEL, drop("spatialRepresentationType"), drop("characterSet")]),
    ("AT-3a", [drop("fileIdentifier")]),
    ("AT-3b", [put("fileIdentifier/*", "{5b0f6c1e}")]),
    ("AT-4 AT-8 MI-25c", [drop("resourceConstraints"), drop("resourceConstraints")]),
    ("AT-5", [twice("citation/*/date")]),
    ("AT-6", [put("LI_ProcessStep/description/*", " ")]),
    ("AT-7", [TWO_REVISIONS]),
    ("AT-8", [drop("resourceConstraints[2]")]),
    ("MI-4a", [fill("abstract", ""), put("abstract", " ")]),
    ("MI-4b", [put("abstract/*", "x" * 99)]),
    ("MI-4c", [put("abstract/*", "x" * 100), put("citation//title/*", "x" * 100)]),
    ("MI-5a", [drop("topicCategory")]),
    ("MI-5b", [nil("topicCategory")]),
    ("MI-6", [drop("descriptiveKeywords")]),
    ("MI-7a", [nil("EX_TemporalExtent/extent")]),
    ("MI-7b", [attribute("endPosition", "indeterminatePosition", "now")]),
    ("MI-7c", [put("endPosition", "2023-12-31T00:00:00Z")]),
    ("MI-7d", [attribute("beginPosition", "indeterminatePosition", "unknown")]),
    ("MI-7e", [put("beginPosition", "2023-01-01T00:00:00Z")]),
    ("MI-10a", [drop("statement")]),
    ("MI-10b", [*SERVICE_AFTER_DATA, drop("lineage")]),
    ("MI-10c", [*SERVICE_AFTER_DATA, code("level", "series"), drop("lineage")]),
    ("MI-11", [drop("geographicElement")]),
    ("MI-17a", [drop("referenceSystemInfo")]),
    ("MI-17b", [CODE_SPACE]),
    ("MI-17c", [CODE_SPACE, fill("code", f"<gco:CharacterString>{CRS}</gco:CharacterString>")]),
    ("MI-17d", [CODE_SPACE, fill("code", f"<gmx:Anchor>{CRS}</gmx:Anchor>")]),
    ("MI-19", [put("URL", "s3://bucket/woodland.tif")]),
    ("MI-21a", [drop("distributionFormat")]),
    ("MI-21b", [put("version/*", "unknown")]),
    ("MI-23a", [drop("pointOfContact")]),
    ("MI-23b", [attribute("pointOfContact", "{http://www.isotc211.org/2005/gco}nilReason", "")]),
    ("MI-25c", [link(ACCESS, "https://example.org/open")]),
    ("MI-33", [drop("language")]),
    ("MI-35a", [attribute("contact", "{http://www.isotc211.org/2005/gco}nilReason", "")]),
    ("MI-35b", [code("role", "author")]),
    ("MI-36", [drop("identifier")]),
    ("MI-37a MI-37b", [*SERVICE, drop("serviceType")]),
    ("MI-37b", [*SERVICE, put("LocalName", "WMS")]),
    ("MI-38", [*SERVICE, after("containsOperations", '<srv:operatesOn uuidref="a"/>')]),
    ("MI-39a", [twice("hierarchyLevel")]),
    ("MI-39b", [*SERVICE, code("hierarchyLevel", "tile")]),
    ("MI-41a MI-41o", [drop("report")]),
    ("MI-41b", [nil("pass")]),
    ("MI-41c", [put("specification//Date", "2010-11-23")]),
    ("MI-41d", [code("specification//dateType", "creation")]),
    ("MI-41e", [IN_CAPITALS, nil("pass")]),
    ("MI-41f", [IN_CAPITALS, put("specification//Date", "2010-11-23")]),
    ("MI-41g", [IN_CAPITALS, code("specification//dateType", "creation")]),
    ("MI-41h", [*SERVICE, NETWORK, nil("pass")]),
    ("MI-41i", [*SERVICE, NETWORK, put("specification//Date", "2009-10-19")]),
    ("MI-41j", [*SERVICE, NETWORK, code("specification//dateType", "creation")]),
    ("MI-41k", [*SERVICE, twice("report")]),
    ("MI-41l", [*SERVICE, IN_CAPITALS, twice("report")]),
    ("MI-41m", [*SERVICE, NETWORK, twice("report")]),
    ("MI-41n", [*SERVICE, put(TITLE, "Our own rules")]),
    ("MI-41o", [put(TITLE, "Regulation 1089/2010")]),
    ("MI-47a", [*SERIES, drop("hierarchyLevelName")]),
    ("MI-47b", [*SERVICE, put("hierarchyLevelName/*", "map")]),
    ("MI-47c AT-6", [*SERIES, put("hierarchyLevelName/*", " ")]),
    ("MI-48a MI-48c MI-41a MI-10a", [drop("dataQualityInfo")]),
    ("MI-48b", [*SERIES, code("level", "dataset")]),
    ("MI-48c", [code("level", "tile")]),
    ("MI-48d", [*SERVICE, code("level", "tile")]),
    ("MI-48e", [*SERVICE, drop("levelDescription")]),
    ("MI-48f", [*SERVICE, put("other/*", "map")]),
    ("MI-50a", [drop("spatialRepresentationType")]),
    ("MI-50b", [code("spatialRepresentationType", "video")]),
    ("MI-50c", [nil("spatialRepresentationType")]),
    ("MI-51", [code("characterSet", "UTF-8")]),
    ("MI-52a", [UNTYPED_MEASURE]),
    ("MI-52b", [NETWORK_MODEL, put(f"{MODEL}Date", "2014-01-01")]),
    ("MI-52c", [NETWORK_MODEL, code(f"{MODEL}dateType", "revision")]),
    ("MI-52d", [NETWORK_MODEL, nil(f"{MODEL}explanation")]),
    ("MI-52e", [NETWORK_MODEL, put(f"{MODEL}Boolean", "true")]),
    ("MI-10a", [after("distributionInfo", SCOPE_ONLY)]),
]
SCALE = (
    "<spatialResolution><MD_Resolution><equivalentScale><MD_RepresentativeFraction><denominator>"
    "<gco:Integer>50000</gco:Integer>"
    "</denominator></MD_RepresentativeFraction></equivalentScale></MD_Resolution>"
    "</spatialResolution>"
)
IN_GERMAN = [
    code("language", "ger"),
    put("keyword/*", "Bodenbedeckung"),
    put(TITLE, "VERORDNUNG (EG) Nr. 1089/2010 DER KOMMISSION zur Richtlinie 2007/2/EG"),
]
NESTED = after(
    "dataQualityInfo", "<series><DS_Series><composedOf/><seriesMetadata/></DS_Series></series>"
)


def nest(root):
    inner = record(drop("temporalElement"), drop("dataQualityInfo"))
    find(root, "seriesMetadata").append(inner)


def translated(path, main=None):
    """Give a property a French translation, beside its text or in place of it."""
    group = '<textGroup><LocalisedCharacterString locale="#FR">Bois</LocalisedCharacterString>'

    def edit(root):
        element = find(root, path)
        element[:] = [*element[:main], *fragment(f"<PT_FreeText>{group}</textGroup></PT_FreeText>")]
        element.set("{http://www.w3.org/2001/XMLSchema-instance}type", "PT_FreeText_PropertyType")

    return edit


def crs(text):
    return fill("code", f"<gco:CharacterString>{text}</gco:CharacterString>")


def instant(position):
    inner = f'<gml:timePosition indeterminatePosition="{position}"/>'
    return fill(
        "EX_TemporalExtent/extent", f'<gml:TimeInstant gml:id="t">{inner}</gml:TimeInstant>'
    )


TEXTS = ["title", "abstract", "statement", "organisationName", "keyword", "thesaurusName//title"]
DISTRIBUTOR = after(
    "distributionFormat",
    f"<distributor><MD_Distributor><distributorContact/><distributorFormat><MD_Format>"
    f"{string('name', 'CSV')}<version/></MD_Format></distributorFormat>"
    "</MD_Distributor></distributor>",
)
LICENCE_FOR_CKAN = after(
    "resourceConstraints",
    f"<resourceConstraints><MD_Constraints>{string('useLimitation', 'https://example.org/l')}"
    "</MD_Constraints></resourceConstraints>",
)
CONDITIONS = f"{CODE_LISTS}/ConditionsApplyingToAccessAndUse/noConditionsApply"
ANCHOR = '<gmx:Anchor xlink:href="{}">Text</gmx:Anchor>'
USE = "resourceConstraints[2]//otherConstraints"
DATES = """2020 2020-02 2020-02-29 2000-02-29 20200229 2020-366 20200131T2359
    2020-01-31T23:59:59.25Z 2020-01-31T00:00:00-05:00 20200131T235959"""
NOT_DATES = """spring 31.01.2020 2020-13 2021-02-29 1900-02-29 2020-04-31 2021-366 2020-01-31Z
    2020-1-1 2020-01-31T 2020-01-31T24:00:00 20200131T1061 20200131T1000+1"""

INSPIRE = [
    ("", [*map(translated, TEXTS), translated("specification//title")]),
    ("", [DISTRIBUTOR, LICENCE_FOR_CKAN, crs(CRS)]),
    ("", [put("LI_ProcessStep/description/*", ""), put("identifier//code/*", "woodland")]),
    ("", [code("language", "ice"), code("MD_DataIdentification/language", "smj")]),
    ("", [attribute("LanguageCode", "codeList", "https://id.loc.gov/vocabulary/iso639-2/")]),
    ("", [twice("contact"), code("role", "custodian")]),
    ("", [twice("keyword"), put("keyword/*", "woods")]),
    ("", [twice("resourceConstraints[2]"), fill(USE, ANCHOR.format(CONDITIONS))]),
    ("", [put(TITLE, REGULATION.upper()), code("specification//dateType", "creation")]),
    ("", [after("spatialResolution", SCALE), put("URL", "ftp://ftp.example.org:21/a")]),
    ("", [instant("now"), crs("EPSG:23035")]),
    *(("", [put("beginPosition", day)]) for day in DATES.split()),
    *(("C.14", [put("beginPosition", day)]) for day in NOT_DATES.split()),
    ("C.6", [twice("electronicMailAddress"), nil("electronicMailAddress")]),
    ("C.6", [twice("contact"), code("role", "funder")]),
    ("C.7", [fill("dateStamp", "<gco:Date>2024-01-01Z</gco:Date>")]),
    ("C.11", [put("citation//Date", "2024-01-01-05:00")]),
    ("C.11", [after("citation/*/date", date("2024-06-01", "expiry"))]),
    ("C.14", [instant("before")]),
    ("C.16", [twice("descriptiveKeywords"), put("thesaurusName//Date", "2010-01-13")]),
    (
        "C.17",
        [
            after("otherConstraints", "<otherConstraints/>"),
            fill("otherConstraints[2]", ANCHOR.format(CONDITIONS)),
        ],
    ),
    ("C.18", [fill(USE, ANCHOR.format(CONDITIONS.replace("http", "https")))]),
    ("C.19", [put("eastBoundLongitude/*", "+1.00")]),
    ("C.22", [fill("pass", "<gco:Boolean>0</gco:Boolean>")]),
    ("1.3", [twice("identifier")]),
    ("1.3", [fill("identifier//code", "<gmx:Anchor>https://example.org/a</gmx:Anchor>")]),
    ("1.5", [put("Distance", "0")]),
    ("1.6", [code("MD_DataIdentification/language", "qqq")]),
    ("1.7", [twice("topicCategory"), nil("topicCategory")]),
    ("1.8", [put("URL", "https://intranet/a.tif")]),
    ("1.8", [put("URL", "gs://data.example.org/a.tif")]),
    ("1.9", [after("distributionInfo", SCOPE_ONLY)]),
    ("1.11", [translated("statement", main=0)]),
    *(("2.2", [crs(text)]) for text in ("9389", "EPSG:5013 (PTRA08)", "ETRS89 (EPSG::4258)")),
    ("2.6", [DISTRIBUTOR, drop("distributionFormat")]),
    ("2.6", [twice("distributionFormat"), nil("distributionFormat")]),
    ("", SERIES),
    ("", IN_GERMAN),
    ("", [NETWORK_MODEL, IN_CAPITALS]),
    ("", [put("endPosition", ""), attribute("endPosition", "indeterminatePosition", "now")]),
    ("", [CODE_SPACE, fill("code", "<gco:CharacterString>27700</gco:CharacterString>")]),
    ("", [put("westBoundLongitude/*", "170.00"), put("eastBoundLongitude/*", "-170.00")]),
    ("C.1", [rename("LI_ProcessStep", "gmi", "LE_ProcessStep")]),
    ("C.2", [NESTED, nest]),
    ("C.5", [code("language", "rus")]),
    ("C.5", [attribute("LanguageCode", "codeList", "https://example.org/languages")]),
    ("C.6", [drop("organisationName")]),
    ("C.6", [put("electronicMailAddress/*", "")]),
    ("C.6", [code("role", "author")]),
    ("C.7", [nil("dateStamp")]),
    ("C.8", [nil("title")]),
    ("C.9", [nil("abstract")]),
    ("C.10", [drop("pointOfContact")]),
    ("C.10", [drop("pointOfContact//organisationName")]),
    ("C.10", [drop("pointOfContact//contactInfo")]),
    ("C.10", [code("pointOfContact//role", "funder")]),
    ("C.11", [nil("citation/*/date")]),
    ("C.12", [twice("citation/*/date")]),
    ("C.13", [TWO_REVISIONS]),
    ("C.14", [put("endPosition", "")]),
    ("C.15", [nil("thesaurusName/*/date")]),
    ("C.16", [twice("descriptiveKeywords")]),
    ("C.17", [drop("resourceConstraints")]),
    ("C.17", [code("accessConstraints", "copyright")]),
    ("C.17", [link(ACCESS, f"{CODE_LISTS}/LimitationsOnPublicAccess/none")]),
    ("C.18", [drop("resourceConstraints[2]")]),
    ("C.18", [drop("resourceConstraints[2]//otherConstraints")]),
    ("C.19", [drop("geographicElement")]),
    ("C.19", [put("southBoundLatitude/*", "51.0")]),
    ("C.19", [put("southBoundLatitude/*", "53.00")]),
    ("C.20", [drop("report")]),
    ("C.21", [nil("specification/*/date")]),
    ("C.22", [nil("pass")]),
    ("1.1", [code("hierarchyLevel", "tile")]),
    ("1.2", AS_SERVICE),
    ("1.3", [drop("identifier")]),
    ("1.4", [drop("thesaurusName")]),
    ("1.4", [put("keyword/*", "Landcover")]),
    ("1.5", [nil("spatialResolution")]),
    ("1.6", [code("MD_DataIdentification/language", "deu")]),
    ("1.7", [drop("topicCategory")]),
    ("1.8", [put("URL", "woodland.tif")]),
    ("1.9", [code("level", "tile")]),
    ("1.10", [put(TITLE, "Regulation 1089/2010")]),
    ("1.11", [nil("statement")]),
    ("2.1", [drop("referenceSystemInfo")]),
    ("2.1", [nil("RS_Identifier/code")]),
    ("2.2", [CODE_SPACE]),
    ("2.2", [fill("code", "<gco:CharacterString>EPSG:3035</gco:CharacterString>")]),
    ("2.4", [drop("spatialRepresentationType")]),
    ("2.4", [code("spatialRepresentationType", "video")]),
    ("2.5", [code("characterSet", "UTF-8")]),
    ("2.6", [drop("distributionFormat")]),
    ("2.6", [nil("version")]),
    ("2.7", [UNTYPED_MEASURE]),
    ("2.8", [NETWORK_MODEL, put(f"{MODEL}Boolean", "true")]),
]
HASH = "LI_Source//code/*"
STRICT = [
    ("", [put(HASH, "0cc175b9c0f1b6a831c399e269772661.dir")]),
    ("", [put(HASH, '"5f0c3d2a-1f4"')]),
    ("", [twice("LI_Source//identifier"), put("LI_Source//identifier[2]//code/*", "10.1000/1")]),
    ("", [rename("LI_Source", "gmi", "LE_Source")]),
    ("strict-lineage", [drop("lineage")]),
    ("strict-statement", [drop("statement")]),
    ("strict-statement", [nil("statement")]),
    ("strict-statement", [put("statement/*", " ")]),
    ("strict-steps", [drop("processStep")]),
    ("strict-steps", [nil("processStep")]),
    ("strict-hash", [drop("sourceCitation")]),
    ("strict-hash", [drop("LI_Source//identifier")]),
    ("strict-hash", [put(HASH, "10.5281/zenodo.1234567")]),
    ("strict-hash", [put(HASH, "5b0f6c1e-7a52-4d0b-9c53-2f1d8a6e4b70")]),
    ("strict-hash", [fill("LI_ProcessStep/source", "<LI_Source/>")]),
    ("strict-hash", [rename("LI_Source", "gmi", "LE_Source"), drop("sourceCitation")]),
]
CASES = {"gemini": GEMINI, "inspire": INSPIRE, "strict": STRICT}


@pytest.mark.parametrize("profile", PROFILES)
def test_the_good_record_passes(profile):
    assert document.problems(record()) + profiles.problems(record(), profile) == []


@pytest.mark.parametrize(
    ("profile", "rules", "edits"),
    [
        pytest.param(profile, rules, edits, id=f"{profile} {rules or 'passes'}")
        for profile, cases in CASES.items()
        for rules, edits in cases
    ],
)
def test_rule(profile, rules, edits):
    root = record(*edits)
    found = profiles.problems(root, profile)
    assert {problem.rule for problem in found} == set(rules.split())
    assert all(problem.line for problem in found)
    # The XSD already asks for what MI-37a does.
    assert bool(document.against_schema(root, bundle.edition(root))) == rules.startswith("MI-37a")


def rules_of(profile):
    return set(re.findall(r'">([A-Z\d]+[-.]\w+): ', profiles.path(profile).read_text("utf-8")))


@pytest.mark.parametrize("profile", ["gemini", "inspire"])
def test_every_rule_has_a_case(profile):
    assert {rules.split()[0] for rules, _ in CASES[profile] if rules} == rules_of(profile)


@pytest.mark.parametrize(("profile", "rule"), [("gemini", "root"), ("inspire", "C.2")])
def test_only_an_md_metadata_passes_a_record_profile(profile, rule):
    imagery = record()
    imagery.tag = "{http://www.isotc211.org/2005/gmi}MI_Metadata"
    part_3 = etree.Element("{http://standards.iso.org/iso/19115/-3/mdb/2.0}MD_Metadata")
    for root, key in [(lineage(), None), (imagery, "dialect"), (part_3, "dialect")]:
        assert [(p.rule, p.config_key) for p in profiles.problems(root, profile)] == [(rule, key)]


@pytest.mark.parametrize(
    ("profile", "edit", "element", "key"),
    [
        ("gemini", put("abstract/*", "Short."), "abstract", "record.abstract"),
        ("gemini", drop("topicCategory"), "identificationInfo", "record.topics"),
        ("gemini", drop("pointOfContact//contactInfo"), "pointOfContact", "record.parties"),
        ("gemini", drop("contactInfo"), "contact", "record.contact"),
        ("inspire", put("URL", "a.tif"), "CI_OnlineResource", "record.url"),
        ("strict", drop("sourceCitation"), "LI_Source", None),
    ],
)
def test_a_failure_gives_its_line_and_config_key(profile, edit, element, key):
    root = record(edit)
    [problem] = profiles.problems(root, profile)
    assert (problem.line, problem.config_key) == (find(root, element).sourceline, key)


@pytest.mark.parametrize("profile", ["gemini", "inspire"])
def test_another_tool_can_run_the_rules(profile):
    everything = isoschematron.Schematron.ASSERTS_AND_REPORTS
    rules = isoschematron.Schematron(file=str(profiles.path(profile)), error_finder=everything)
    assert rules.validate(etree.parse(RECORD))
    assert not rules.validate(lineage())


GERMAN_TITLE = "Verordnung (EG) Nr. 1089/2010 zur Durchführung der Richtlinie 2007/2/EG"


@pytest.mark.parametrize(
    ("edits", "unchecked"),
    [
        ([], []),
        ([put("keyword/*", "Bodenbedeckung")], ["1.4"]),
        ([put("specification//title/*", GERMAN_TITLE)], ["1.10"]),
    ],
)
def test_inspire_says_which_names_it_could_not_check(edits, unchecked, tmp_path):
    file = tmp_path / "german.xml"
    file.write_bytes(etree.tostring(record(code("language", "ger"), *edits)))
    [result] = api.validate(file, profiles="inspire")
    assert result.valid
    assert [
        warning.rule for warning in result.warnings if "not checked" in warning.message
    ] == unchecked
    verdict = validation.text([result]).splitlines()[-1].partition("inspire)")[2]
    assert verdict == ", with 1 warning" * len(unchecked)

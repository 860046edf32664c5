"""Whole records, from the config."""

import sys
import uuid

import pytest
import xmlschema
from lxml import etree

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.validation import bundle

CONFIG, RECORD = "metadata/lineage.yaml", "metadata/record.xml"
EPSG = "http://www.opengis.net/def/crs/EPSG/0/"
EVERYTHING = """\
  uri: https://data.example.org/id/readings
  purpose: To test.
  created: 2019
  revised: 2020-04
  parties: [{organisation: Example Survey, email: own@example.org, role: Point of contact}]
  keywords: [NO, {vocabulary: Example words, published: 2001-02-03, keywords: [sums]}]
  themes: [Soil]
  topics: [inland waters]
  licence: noConditionsApply
  access: INSPIRE_Directive_Article13_1e
  conformity: [{specification: Example rules, published: 2002-03-04, conforms: false}]
  period: {end: now}
  url: https://data.example.org/readings
  crs: urn:ogc:def:crs:EPSG::4258
  bbox: [170, -0.00001, -170, 5.5]
  resolution: 1:25 000
  format: JSON
  format_version: 1.10
  representation: textTable
sources:
  raw.txt: {crs: 27700, bbox: [1, 2, 3, 4]}
"""


def record(project, *targets, **options):
    return etree.fromstring(api.record_xml(targets, folder=project.root, **options))


def texts(root, name):
    return [each.xpath("normalize-space()") for each in root.iter(f"{{*}}{name}")]


def refusal(project, *targets):
    with pytest.raises(LineageError) as caught:
        api.record(targets, folder=project.root)
    return str(caught.value)


@pytest.mark.parametrize(
    ("dialect", "tag"),
    [("19139", "gmd:MD_Metadata"), ("19115-2", "gmi:MI_Metadata"), ("19115-3", "mdb:MD_Metadata")],
)
def test_each_dialect_holds_every_key(ran, describe, dialect, tag):
    least = record(describe(ran), dialect=dialect)
    root = record(describe(ran, EVERYTHING), dialect=dialect)
    assert f"{root.prefix}:{etree.QName(root).localname}" == tag
    second = xmlschema.XMLSchema(str(bundle.path(dialect)), allow="local", validation="lax")
    for each in (least, root):
        assert [*second.iter_errors(each)] == []
    values = {text.strip() for text in root.itertext()}
    assert values >= {
        *("readings-1", "Scaled readings", "To test.", "2019", "2020-04", "2020-03-02", "eng"),
        *("own@example.org", "pointOfContact", "NO", "sums", "Example words", "Soil", "false"),
        *("inlandWaters", f"{EPSG}4258", f"{EPSG}27700", "-0.00001", "25000", "JSON", "1.10"),
        *("textTable", "https://data.example.org/readings", "https://data.example.org/id/readings"),
    }
    assert texts(root, "westBoundLongitude") == ["170.00", "1.00"]
    assert root.xpath("//@indeterminatePosition") == ["unknown", "now"]
    assert len(texts(root, "processStep")) == 3


def test_everything_missing_is_listed_at_once(ran):
    said = ran.tool("record", status=2).stderr
    keys = "identifier title abstract language published contact.organisation contact.email"
    assert [k for k in keys.split() if f"record.{k}: is missing" not in said] == []
    assert not (ran / "metadata").exists()
    ran.write({CONFIG: "profile: inspire\n"})
    said = refusal(ran)
    keys = "title bbox crs licence access themes topics uri parties conformity"
    assert {said.count(f"record.{key}:") for key in keys.split()} == {1}


def test_a_profile_of_the_config_stops_a_record_that_fails_it(ran, describe):
    said = describe(ran, "profile: gemini\n").tool("record", status=1).stderr
    assert "record.abstract: [MI-4b]" in said
    assert not (ran / RECORD).exists()


@pytest.mark.parametrize(
    "typed",
    ["31/12/2026", "12/31/2026", "2026/12/31", "31.12.2026", "31st December 2026", "Dec 31, 2026"],
)
def test_other_spellings_of_a_date(ran, describe, typed):
    assert "2026-12-31 creation" in texts(record(describe(ran, f"  created: {typed}\n")), "CI_Date")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("created: 01/02/2026", "created: `01/02/2026` could be 2026-01-02 or 2026-02-01"),
        ("created: 31/12/26", "created: `31/12/26` is not a date"),
        ("created: 2026-02-30", "is not a date"),
        ("purpose: TODO", "purpose: `TODO` is a placeholder"),
        ("topics: [enviroment]", "Did you mean `environment`?"),
        ("bbox: [1, 2, 3]", "bbox: should be [west, south, east, north]"),
        ("bbox: [1, 4, 3, 2]", "bbox: should be"),
        ("bbox: [1, 2, 3, nan]", "bbox: should be"),
        ("crs: EPSG:99999", "not a known code"),
        ("crs: British National Grid", "not a known code"),
        ("resolution: 30", "Write it like 30 m"),
        ("period: {start: 2021, end: 2020-05}", "before it starts"),
        ("parties: [{organisation: A, email: a}]", "parties.0.role: is missing"),
        ("url: www.example.org", "is not a whole URL"),
        ("url: https://me:hunter22@example.org/", "url: seems to hold a password"),
        ("output: metadata/lineage.xml", "holds the lineage alone"),
    ],
)
def test_a_wrong_value_is_named(ran, describe, line, message):
    said = refusal(describe(ran, f"  {line}\n"))
    assert message in said
    assert "hunter22" not in said
    assert api.to_xml(folder=ran.root)


def test_a_config_from_windows_gives_the_same_record(ran, describe):
    describe(ran, "  purpose: |\n    Forêt d'été.\n\n    Second <line> & more.\n")
    clean = api.record_xml(folder=ran.root)
    assert "Forêt d'été.\n\nSecond &lt;line&gt; &amp; more.<".encode() in clean
    ran.write({CONFIG: ran.read(CONFIG).replace("\n", "\r\n").encode("utf-8-sig")})
    assert api.record_xml(folder=ran.root) == clean


def test_text_is_masked_but_addresses_are_not(ran, describe):
    more = """\
  purpose: "See /home/someone/x, password=hunter22 or ask help@example.org \\x07"
  url: https://example.org/home/readings/data
mask: {patterns: ['\\w+@example', 'readings-\\d']}
"""
    root = record(describe(ran, more))
    assert texts(root, "purpose") == ["See /home/***/x, password=*** or ask ***.org \\x07"]
    assert texts(root, "electronicMailAddress") == ["data@example.org"]
    assert texts(root, "fileIdentifier") == ["readings-1"]
    assert texts(root, "URL") == ["https://example.org/home/readings/data"]


def test_the_date_is_the_newest_receipt_or_a_later_one_of_the_config(wired, describe):
    newest = wired.receipts()[-1]["time"][:19]
    assert texts(record(describe(wired)), "dateStamp") == [f"{newest}Z"]
    wired.edit(CONFIG, "2020-03-02", "2999-01-01")
    assert texts(record(wired), "dateStamp") == ["2999-01-01"]


def test_only_a_file_that_is_named_is_overwritten(ran, describe):
    describe(ran, "  keep_fresh: true\n").write({RECORD: "<mine/>"})
    assert "was not written by dvc-iso-lineage" in refusal(ran)
    assert ("outdated-xml", RECORD) in ran.findings()
    assert ran.read(RECORD) == "<mine/>"
    ran.tool("record", "-o", RECORD)
    assert ran.read(RECORD) == ran.tool("record", "-o", "-").stdout


SEVERAL = """\
records:
  clean: {identifier: one, title: Sorted readings, targets: [clean.txt]}
  all: {identifier: two, targets: [report], output: all.xml}
"""


def test_several_records_inherit(ran, describe):
    one, two = map(etree.parse, api.record(folder=describe(ran, SEVERAL).root))
    assert one.docinfo.URL.endswith("metadata/records/clean.xml")
    assert [len(texts(each, "processStep")) for each in (one, two)] == [1, 3]
    assert [texts(each, "title")[0] for each in (one, two)] == [
        "Sorted readings",
        "Scaled readings",
    ]
    assert texts(one, "abstract")[0].startswith("This record describes clean.txt")
    assert texts(two, "abstract") == ["The readings, sorted and scaled."]
    for target in ("all", "report", "report.json"):
        assert texts(record(ran, target), "fileIdentifier") == ["two"]
    assert "Name one" in ran.tool("record", "-o", "x.xml", status=2).stderr
    ran.edit(CONFIG, "Sorted readings", "Ordered readings")
    outdated = [subject for code, subject in ran.findings() if code == "outdated-xml"]
    assert outdated == ["metadata/records/clean.xml"]


def test_several_records_need_identifiers_of_their_own(ran, describe):
    assert "two of its `records`" in refusal(describe(ran, SEVERAL.replace("two", "one")))
    said = refusal(describe(ran, "records: {a: {title: A}, b: {title: B}}\n"))
    assert "records.a.identifier: is missing" in said
    assert "records.b.identifier: is missing" in said


def test_the_stage_keeps_a_record_fresh(wired, describe):
    describe(wired, "  keep_fresh: true\n").edit("params.yaml", "2", "7")
    wired.dvc("repro")
    assert "factor = 7" in wired.read(RECORD)
    assert wired.settled()
    wired.commit()
    wired.dvc("repro")
    assert wired.git("status", "--porcelain") == ""
    assert wired.findings() == set()
    (wired / RECORD).unlink()
    (found,) = wired.verdict()["findings"]
    assert (found["code"], found["subject"]) == ("outdated-xml", RECORD)
    assert "dvc-iso-lineage record" in found["remedy"]


def test_disclose_and_backfill_refresh_a_record(ran, describe):
    api.record(folder=describe(ran).root)
    assert RECORD in api.backfill("clean", folder=ran.root).changed_files
    ran.write({"clean.txt": "9\n"})
    assert RECORD in api.disclose("hash-mismatch", "clean.txt", "By hand.", folder=ran.root)
    assert "By hand." in ran.read(RECORD)


def test_emit_loads_no_record_code(ran, describe):
    script = "import sys; from dvc_iso_lineage import api; api.emit(); print(*sys.modules)"
    loaded = describe(ran).run(sys.executable, "-c", script).stdout.split()
    assert [name for name in loaded if "record" in name and "recorded" not in name] == []
    assert {"pyproj", "rasterio", "pyogrio"}.isdisjoint(loaded)


def test_another_dataset_does_not_take_the_place_of_the_configured_one(ran, describe):
    api.record(["report.json"], folder=describe(ran).root)
    before = ran.read(RECORD)
    assert "entry under `records`" in refusal(ran, "clean.txt")
    assert ran.read(RECORD) == before
    assert ("outdated-xml", RECORD) not in ran.findings()


def test_another_dataset_gets_only_what_is_true_of_it(ran, describe):
    root = record(describe(ran, EVERYTHING), "clean.txt")
    assert texts(root, "fileIdentifier") == ["readings-1-a900367c60f0"]
    assert texts(record(ran, "clean"), "fileIdentifier") == texts(root, "fileIdentifier")
    assert texts(record(ran, "scale"), "fileIdentifier") != texts(root, "fileIdentifier")
    assert texts(root, "title")[0] == "clean.txt, from the pipeline of Scaled readings"
    values = {text.strip() for text in root.itertext()}
    assert values >= {"own@example.org", "sums", "Soil", "inlandWaters", "Example rules"}
    assert values.isdisjoint(
        {
            *("To test.", "2019", "2020-03-01", "2020-04", "false", "EPSG:4258", "170.00", "25000"),
            *("JSON", "1.10", "textTable", "The readings, sorted and scaled."),
            *("https://data.example.org/readings", "https://data.example.org/id/readings"),
        }
    )
    assert texts(root, "temporalElement") == []


@pytest.mark.parametrize("target", ["build/north.tif", "results/carbon.gpkg"])
def test_another_dataset_or_a_part_passes_the_profiles_and_can_be_published(forest, target):
    (file,) = api.record(target, output=forest / "other.xml", folder=forest.root)
    (own,) = texts(etree.parse(file), "fileIdentifier")
    assert uuid.UUID(own).version == 5
    assert "7c1d3f0a" not in file.read_text()
    options = {"targets": target, "profiles": ["inspire", "gemini"], "folder": forest.root}
    (verdict,) = api.validate(file, **options)
    assert (verdict.problems, verdict.warnings) == ((), ())
    assert api.publish(file, "http://127.0.0.1/csw", dry_run=True, **options).failure is None


def test_another_dataset_is_not_merged_into_the_main_record(ran, describe):
    api.record(folder=describe(ran).root)
    ran.write({"copy.xml": ran.read(RECORD).encode()})
    with pytest.raises(LineageError, match="is the record of another dataset"):
        record(ran, "clean.txt", into=ran / "copy.xml")
    ran.write({CONFIG: "record: {into: copy.xml}\n"})
    with pytest.raises(LineageError, match="is the record of another dataset"):
        record(ran, "clean.txt")

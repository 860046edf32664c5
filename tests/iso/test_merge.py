"""`record --into`, on records written here in the ways that catalogues write them."""

import codecs
import re
import shutil
from functools import partial

import pytest
from lxml import etree
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError

ISO, PART_3 = "http://www.isotc211.org/2005", "http://standards.iso.org/iso/19115/-3"
GMD = f"""\
<?xml version='1.0' encoding='UTF-8' standalone='yes'?>
<?xml-stylesheet href="view.xsl"?>
<!-- Before the <root>, in français -->
<gmd:MD_Metadata xmlns:gmd="{ISO}/gmd"
\t\txmlns:gco='{ISO}/gco' xmlns:xlink="http://www.w3.org/1999/xlink">
\t<gmd:fileIdentifier><gco:CharacterString><![CDATA[a<b]]>&#233;</gco:CharacterString></gmd:fileIdentifier>
\t<gmd:contact xlink:title="a > b"></gmd:contact>
\t<gmd:dateStamp><gco:Date>2001-02-03</gco:Date></gmd:dateStamp>
\t<gmd:identificationInfo />
\t<!--QUALITY-->
\t<gmd:metadataConstraints/>
</gmd:MD_Metadata>
<!-- After -->
"""
MDB = f"""\
<mdb:MD_Metadata xmlns:mdb="{PART_3}/mdb/2.0" xmlns:gco="{PART_3}/gco/1.0">
  <mdb:contact/>
  <mdb:dateInfo/>
  <mdb:identificationInfo/>
  <!--QUALITY-->
  <mdb:metadataConstraints/>
</mdb:MD_Metadata>
"""
PERIOD = """<gmd:source><gmd:LI_Source><gmd:sourceExtent><gmd:EX_Extent><gmd:temporalElement>
<gmd:EX_TemporalExtent><gmd:extent><gml:TimeInstant xmlns:gml="http://www.opengis.net/gml"
gml:id="t"><gml:timePosition>2001</gml:timePosition></gml:TimeInstant></gmd:extent>
</gmd:EX_TemporalExtent></gmd:temporalElement></gmd:EX_Extent></gmd:sourceExtent></gmd:LI_Source>
</gmd:source>"""


def string(name, text):
    return f"<gmd:{name}><gco:CharacterString>{text}</gco:CharacterString></gmd:{name}>"


def step(text, id="theirs"):
    inner = f'<gmd:LI_ProcessStep id="{id}">{string("description", text)}</gmd:LI_ProcessStep>'
    return f"<gmd:processStep>{inner}</gmd:processStep>"


def quality(inner, level="dataset"):
    code = f'<gmd:MD_ScopeCode codeList="#" codeListValue="{level}"/>'
    scope = f"<gmd:scope><gmd:DQ_Scope><gmd:level>{code}</gmd:level></gmd:DQ_Scope></gmd:scope>"
    block = f'<gmd:DQ_DataQuality>{scope}<gmd:report uuidref="r"/>{inner}</gmd:DQ_DataQuality>'
    return f"<gmd:dataQualityInfo>{block}</gmd:dataQualityInfo>"


def lineage(inner, level="dataset"):
    return quality(f"<gmd:lineage><gmd:LI_Lineage>{inner}</gmd:LI_Lineage></gmd:lineage>", level)


def gmd(blocks=""):
    return GMD.replace("<!--QUALITY-->", blocks)


def gmi(namespace):
    named = THEIRS.replace("gmd:MD_Metadata", "gmi:MI_Metadata")
    return named.replace(" xmlns:gmd", f' xmlns:gmi="{namespace}" xmlns:gmd')


def mdb(edition):
    inner = string("statement", "By hand.").replace("gmd:", "mrl:")
    own = f'<mrl:LI_Lineage xmlns:mrl="{PART_3}/mrl/2.0">{inner}<mrl:scope/></mrl:LI_Lineage>'
    text = MDB.replace("<!--QUALITY-->", f"<mdb:resourceLineage>{own}</mdb:resourceLineage>")
    return text.replace("/2.0", f"/{edition}")


THEIRS = gmd(lineage(string("statement", "By hand, <!-- c --> é.") + step("Surveyed.")))
TRANSLATED = """<gmd:statement xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
xsi:type="gmd:PT_FreeText_PropertyType">{}<gmd:PT_FreeText><gmd:textGroup>
<gmd:LocalisedCharacterString locale="#fr">À la main.</gmd:LocalisedCharacterString>
</gmd:textGroup></gmd:PT_FreeText></gmd:statement>"""
HOSTS = {
    "no quality": gmd(),
    "no lineage": gmd(quality("")),
    "their lineage": THEIRS,
    "old gml": gmd(lineage(PERIOD)),
    "translated": gmd(lineage(TRANSLATED.format("<gco:CharacterString>A</gco:CharacterString>"))),
    "only translated": gmd(lineage(TRANSLATED.format(""))),
    "default namespace": THEIRS.replace("gmd:", "").replace("xmlns:gmd", "xmlns"),
    "swapped prefixes": re.sub(
        r"(?<!2005/)(gmd|gco)",
        lambda m: {"gmd": "gco", "gco": "xlink"}[m[0]],
        THEIRS.replace("xlink:", "gmd0:").replace(":xlink", ":gmd0"),
    ),
    "one line": re.sub(r">\s+<", "><", THEIRS),
    "doctype": THEIRS.replace(
        "<!-- Before", '<!DOCTYPE a [<!ATTLIST a b CDATA "]>">]>\n<!-- Before'
    ),
    "gmi": gmi(f"{ISO}/gmi"),
    "gmi 1.0": gmi("http://standards.iso.org/iso/19115/-2/gmi/1.0"),
    "mdb 2.0, bare": MDB,
    "mdb 1.0, bare": MDB.replace("/2.0", "/1.0"),
    "mdb 2.0": mdb("2.0"),
    "mdb 1.0": mdb("1.0"),
}


def merged_in(project, content, **options):
    file = project / "theirs.xml"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    api.record(into=file, folder=project.root, **options)
    return file.read_bytes()


@pytest.fixture
def merge(ran):
    config = "title: Łódź readings\nsources: {raw.txt: {crs: 4326, bbox: [1, 2, 3, 4]}}\n"
    return partial(merged_in, ran.write({"metadata/lineage.yaml": config}))


def undated(text):
    return re.sub("<([\\w:]*)Date(Time)?>[^<]*</[\\w:]*>", "", text)


def only_adds(before, after):
    one, other = (re.findall(r"\w+|\S", undated(text)) for text in (before, after))
    rest = iter(other)
    return all(word in rest for word in one)


def count(content, name):
    return len([*etree.fromstring(content).iter(f"{{*}}{name}")])


@pytest.mark.parametrize("name", HOSTS)
def test_a_merge_only_adds_and_a_repeat_changes_nothing(merge, ran, name):
    merged = merge(HOSTS[name])
    assert only_adds(HOSTS[name], merged.decode())
    assert count(merged, "processStep") == 3 + HOSTS[name].count("Surveyed")
    assert (count(merged, "LI_Lineage"), count(merged, "statement")) == (1, 1)
    assert count(merged, "LE_ProcessStep") == (3 if name.startswith(("gmi", "mdb")) else 0)
    (verdict,) = api.validate(ran / "theirs.xml")
    assert verdict.problems == ()
    assert merge(merged) == merged
    replaced = merge(merged, replace=True)
    assert count(replaced, "processStep") == 3
    assert b"By hand" not in replaced
    assert merge(replaced, replace=True) == replaced


@pytest.mark.parametrize(
    ("declared", "codec", "mark"),
    [
        ("ISO-8859-1", "latin-1", b""),
        ("windows-1252", "cp1252", b""),
        ("UTF-8", "utf-8", codecs.BOM_UTF8),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
    ],
)
def test_the_encoding_and_the_line_endings_stay(merge, declared, codec, mark):
    text = THEIRS.replace("UTF-8", declared).replace("\n", "\r\n")
    merged = merge(mark + text.encode(codec))
    start = mark.decode(codec) + undated(text).partition("<gmd:dataQ")[0]
    assert undated(merged.decode(codec)).startswith(start)
    assert merged.endswith(text.partition("</gmd:LI_Lineage>")[2].encode(codec))
    assert not re.search("[^\r]\n", merged.decode(codec))
    assert "Łódź readings was made" in "".join(etree.fromstring(merged).itertext())
    assert merge(merged) == merged


def test_the_block_is_chosen_by_scope(merge):
    other = lineage(string("statement", "Archived."), "repository")
    for blocks, place in ((other + quality(""), 1), (other, 0)):
        merged = merge(gmd(blocks))
        assert other.encode() in merged
        found = etree.fromstring(merged).findall("{*}dataQualityInfo")
        assert len(found) == 2
        assert found[place].find(".//{*}processStep") is not None


@pytest.mark.parametrize("inner", ['<gmd:lineage gco:nilReason="missing"/>', "<gmd:lineage/>"])
def test_an_empty_lineage_is_filled(merge, inner):
    assert b"<gmd:lineage>" in merge(gmd(quality(inner)))
    assert b"<gmd:statement>" in merge(gmd(lineage(inner.replace("lineage", "statement"))))


def test_a_lineage_kept_elsewhere_is_dropped_only_on_request(merge):
    linked = gmd(quality('<gmd:lineage xlink:href="other.xml"/>'))
    with pytest.raises(LineageError, match="--replace"):
        merge(linked)
    assert b"other.xml" not in merge(linked, replace=True)


def test_ours_is_replaced_after_a_catalogue_has_rewritten_the_record(merge, ran):
    root = etree.fromstring(merge(THEIRS), etree.XMLParser(remove_comments=True))
    for each in root.iter():
        each.text, each.tail = " ".join((each.text or "").split()), None
    stored = etree.tostring(root).replace(b"generated text]", b"generated text] Typed later.")
    ran.edit("metadata/lineage.yaml", "Łódź", "New")
    merged = merge(stored)
    statement = etree.fromstring(merged).findtext(".//{*}statement/*")
    assert re.fullmatch(r"By hand, é\. \[.*\]\nNew readings [^[]*\[.*\] Typed later\.", statement)
    assert (count(merged, "processStep"), count(merged, "LI_Source")) == (4, 1)


def test_a_lineage_pasted_from_emit_is_replaced(wired):
    pasted = wired.read("metadata/lineage.xml").partition("-->")[2]
    pasted = pasted.replace("</gco:CharacterString>", "\nChecked by eye.</gco:CharacterString>", 1)
    merged = merged_in(wired, gmd(quality(f"<gmd:lineage>{pasted}</gmd:lineage>")))
    assert merged.count(b"was made in") == merged.count(b"measured while running") == 1
    assert b"Checked by eye." in merged
    assert count(merged, "processStep") == 3


def test_their_ids_stay_theirs(merge, ran):
    step_id, *_, source_id = ran.xml().xpath("//@id")
    merged = merge(gmd(lineage(step("One.", step_id) + step("Two.", source_id))))
    root = etree.fromstring(merged)
    assert root.xpath("normalize-space(//*[@id=$id])", id=source_id) == "Two."
    assert f'href="#{source_id}-2"'.encode() in merged
    assert count(merged, "processStep") == 5
    assert merge(merged) == merged
    ran.write({"merged.xml": merged}).tool("validate", "merged.xml", "--against-lock")


def test_the_date_moves_forward_only(wired):
    newest = f">{wired.receipts()[-1]['time'][:19]}Z<".encode()
    for host in (THEIRS, MDB, THEIRS.replace("2001-02-03", "2001")):
        merged = merged_in(wired, host)
        dates = etree.fromstring(merged).xpath("*[contains(name(), ':date')]//*[not(*)]/text()")
        assert f">{dates[0]}<".encode() == newest
        assert merged_in(wired, merged) == merged
    assert b">2999-02-03T00:00:01Z<" in merged_in(wired, THEIRS.replace("2001", "2999"))


def test_old_errors_are_reported_and_new_ones_stop_the_merge(ran):
    ran.write({"a.xml": THEIRS.replace("2001-02-03", "soon").encode()})
    said = ran.tool("record", "--into", "a.xml", "-o", "b.xml").stderr
    assert re.search(r"a.xml:8: already in the record: \[xsd\] .*'soon'", said)
    assert "was made in" in ran.read("b.xml")
    assert "was made in" not in ran.read("a.xml")
    linked = THEIRS.replace('xlink:title="a > b"', 'xlink:href="#theirs"').encode()
    said = ran.write({"a.xml": linked}).tool("record", "--into=a.xml", "--replace", status=1).stderr
    assert "dangling-reference" in said
    assert (ran / "a.xml").read_bytes() == linked


@pytest.mark.parametrize("root", ["DS_Series", "LI_Lineage", "Other"])
def test_an_unsupported_root_is_refused(merge, root):
    with pytest.raises(LineageError, match=f"has the root {root} .* not supported"):
        merge(THEIRS.replace("MD_Metadata", root))


def test_the_stage_keeps_a_merged_record_fresh(wired):
    config = "record: {into: theirs.xml, keep_fresh: true}\n"
    wired.write({"theirs.xml": THEIRS.encode(), "metadata/lineage.yaml": config})
    assert wired.findings() == {("outdated-xml", "theirs.xml")}
    wired.dvc("repro")
    assert count((wired / "theirs.xml").read_bytes(), "processStep") == 4
    assert wired.findings() == set()


def test_an_edited_statement_without_marks_stops_the_merge(wired):
    pasted = wired.read("metadata/lineage.xml").partition("-->")[2].replace("was made", "came")
    with pytest.raises(LineageError, match="generated statement that was edited"):
        merged_in(wired, gmd(quality(f"<gmd:lineage>{pasted}</gmd:lineage>")))


def test_a_missing_date_is_added(wired):
    merged = merged_in(wired, re.sub("<gmd:dateStamp>.*</gmd:dateStamp>", "", THEIRS))
    newest = wired.receipts()[-1]["time"][:19]
    assert etree.fromstring(merged).findtext("{*}dateStamp/*") == f"{newest}Z"


@pytest.mark.parametrize("opening", ["[2] scale: ", "raw.txt (md5"])
def test_a_record_with_a_suffixed_id_agrees_with_the_lock(ran, describe, opening):
    whole = api.record_xml(folder=describe(ran).root).decode()
    merged = merged_in(ran, re.sub(f">{re.escape(opening)}[^<]*<", ">Mine.<", whole, count=1))
    assert len(re.findall(rb' id="[^"]*-[0-9a-f]{10}-2"', merged)) == 1
    assert b">Mine.<" in merged
    done = api.publish(ran / "theirs.xml", "http://127.0.0.1/csw", dry_run=True, folder=ran.root)
    assert (done.failure, done.validation.checked[-1]) == (None, "dvc.lock")
    (verdict,) = api.validate(ran / "theirs.xml", against_lock=True, folder=ran.root)
    assert (verdict.problems, verdict.warnings) == ((), ())


def test_a_pasted_sentence_about_tools_is_pointed_out(wired, caplog):
    merged_in(wired, THEIRS.replace("By hand", "The measured tools were GDAL 3.9"))
    assert "generated sentences outside the marks" in caplog.text


def test_descriptive_keys_beside_into_are_named(ran, caplog):
    config = "record: {into: theirs.xml, abstract: Mine., keep_fresh: true}\n"
    ran.write({"theirs.xml": THEIRS.encode(), "metadata/lineage.yaml": config})
    api.record(folder=ran.root)
    assert "these keys are not used: `abstract`." in caplog.text


def test_a_merge_of_the_configs_targets_agrees_with_the_lock(ran, describe):
    describe(ran, "  targets: [scale]\n").write({"ours.xml": GMD})
    [merged] = api.record(into=ran / "ours.xml", output=ran / "merged.xml", folder=ran.root)

    def faults():
        [done] = api.validate(merged, against_lock=True, folder=ran.root)
        return {each.rule for each in (*done.problems, *done.warnings)} - {"xsd"}

    assert faults() == set()
    describe(ran)
    assert "missing-stage" in faults()


def test_a_merge_at_the_configs_own_output_is_checked(wired, describe):
    describe(wired).dvc("repro")
    shutil.copy(ROOT / "tests/validation/record.xml", wired / "metadata/record.xml")
    assert wired.findings() == set()  # It is the user's own, and has nothing of ours.
    wired.tool("record", "--into", "metadata/record.xml")
    assert wired.findings() == set()
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert wired.findings() == {("outdated-xml", "metadata/record.xml")}
    assert wired.paste_remedies() == set()

"""Records in other languages than English, and in several, both written whole and merged into."""

import copy
import re

import pytest
from lxml import etree
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.catalogue.records import lineage_lost
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.iso import generated

CONFIG = "metadata/lineage.yaml"
DIALECTS = ["19139", "19115-2", "19115-3"]
FRENCH = """\
  statement: Read by eye.
  keywords: [sums, rivers]
  access: noLimitations
  translations:
    fre: {title: Relevés, statement: Lu à vue., keywords: [sommes, rivières]}
    nor: {title: Målinger, statement: Lest for hånd., keywords: [elver]}
"""
OPENINGS = {
    "eng": "Scaled readings was made in 3 steps from at least 1 source",
    "ger": "Control) in 3 Schritten aus mindestens einer Quelle",
    "fre": "(DVC), de 3 étapes à partir d'au moins une source",
    "spa": "(DVC), en 3 pasos a partir de al menos una fuente",
    "dut": "Control) gemaakt in 3 stappen uit ten minste 1 bron",
    "ita": "(DVC), in 3 fasi a partire da almeno una fonte",
}


def written(project, **options):
    project.write({"out.xml": api.record_xml(folder=project.root, **options)})
    [result] = api.validate(project / "out.xml", against_lock=True, folder=project.root)
    assert (result.problems, result.warnings) == ((), ())
    return etree.parse(project / "out.xml").getroot()


def versions(holder):
    """Give a property's texts by locale. The key of the main one is empty."""
    strings = holder.iter("{*}CharacterString", "{*}Anchor", "{*}LocalisedCharacterString")
    return {string.get("locale", "").lstrip("#"): string.text for string in strings}


def statement(root):
    return versions(root.find(".//{*}statement"))


def locales(root):
    found = root.iterfind("*/{*}PT_Locale[@id]")
    return {each.get("id"): each.find("*/*").get("codeListValue") for each in found}


def as_geonetwork_saves(root, main):
    """The copy in the main language replaces the text. A text with no such copy is given one."""
    for holder in root.xpath("//*[*[local-name() = 'PT_FreeText']]"):
        if (mine := holder.find(f".//*[@locale='#{main}']")) is not None:
            holder[0].text = mine.text
        else:
            holder[1].insert(0, group := copy.deepcopy(holder[1][0]))
            group[0].text, group[0].attrib["locale"] = holder[0].text, f"#{main}"
    return root


@pytest.mark.parametrize("code", OPENINGS)
def test_the_statement_is_in_the_language_of_the_record(ran, describe, code):
    describe(ran).edit(CONFIG, "language: eng", f"language: {code}")
    root = written(ran)
    assert OPENINGS[code] in statement(root)[""]
    assert (locales(root), [*statement(root)]) == ({}, [""])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_our_text_is_marked_as_english_in_any_other_language(ran, describe, dialect):
    describe(ran, "  statement: Lest.\n  access: noLimitations\n").edit(CONFIG, "eng", "nor")
    root = written(ran, dialect=dialect)
    assert locales(root) == {"NO": "nor", "EN": "eng"}
    texts = statement(root)
    assert texts == {"": f"Lest.\n\n{texts['EN']}", "EN": texts["EN"]}
    assert texts["EN"].startswith(OPENINGS["eng"])
    assert [*versions(root.find(".//{*}otherConstraints"))] == ["", "EN"]
    saved = as_geonetwork_saves(copy.deepcopy(root), "NO")
    assert statement(saved)[""] == texts[""]
    assert lineage_lost(root, saved) is None


@pytest.mark.parametrize("dialect", DIALECTS)
def test_translations_give_a_multilingual_record(ran, describe, dialect):
    root = written(describe(ran, FRENCH), dialect=dialect)
    assert locales(root) == {"EN": "eng", "FR": "fre", "NO": "nor"}
    texts = statement(root)
    assert texts[""] == texts["EN"]
    assert texts["EN"].startswith(f"Read by eye.\n\n{OPENINGS['eng']}")
    assert texts["FR"].startswith("Lu à vue.\n\nLe jeu de données « Relevés » résulte")
    assert texts["NO"] == "Lest for hånd."
    assert versions(root.find(".//{*}citation/*/{*}title"))["NO"] == "Målinger"
    assert [*versions(root.find(".//{*}abstract"))] == [""]
    assert [*map(versions, root.iter("{*}keyword"))] == [
        {"": "sums", "EN": "sums", "FR": "sommes"},
        {"": "rivers", "EN": "rivers", "FR": "rivières"},
        {"": "elver", "NO": "elver"},
    ]


def test_an_outdated_or_lost_translation_is_found(ran, describe):
    root = written(describe(ran, FRENCH))
    ran.edit("out.xml", "de 3 étapes", "de 2 étapes")
    [result] = api.validate(ran / "out.xml", against_lock=True, folder=ran.root)
    assert [problem.rule for problem in result.problems] == ["outdated-statement"]
    assert lineage_lost(root, etree.parse(ran / "out.xml").getroot())


def test_a_translation_is_masked_and_judged_like_its_original(ran, describe):
    describe(ran, "  translations: {fre: {abstract: 'Avec password=hunter2Xy9'}}\n")
    assert b"hunter2" not in api.record_xml(folder=ran.root)
    describe(ran, "  translations: {de: {title: A}, eng: {title: B}, fre: {title: TODO}}\n")
    said = ran.tool("record", status=2).stderr
    assert re.findall(r"translations\.([\w.]+):", said) == ["de", "eng", "fre.title"]
    assert "Write `ger`" in said


def test_a_translation_is_inherited_only_with_its_text(ran, describe):
    describe(ran, f"{FRENCH}records:\n  part: {{identifier: part, title: Another}}\n")
    root = written(ran)
    assert versions(root.find(".//{*}citation/*/{*}title")) == {"": "Another"}
    assert statement(root)["FR"].startswith("Lu à vue.\n\nLe jeu de données « Another » résulte")


def host(project, describe, dialect, language="eng", more=FRENCH):
    """Make a record of the publisher's own, with nothing generated in it."""
    describe(project, more).edit(CONFIG, "language: eng", f"language: {language}")
    root = etree.fromstring(api.record_xml(dialect=dialect, folder=project.root))
    lineage = root.find(".//{*}LI_Lineage")
    for each in lineage.xpath("*[local-name() = 'processStep' or local-name() = 'source']"):
        lineage.remove(each)
    for each in lineage.iter("{*}CharacterString", "{*}LocalisedCharacterString"):
        each.text = each.text.partition("\n")[0]
    return root


def merged(project, root):
    project.write({"in.xml": etree.tostring(root)})
    result = written(project, into=project / "in.xml")
    assert api.record_xml(into=project / "out.xml", folder=project.root) == (
        (project / "out.xml").read_bytes()
    )
    return result


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_merge_writes_every_declared_language_that_we_know(ran, describe, dialect):
    root = as_geonetwork_saves(merged(ran, host(ran, describe, dialect)), "EN")
    ran.write({"raw.txt": "7\n"}).dvc("repro", "clean")
    texts = statement(merged(ran, root))
    assert texts[""] == texts["EN"]
    assert texts["EN"].startswith(f"Read by eye.\n\n{generated.OPENING}\n{OPENINGS['eng']}")
    assert texts["FR"].startswith(
        f"Lu à vue.\n\n{generated.OPENING}\nLe jeu de données « Relevés » résulte"
    )
    assert texts["FR"].count("présente une rupture") == texts["EN"].count("is a break") == 1
    assert texts["NO"] == "Lest for hånd."


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_merge_marks_english_in_a_record_that_has_no_locale(ran, describe, dialect):
    root = host(ran, describe, dialect, "ger", "  statement: Lest.\n")
    etree.cleanup_namespaces(root)
    for each in root.iter("{*}LanguageCode"):
        each.set("codeListValue", "nor")
    root = merged(ran, root)
    assert locales(root) == {"EN": "eng"}
    assert statement(root)[""] == f"Lest.\n\n{statement(root)['EN']}"
    merged(ran, as_geonetwork_saves(root, "NO"))


def test_an_empty_copy_in_the_main_language_does_not_erase_the_publishers_text(ran, describe):
    root = host(ran, describe, "19139")
    root.find(".//{*}statement//*[@locale='#EN']").text = None
    assert statement(as_geonetwork_saves(merged(ran, root), "EN"))[""].startswith("Read by eye.")


def test_an_edit_to_a_generated_translation_is_not_dropped(ran, describe):
    merged(ran, host(ran, describe, "19139"))
    ran.edit("out.xml", "Le résultat est report.json", "Le résultat est report.json, vérifié")
    with pytest.raises(LineageError, match="vérifié"):
        api.record_xml(into=ran / "out.xml", folder=ran.root)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_our_own_multilingual_record_takes_a_merge(ran, describe, dialect):
    texts = statement(merged(ran, written(describe(ran, FRENCH), dialect=dialect)))
    assert texts["FR"].count("résulte") == texts["EN"].count("was made") == 1


def test_english_that_an_earlier_merge_wrote_gives_way_to_the_records_language(ran):
    root = etree.fromstring((ROOT / "tests/stored/merged-1.xml").read_bytes())
    root.insert(0, etree.Element(root.tag.replace("MD_Metadata", "language")))
    etree.SubElement(root[0], f"{{{root.nsmap['gco']}}}CharacterString").text = "deu"
    text = statement(merged(ran, root))[""]
    assert OPENINGS["ger"] in text
    assert "was made" not in text


@pytest.mark.parametrize("name", ["GetRecordByIdResponse", "GetRecordsResponse/SearchResults"])
def test_a_record_in_a_csw_response_takes_the_lineage(ran, describe, name):
    response = holder = etree.Element("x")
    for part in name.split("/"):
        holder = etree.SubElement(holder, f"{{http://www.opengis.net/cat/csw/2.0.2}}{part}")
    holder.append(host(ran, describe, "19139"))
    root = merged(ran, response[0])
    assert (etree.QName(root).localname, len(root.findall(".//{*}processStep"))) == (
        "MD_Metadata",
        3,
    )


@pytest.mark.parametrize("lost", [["id"], ["id", "uuid"]])
def test_steps_that_lost_their_ids_in_a_catalogue_are_not_repeated(ran, describe, lost):
    root = merged(ran, host(ran, describe, "19139"))
    for each in root.iter("{*}LI_ProcessStep", "{*}LI_Source"):
        for name in lost:
            del each.attrib[name]
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    root = merged(ran, root)
    assert (len(root.findall(".//{*}LI_ProcessStep")), len(root.findall(".//{*}LI_Source"))) == (
        3,
        1,
    )


def test_an_edited_step_that_lost_its_id_stops_the_merge(ran, describe):
    root = merged(ran, host(ran, describe, "19139"))
    step = root.find(".//{*}LI_ProcessStep")
    del step.attrib["id"]
    step.find("{*}description/*").text += "\nChecked by eye."
    with pytest.raises(LineageError, match=r"generated processStep, .*Checked by eye"):
        merged(ran, root)


CAPTIONS = """\
  statement: Read by eye.
  translations:
    fre:
      statement: Lu à vue.
      sources: {"*.txt": Relevés bruts}
      steps: {clean: Trier les relevés, scale: Multiplier}
sources: {raw.txt: {title: Raw readings}}
"""


def assert_captions(root):
    texts = statement(root)
    assert "La source est Relevés bruts" in texts["FR"]
    assert "clean (Trier les relevés), scale et" in texts["FR"]
    assert "clean (Sort the readings)" in texts["EN"]
    assert versions(root.find(".//{*}rationale")) == {
        "": "Sort the readings",
        "EN": "Sort the readings",
        "FR": "Trier les relevés",
    }
    assert versions(root.find(".//{*}LI_Source/*/*/{*}title"))["FR"] == "Relevés bruts"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sources_and_steps_are_translated(ran, describe, dialect, caplog):
    root = written(describe(ran, CAPTIONS), dialect=dialect)
    assert_captions(root)
    assert re.findall(r"`translations\.(\S+)` is not used", caplog.text) == ["fre.steps.scale"]
    assert_captions(merged(ran, root))
    root = merged(ran, host(ran, describe, dialect, more=CAPTIONS))
    assert_captions(root)
    ran.edit(CONFIG, "Trier les", "Ranger les")
    assert "Trier" not in etree.tostring(merged(ran, root), encoding="unicode")

"""What a publisher types into the config: placeholders, masking, and values that mend."""

import re

import pytest

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model import typed, vocabularies
from dvc_iso_lineage.validation import profiles

CONFIG = "metadata/lineage.yaml"


@pytest.mark.parametrize(
    "text",
    [
        *("TBD", "todo", "...", "XXX", "TODO: add title", "TODO add title", "FIXME later"),
        *("<your organisation>", "<title>", "TODO@example.com", "Made by [your name]"),
        *("Forest map. TODO describe it", "Forest map (TODO)", "Licence: TBD", "Lorem ipsum dolor"),
    ],
)
def test_a_placeholder(text):
    assert typed.is_placeholder(text)


@pytest.mark.parametrize(
    "text",
    [
        *("Todo el territorio", "TODO EL TERRITORIO", "Datos de todo", "data@example.org", "森林"),
        *("TBC incidence", "Tick-borne diseases (TBD)", "Trees <5 m and >2 m", "XXX Olympiad"),
        *("<https://example.org/a>", "Null Island", "One.\n\nTwo.", "One.\n...\nTwo."),
    ],
)
def test_real_text(text):
    assert not typed.is_placeholder(text)


@pytest.mark.parametrize(
    ("line", "key"),
    [
        ("title: TBD", "title"),
        ("processor: {organisation: TODO}", "processor.organisation"),
        ("sources: {raw.txt: {title: Raw, licence: TBD}}", "sources.raw.txt.licence"),
    ],
)
def test_no_placeholder_gets_into_a_lineage(ran, line, key):
    ran.write({CONFIG: f"dialect: 19139\n{line}\n"})
    for write in (api.to_xml, api.record_xml):
        with pytest.raises(LineageError, match=f"lineage.yaml:2: `{key}` is a placeholder"):
            write(folder=ran.root)


def test_a_placeholder_in_a_record_has_its_line(ran, describe):
    describe(ran, "  purpose: FIXME later\nrecords: {a: {identifier: a}}\n")
    with pytest.raises(LineageError, match=r"records.a.purpose: .* placeholder.* \(line 9\)"):
        api.record_xml(folder=ran.root)


def test_masked_prose_is_pointed_out(ran, describe, caplog):
    purpose = "  purpose: 'A password: one per plot'\n"
    assert b"password: *** per plot" in api.record_xml(folder=describe(ran, purpose).root)
    assert re.search(r"`record\.purpose` .* `mask\.exempt`", caplog.text)
    caplog.clear()
    describe(ran, purpose + "mask: {exempt: [password]}\n")
    assert b"password: one per plot" in api.record_xml(folder=ran.root)
    assert "mask.exempt" not in caplog.text
    api.to_xml(folder=ran.write({CONFIG: "title: 'A password: one per plot'\n"}).root)
    assert "`title` looks private" in caplog.text


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("metadata_date", "9999-12-31T23:59:59-23:00", "is not a time"),
        ("language", "deu", "Write `ger`"),
        ("language", "xyz", "not a language in ISO 639-2"),
        ("themes", "[forest]", "under `keywords`"),
        ("themes", "[land covers]", "Did you mean `Land cover`"),
    ],
)
def test_a_value_outside_its_list(ran, describe, key, value, message):
    describe(ran, f"records: {{a: {{identifier: a, {key}: {value}}}}}\n")
    with pytest.raises(LineageError, match=message):
        api.record_xml(folder=ran.root)


def test_themes_are_spelt_as_the_profile_has_them(ran, describe):
    describe(ran, "  themes: [population distribution - demography]\n")
    assert ">Population distribution — demography<" in api.record_xml(folder=ran.root).decode()
    rules = profiles.path("inspire").read_text(encoding="utf-8")
    assert len([name for name in vocabularies.THEME_NAMES if f"|{name}" in rules]) == 34


def test_the_messages_name_the_values_that_pass_both_profiles(ran, describe):
    given = """\
  licence: CC BY 4.0
  uri: https://data.example.org/id/readings
  parties: [{organisation: Example Survey, email: own@example.org, role: owner}]
  themes: [Land cover]
  topics: [environment]
  crs: EPSG:4258
  bbox: [1, 2, 3, 4]
  format: JSON
  representation: textTable
  access: open
profile: [inspire, gemini]
"""
    describe(ran, given).edit(CONFIG, "The readings, sorted and scaled.", "Sorted readings. " * 7)
    with pytest.raises(LineageError) as caught:
        api.record_xml(folder=ran.root)
    lines = str(caught.value).splitlines()[1:]
    assert {"[C.17]", "[MI-25c]", "[MI-41a]"} <= set(str(caught.value).split())
    mends = {re.match(r" *record\.(\w+):.* Set it to `(.*?)`", line).groups() for line in lines}
    ran.edit(CONFIG, "access: open", "\n  ".join(f"{key}: {value}" for key, value in mends))
    assert api.record_xml(folder=ran.root)


@pytest.mark.parametrize(
    ("line", "is_doubtful"),
    [
        ("purpose: For plot #3 and around it.", True),
        ("purpose: For plot\r\n    number #3", True),
        ("purpose: For the plot. # 3 more to come", False),
        ('purpose: "For plot #3"', False),
        ("purpose: |\n    For plot #3", False),
        ("# purpose: For plot #3", False),
    ],
)
def test_a_number_sign_that_cuts_a_value_is_pointed_out(ran, describe, caplog, line, is_doubtful):
    api.record_xml(folder=describe(ran, f"  {line}\n").root)
    assert ("the value ends before `#3`" in caplog.text) == is_doubtful


def test_a_profile_may_be_in_capitals(ran, describe):
    with pytest.raises(LineageError, match=r"\[1.4\]"):
        api.record_xml(folder=describe(ran, "profile: INSPIRE\n").root)


def test_stages_are_mended_before_the_record_that_is_written_from_them(wired, describe):
    describe(wired).dvc("repro")
    wired.tool("record")
    said = wired.write({"params.yaml": "factor: 3\n"}).tool("check", status=1).stdout
    assert said.index("`dvc repro") < said.index("`dvc-iso-lineage record`")

"""Published sentences live in the language files, and are recognised again from there."""

import re
import sys
from types import SimpleNamespace

import pytest
from lxml import etree
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.audit import rules
from dvc_iso_lineage.iso import generated
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.text import languages
from dvc_iso_lineage.text.language import ENGLISH, Several, say

RECORD = """\
record: {identifier: a, title: B, abstract: C, language: fre, published: 2020, metadata_date: 2020,
  contact: {organisation: D, email: d@example.org}}
"""


def test_numbers_and_lists_choose_their_forms():
    assert say("statement.results", results=["a"]) == "The result is a"
    assert (
        say("statement.results", results=Several([*"abcd"], 2)) == "The results are a, b and 2 more"
    )
    assert say("count.step", count=1200) == "1,200 steps"
    assert say("statement.results", results=["{x} #"]) == "The result is {x} #"


def test_a_language_is_one_file_and_one_row(ran, monkeypatch):
    french = SimpleNamespace(
        plural=lambda count: int(count > 1),
        number=str,
        joined=" et ".join,
        SENTENCES={
            "statement.made": "{title} vient de {steps:# étape|# étapes}, selon DVC",
            "telltale.sign": "selon DVC",
        },
    )
    monkeypatch.setitem(sys.modules, f"{languages.__name__}.fr", french)
    monkeypatch.setitem(languages.FILES, "fre", "fr")
    [file] = api.record(folder=ran.write({"metadata/lineage.yaml": RECORD}).root)
    assert "vient de 3 étapes, selon DVC." in file.read_text()
    [result] = api.validate(file, against_lock=True, folder=ran.root)
    assert (result.problems, result.warnings) == ((), ())


def test_every_finding_that_reaches_the_xml_has_its_sentences():
    for code in Code:
        rule = __import__(f"{rules.__name__}.{code.name.lower()}", fromlist=["_"])
        in_xml = hasattr(rule, "of_step") or hasattr(rule, "of_project")
        assert in_xml or hasattr(rule, "of_clone")
        # A deleted stage made nothing of the dataset.
        assert ENGLISH.has(f"statement.of.{code}") == (in_xml and code != Code.STALE_LOCK_ENTRY)


@pytest.fixture
def merged():
    """A record as 0.1.0 merged it. It stands for what users have stored: never regenerate it."""
    return (ROOT / "tests/stored/merged-1.xml").read_bytes()


def test_a_record_merged_by_the_first_release_is_known_as_ours(ran, merged, caplog):
    ran.write({"a.xml": merged})
    again = etree.fromstring(api.record_xml(into=ran / "a.xml", folder=ran.root))
    assert "a.xml" not in caplog.text
    assert [id.rsplit("-", 1)[0] for id in again.xpath("//@id")] == [
        *("step-clean", "step-scale", "step-report", "source-raw.txt")
    ]


def test_typed_lines_are_not_taken_for_ours(merged):
    lines = etree.fromstring(merged).findtext(".//{*}statement/*").split("\n")[1:-1]
    assert len(lines) > 20
    assert [line for line in lines if not generated.is_sentence(line)] == []
    typed = [
        "The survey was made in 2020.",
        "Note: by eye.",
        "3 steps were checked.",
        "Size: large",
    ]
    assert not any(map(generated.is_sentence, typed))
    assert not any(map(generated.is_description, typed))
    assert not generated.has_our_phrases(" ".join(typed))


def test_patterns_never_try_a_gap_twice():
    """Nested gaps would take polynomial time on a long line that nearly matches."""
    for key in ENGLISH.keys(""):
        assert len(re.findall(r"\.\*(?!\?)", ENGLISH.pattern(key))) <= 1

"""Published sentences live in the language files, and are recognised again from there."""

import re
from datetime import date
from importlib import import_module
from string import Formatter

import pytest
from lxml import etree
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.iso import generated
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.text import languages
from dvc_iso_lineage.text.english import descriptions, former
from dvc_iso_lineage.text.language import ENGLISH, Several, named, say
from dvc_iso_lineage.text.languages import de, en


def test_numbers_and_lists_choose_their_forms():
    assert say("statement.results", results=["a"]) == "The result is a"
    assert (
        say("statement.results", results=Several([*"abcd"], 2)) == "The results are a, b and 2 more"
    )
    assert say("count.step", count=1200) == "1,200 steps"
    assert say("statement.results", results=["{x} #"]) == "The result is {x} #"


OTHERS = [code for code in languages.FILES if code != "eng"]


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("code", OTHERS)
def test_each_language_has_every_sentence_with_the_same_fields(code):
    theirs = import_module(f"{languages.__name__}.{languages.FILES[code]}").SENTENCES
    starts = ("statement.", "runs.", "links.", "when.", "terms.", "derived.", "title.", "results.")
    needed = {key for key in en.SENTENCES if key.startswith(starts)} - set(former.SENTENCES)
    needed -= set(descriptions.SENTENCES)
    assert needed - set(theirs) == set()
    assert set(theirs) == set(de.SENTENCES)
    for key in set(theirs) - {"statement.details"}:
        assert fields(theirs[key]) == fields(en.SENTENCES[key]), key


@pytest.mark.parametrize("code", languages.FILES)
@pytest.mark.parametrize("count", [1, 1200])
def test_every_sentence_is_known_again_after_its_lines_were_joined(code, count):
    language = named(code)
    lists = ("subjects", "paths", "steps", "results", "sources", "places")
    values = dict.fromkeys(lists, ["a.txt"] * count)
    values |= {"count": count, "total": count, "date": date(2026, 3, 8)}
    for key in set(language.keys("statement.")) - set(former.SENTENCES):
        names = fields(language._sentences[key])
        line = language.say(key, **dict.fromkeys(names, "x") | values) + "."
        assert all(map(generated.is_sentence, generated.sentences(f"{line} {line}", ""))), line


def test_numbers_lists_plurals_and_dates_follow_the_language():
    german, french = named("ger"), named("fre")
    assert german.say("links.broken", count=1200) == "1.200 sind unterbrochen"
    assert french.say("links.broken", count=0) == "0 est rompu"
    assert named("spa").listed([*"abc"]) == "a, b y c"
    assert german.say("when.day", first=date(2026, 3, 8)) == "am 08.03.2026"
    assert french.say("when.day", first=date(2026, 3, 8)) == "le 8 mars 2026"


@pytest.mark.parametrize("spelt", ["ger", "deu", "de", "de-CH", " GER; CHE", "Deutsch", "German"])
def test_a_language_is_known_as_records_spell_it(spelt):
    assert languages.code_of(spelt) == "ger"


def test_every_finding_that_reaches_the_xml_has_its_sentences():
    rows = re.findall(r"(?m)^\| `([\w-]+)` .*\| (.*) \|$", (ROOT / "docs/check.md").read_text())
    in_xml = {code for code, answer in rows if answer not in ("no", "in each step")}
    assert {code for code in Code if ENGLISH.has(f"statement.of.{code}")} == in_xml & {*Code}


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


def test_french_has_an_ordinal_for_the_first_of_a_month():
    french = named("fre")
    assert french.say("when.day", first=date(2026, 3, 1)) == "le 1er mars 2026"
    assert french.say("when.day", first=date(2026, 3, 11)) == "le 11 mars 2026"


@pytest.mark.parametrize(
    "sentence",
    [
        "L'historique présente une rupture : aucune étape n'a produit a.txt.",
        "La généalogie présente une rupture : aucune étape n'a produit a.txt.",
        "L'historique se poursuit par 2 étapes antérieures dans le dépôt a.",
        "Les producteurs ont déclaré le 1 mars 2026, au sujet de « a » : b.",
        "Les producteurs ont déclaré le 1er mars 2026, au sujet de « a » : b.",
    ],
)
def test_french_of_every_release_is_known_as_ours(sentence):
    assert generated.is_sentence(sentence)

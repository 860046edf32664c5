"""The texts of a whole record: the publisher's own, masked, and ours, each in its languages."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from dvc_iso_lineage.iso.tree import UNKNOWN, Code, Node, Translated
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.record_config import RecordConfig, Translation
from dvc_iso_lineage.text import grammar, languages, statement, wording
from dvc_iso_lineage.text.language import Language, named

Mask = Callable[[str], str]

UTF8 = Code("MD_CharacterSetCode", "utf8")


def language(code: str | None) -> Any:
    properties = {"list": "http://www.loc.gov/standards/iso639-2/", "code": code}
    return Node("Language", properties) if code else UNKNOWN


def locale(code: str | None, id: str | None = None) -> Node:
    return Node("Locale", {"language": language(code), "characterEncoding": UTF8}, id)


def locale_id(code: str) -> str:
    """GeoNetwork gives a locale this id, and GeoDCAT-AP reads the language from it."""
    return grammar.two_letters(code).upper()


def linked(text: str, link: str | None) -> Node | str:
    return Node("Anchor", {"text": text, "link": wording.visible(link)}) if link else text


class Words:
    def __init__(self, about: RecordConfig, mask: Mask) -> None:
        self._about, self._mask = about, mask
        self.main = about.language or "eng"
        self._translations = about.translations or {}
        codes = [self.main, *self._translations]
        # Our text is English where we lack the record's language, and a locale must say so.
        codes += [] if self.main in languages.FILES else ["eng"]
        # By language. A record in one language declares no locale.
        self.ids = {code: locale_id(code) for code in codes} if len(codes) > 1 else {}

    def line(self, text: str | None) -> str:
        return wording.line(self._mask(text or ""))

    def lines(self, text: str | None) -> str:
        return wording.lines(self._mask(text or ""))

    def of(self, key: str) -> Any:
        """Give the title, the abstract or the purpose, with its translations."""
        clean = self.line if key == "title" else self.lines
        text = clean(getattr(self._about, key))
        return self._translated(text, {c: clean(getattr(self._given(c), key)) for c in self.ids})

    def keywords(self, free: Sequence[str]) -> Iterator[Any]:
        """Pair translations with the keywords by position, if there is one for each."""
        lists = {code: each.keywords for code, each in self._translations.items()}
        paired = {code: words for code, words in lists.items() if len(words) == len(free)}
        for n, word in enumerate(map(self.line, free)):
            others = {code: self.line(words[n]) for code, words in paired.items()}
            yield self._translated(word, {self.main: word} | others)
        for code, words in lists.items():
            for word in () if code in paired else map(self.line, words):
                yield self._translated(word, {code: word})

    def ours(self, say: Callable[[Language], str], link: str | None) -> Any:
        """Give a sentence of ours in each of the record's languages that we can write."""
        copies = {code: say(named(code)) for code in self.ids if code in languages.FILES}
        return self._translated(linked(say(named(self.main)), link), copies)

    def statement(self, lineage: Lineage) -> Any:
        """Put the publisher's own statement before ours, in each language."""

        def theirs(code: str) -> str:
            return self.lines(self._given(code).statement)

        def both(code: str) -> str:
            title = self.line(self._given(code).title or self._about.title)
            ours = statement.text(lineage, named(code), title)
            return "\n\n".join(filter(None, (theirs(code), ours)))

        copies = {
            code: both(code) if code in languages.FILES else theirs(code) for code in self.ids
        }
        if self.main not in languages.FILES:
            # GeoNetwork would put this copy, which lacks our text, in place of the whole.
            del copies[self.main]
        return self._translated(copies.get(self.main) or both(self.main), copies)

    def _given(self, code: str) -> RecordConfig | Translation:
        return self._about if code == self.main else self._translations.get(code, Translation())

    def _translated(self, value: Any, copies: dict[str, str]) -> Any:
        """Add a text's copies, if it has a translation. GeoNetwork expects the main one too."""
        if not any(text for code, text in copies.items() if code != self.main):
            return value
        return Translated(value, {self.ids[code]: text for code, text in copies.items() if text})

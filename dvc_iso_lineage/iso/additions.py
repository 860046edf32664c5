"""Tell whether someone has edited what a merge wrote."""

import hashlib
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from lxml import etree
from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import generated, host
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.text.language import listed
from dvc_iso_lineage.text.wording import prose

# --- Seal what a merge writes, so that the next merge can tell whether it was edited. The seal is a
# digest in the `uuid` attribute, which every ISO object may have and no reader sees.

# This tells a seal from a UUID that an editor gave. Stored records hold it.
_START = "d7c1501e"


def seal(element: Element, texts: Iterable[str]) -> None:
    if element.get("uuid", _START).startswith(_START):
        element.set("uuid", _seal(texts))


def is_intact(element: Element, texts: Iterable[str]) -> bool | None:
    """Say whether the texts are those that were sealed. The answer is None if there is no seal."""
    given = element.get("uuid", "")
    return given == _seal(texts) if given.startswith(_START) else None


def _seal(texts: Iterable[str]) -> str:
    # White space is left out, because catalogues and editors wrap, join and indent lines.
    digest = hashlib.sha256("".join("".join(texts).split()).encode()).hexdigest()
    return str(uuid.UUID(_START + digest[:24], version=4))


# --- Find what someone has added to the parts of a record that a merge replaces. A seal says for
# certain whether a part was edited. A part with no seal is judged by its words.

_WORD = re.compile(r"[^\W\d_]+")


def values(element: Element) -> Iterator[str]:
    """Yield all that an element says, except the labels of codes, which a catalogue may change."""
    return _values(element.iter())


def _values(nodes: Iterable[Element]) -> Iterator[str]:
    for node in nodes:
        texts = [node.get(host.HREF), node.get("uuidref"), node.get("codeListValue") or node.text]
        texts += [child.tail for child in node]
        yield from (text for text in texts if text and text.strip())


def refuse(lost: list[str], part: str, element: Element) -> None:
    if lost:
        quoted = listed([f"`{text}`" for text in lost], 3)
        raise host.HostError(
            f"has an edit in the generated {part}, and a merge would drop {quoted}",
            "Nothing was written. Move your text outside the marks, to a step or a source of your "
            f"own, or to the stage's `desc`. Then undo the edit, or delete the generated {part}.",
            element.sourceline,
        )


def in_statement(text: str, now: str, is_sealed: bool) -> list[str]:
    """List what may have been typed into a generated statement whose seal is broken or absent."""
    lost, odd = _lost(generated.sentences(text, now), now, generated.is_sentence)
    # Under a broken seal, the edit may be in anything that differs.
    return odd or (lost if is_sealed else [])


class Additions:
    """Compares `old`, the holders of the steps and sources to drop, with the lineage `ours`."""

    def __init__(self, old: list[Element], ours: Element, more: list[str]) -> None:
        """`more` has the translations that are yet to be added to `ours`."""
        self._more = more
        self._old, self._ours, self._twins = old, ours, generated.elements(ours)

    def in_element(self, holder: Element, element: Element) -> list[str]:
        if intact := is_intact(element, values(holder)):
            return []
        # An import holds the steps and sources of its repository. Each is judged by itself.
        parts = filter(generated.is_ours, generated.elements(holder).values())
        by_part = [self._in_part(part) for part in dict.fromkeys([element, *parts])]
        odd = [text for _, texts in by_part for text in texts]
        return odd if odd or intact is None else [text for texts, _ in by_part for text in texts]

    def _in_part(self, element: Element) -> tuple[list[str], list[str]]:
        """List what a merge would drop, and that of it which no earlier run accounts for."""
        twin = self._twins.get(generated.plain_id(element), etree.Element("none"))
        text, now = generated.text(element, "description"), generated.text(twin, "description")
        lines = generated.lines(text, now)

        def is_ours(line: str) -> bool:
            is_first = line == lines[0] and generated.is_first_line(line)
            return is_first or generated.is_description(line)

        lost, odd = _lost(lines, now, is_ours)
        holder = element.getparent()
        assert holder is not None
        around = (sibling for sibling in holder.iterchildren() if sibling is not element)
        nodes = [
            holder,
            *generated.own_nodes(element),
            *(n for sibling in around for n in sibling.iter()),
        ]
        others = {*map(prose, _values(nodes))} - {*map(prose, [text, *values(twin)])}
        # Our other properties only repeat the description, or refer to another element.
        words = {*_WORD.findall(text)}
        odd += (text for text in sorted(others) if text[0] != "#" and self._is_new(text, words))
        return lost + sorted(others), odd

    def _is_new(self, value: str, described: set[str]) -> bool:
        return any(w not in described and w not in self._words for w in _WORD.findall(value))

    @cached_property
    def _words(self) -> set[str]:
        """The words that may come from the config, as it is now or as it was."""
        steps = (holder for holder in self._old if str(holder.tag).endswith("processStep"))
        firsts = (step.findall("*/{*}processor")[:1] for step in steps)
        processors = [
            {value for processor in first for value in values(processor)} for first in firsts
        ]
        # The config gives every step the same processor.
        shared = set.intersection(*processors) if processors else set()
        theirs = (step for holder in self._old for step in holder.iterfind(".//{*}sourceStep/*"))
        named = (
            processor
            for step in theirs
            if generated.is_ours(step)
            for processor in step.iterfind("{*}processor")
        )
        shared.update(value for processor in named for value in values(processor))
        shared.update(self._more)
        return {*_WORD.findall(" ".join([*values(self._ours), *shared, *mapping.FIXED_WORDS]))}


def _lost(
    pieces: list[str], now: str, is_ours: Callable[[str], bool]
) -> tuple[list[str], list[str]]:
    """List the pieces that `now` lacks, and those of them that no earlier run accounts for."""
    written = "".join(now.split())
    lost = [piece for piece in pieces if "".join(piece.split()) not in written]
    repeated = generated.repeated(pieces) if lost else set()
    return lost, [text for text in lost if text in repeated or not is_ours(text)]

"""Put our statement into an existing record's, in each language that it declares and we know."""

from typing import NamedTuple

from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import additions, editing, generated, host, locales, seals
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.text import languages, statement
from dvc_iso_lineage.text.language import named
from dvc_iso_lineage.text.wording import prose


class _Place(NamedTuple):
    """Where in a text our statement stands, or is to stand."""

    node: Element
    field: str
    start: int
    end: int
    old: str | None


def merge(root: Element, target: Element, lineage: Lineage, emitted: str | None) -> list[str]:
    """Change the LI_Lineage `target`, and return warnings.

    If it had our steps, its statement may have been pasted too. `emitted` is then the one that
    `emit` writes, which is in English whatever the record's language.
    """
    strings = _strings(root, target)
    texts = {
        each: statement.text(lineage, named(code), locales.title(root, each))
        for each, code in strings.items()
    }
    places = {
        each: _place(each, [text, emitted] if emitted else []) for each, text in texts.items()
    }
    intact = seals.is_intact(target, _sealed([each.old or "" for each in places.values()]))
    for string, (node, field, start, end, old) in places.items():
        if old is not None and not intact:
            lost = additions.in_statement(old, texts[string], is_sealed=intact is not None)
            additions.refuse(lost, "statement", string)
        before = getattr(node, field) or ""
        gap = "\n\n" if old is None and string.xpath("normalize-space()") else ""
        block = generated.marked(texts[string])
        setattr(node, field, before[:start] + gap + block + before[end:])
    seals.put(target, _sealed([*texts.values()]))
    return _judge_the_rest(target, [*strings])


def _sealed(texts: list[str]) -> list[str]:
    """List the distinct texts to seal, as a catalogue may add or drop a copy in one language."""
    return sorted({"".join(each.split()) for each in texts})


def _strings(root: Element, target: Element) -> dict[Element, str]:
    """Return the strings to write in, each with its language. Add those that are lacking."""
    holder = target.find("{*}statement")
    if holder is None:
        holder = host.new(root, "mrl:statement" if host.is_part_3(root) else "gmd:statement")
        editing.insert(target, holder, ())
    host.unset(holder, host.NIL)
    if "" not in map(locales.id_of, locales.strings(holder)):
        editing.insert(holder, host.new(root, "gco:CharacterString"), ())
    main, declared = locales.main(root), locales.declared(root)
    if main not in languages.FILES and "eng" not in declared.values():
        declared[locales.declare(root, "eng")] = "eng"  # Our text is marked as English.
    present = {*map(locales.id_of, locales.strings(holder))}
    for id, code in declared.items():
        if code in languages.FILES and code != main and id not in present:
            locales.add_copy(root, holder := locales.translatable(root, holder), id)
    own, *copies = locales.strings(holder)
    found = {own: main}
    for copy in copies:
        code = declared.get(locales.id_of(copy), "")
        # GeoNetwork puts the copy in the main language in place of the text, even an empty one.
        if code == main and not copy.xpath("normalize-space()"):
            copy.text = _text(own)
        if code == main or code in languages.FILES or generated.MARK.search(_text(copy)):
            found[copy] = code or main
    return found


def _text(string: Element) -> str:
    return "".join(string.xpath("text()"))


def _place(string: Element, pasted: list[str]) -> _Place:
    """Find our marks, or else one of the statements that may have been `pasted` without them."""
    # XML comments split an element's text into pieces.
    for node, field in [(string, "text"), *((comment, "tail") for comment in string)]:
        before = getattr(node, field) or ""
        if found := generated.BLOCK.search(before):
            return _Place(node, field, *found.span(), found[1])
        if generated.MARK.search(before):
            raise host.HostError(
                "has a generated statement that lacks one of its marks, or has a comment in it",
                f"Nothing was written. Restore {generated.OPENING} and {generated.CLOSING} around "
                "the generated text alone, or delete it and its marks.",
                string.sourceline,
            )
        for span in filter(None, (generated.unmarked(before, each) for each in pasted)):
            return _Place(node, field, *span, before[slice(*span)])
    return _Place(node, field, len(before), len(before), None)


def _judge_the_rest(target: Element, strings: list[Element]) -> list[str]:
    """Look for an older statement of ours outside the marks. It could contradict the new one."""
    rest = prose(" ".join(generated.BLOCK.sub("", _text(each)) for each in strings))
    if generated.language_of(rest):
        raise host.HostError(
            "has a generated statement that was edited, or is about another dataset",
            "Nothing was written. Delete its generated sentences, and keep your own.",
            target.sourceline,
        )
    if generated.has_our_phrases(rest):
        return ["its statement may have generated sentences outside the marks. They stay as yours."]
    return []

"""Put our lineage into an existing record, beside the lineage that it already has."""

from collections.abc import Iterator
from itertools import count

from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import editing, encode, generated, host
from dvc_iso_lineage.iso.namespaces import GML, OLD_GML
from dvc_iso_lineage.iso.tree import Node

_IDS = ("id", f"{{{GML}}}id", f"{{{OLD_GML}}}id")


def merge(root: Element, lineage: Node, replace: bool) -> list[str]:
    """Change `root` in place. Return warnings about text that was typed into or around ours."""
    table = host.table(root)
    target, ours = host.lineage(root, replace), encode.encode(lineage, table)
    parts = ["statement", "processStep", "source"]
    order = parts
    if "mdb" in table.namespaces:
        order = ["statement", "scope", "additionalDocumentation", "source", "processStep"]
    old = [e for e in target.iterchildren("*") if editing.name(e) in parts]
    dropped = [
        each for each in old if replace or any(map(generated.is_ours, each.iterchildren("*")))
    ]
    notes = [] if replace else [*_typed_lines(target, dropped, ours)]
    for each in dropped:
        editing.remove(target, each)
    _avoid_ids(ours, {id for each in root.iter("*") for key in _IDS if (id := each.get(key))})
    statement, *rest = ours
    if (theirs := target.find("{*}statement")) is None:
        statement[0].text = _marked(statement[0].text or "")
        editing.insert(target, statement, ())
    else:
        _add_statement(theirs, statement[0], was_ours=bool(dropped))
    previous = None
    for each in rest:
        if previous is not None and previous.tag == each.tag:
            editing.insert_after(target, previous, each)
        else:
            editing.insert(target, each, order[: order.index(editing.name(each)) + 1])
        previous = each
    if generated.has_our_phrases(generated.BLOCK.sub("", _text(target, "statement"))):
        notes.append(
            "its statement has generated sentences outside the marks, from an edited or older "
            "version. They stay as yours, and may contradict the new text. Remove them."
        )
    return notes


def _text(element: Element, name: str) -> str:
    return "".join(element.xpath("*[local-name() = $name]/*[1]/text()", name=name))


def _typed_lines(target: Element, dropped: list[Element], ours: Element) -> Iterator[str]:
    """Warn about hand-written lines that the merge drops.

    An edit within a generated line is not detected, because it looks like text from an older run.
    """
    now = {line.strip() for text in ours.itertext() for line in str(text).split("\n")}
    block = generated.BLOCK.search(_text(target, "statement"))
    parts = [("statement", block[0].split("\n")[2:-1] if block else [], generated.is_sentence)]
    for inner in (inner for holder in dropped for inner in holder.iterchildren("*")):
        lines = _text(inner, "description").strip().split("\n")[1:]
        parts.append((inner.get("id", ""), lines, generated.is_description))
    for name, lines, may_be_ours in parts:
        for line in map(str.strip, lines):
            if line and line not in now and not may_be_ours(line):
                yield (
                    f"the generated {name} is replaced whole, which drops the line `{line}`. "
                    "Put it in the stage's `desc`, in a step of your own, or outside the marks."
                )


def _avoid_ids(ours: Element, taken: set[str]) -> None:
    renamed = {}
    for each in ours.iter():
        for key in _IDS:
            if (id := each.get(key)) and id in taken:
                free = next(f"{id}-{n}" for n in count(2) if f"{id}-{n}" not in taken)
                each.set(key, free)
                renamed[f"#{id}"] = f"#{free}"
    for each in ours.iter() if renamed else ():
        if link := renamed.get(each.get(host.HREF, "")):
            each.set(host.HREF, link)


def _marked(text: str) -> str:
    return f"{generated.OPENING}\n{text}\n{generated.CLOSING}"


def _add_statement(statement: Element, ours: Element, was_ours: bool) -> None:
    """Change only the text in the record's own language. Translations stay as they are."""
    text = ours.text or ""
    block = _marked(text)
    host.unset(statement, host.NIL)
    string = next((e for e in statement.iterchildren("*") if "PT_" not in editing.name(e)), None)
    if string is None:
        ours.text = block
        editing.insert(statement, ours, ())
        return
    # XML comments split an element's text into pieces.
    pieces = [(string, "text"), *((comment, "tail") for comment in string)]
    for node, place in pieces:
        before = getattr(node, place) or ""
        if found := generated.BLOCK.search(before) or (
            was_ours and generated.unmarked(before, text)
        ):
            setattr(node, place, before[: found.start()] + block + before[found.end() :])
            return
    gap = "\n\n" if string.xpath("normalize-space()") else ""
    setattr(node, place, before + gap + block)

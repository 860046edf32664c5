"""Put our lineage into an existing record, beside the lineage that it already has."""

from itertools import count

from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import additions, editing, encode, generated, host, seals
from dvc_iso_lineage.iso.namespaces import GML, OLD_GML
from dvc_iso_lineage.iso.tree import Node
from dvc_iso_lineage.text.language import listed
from dvc_iso_lineage.text.wording import prose

_IDS = ("id", f"{{{GML}}}id", f"{{{OLD_GML}}}id")


def merge(root: Element, lineage: Node, replace: bool) -> list[str]:
    """Change `root` in place, and return warnings. Raise `HostError` rather than drop an edit."""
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
    added = additions.Additions(dropped, ours)
    for holder in () if replace else dropped:
        for each in holder.iterchildren("*"):
            _refuse(added.in_element(holder, each), each.get("id", ""), each)
    for each in dropped:
        editing.remove(target, each)
    _avoid_ids(ours, {id for each in root.iter("*") for key in _IDS if (id := each.get(key))})
    statement, *rest = ours
    for holder in rest:
        seals.put(holder[0], additions.values(holder))
    text = statement[0].text or ""
    if (theirs := target.find("{*}statement")) is None:
        statement[0].text = _marked(text)
        editing.insert(target, statement, ())
    else:
        _add_statement(target, theirs, statement[0], added, was_ours=bool(dropped))
    seals.put(target, [text])
    previous = None
    for each in rest:
        if previous is not None and previous.tag == each.tag:
            editing.insert_after(target, previous, each)
        else:
            editing.insert(target, each, order[: order.index(editing.name(each)) + 1])
        previous = each
    return _judge_the_rest(target)


def _refuse(lost: list[str], part: str, element: Element) -> None:
    if lost:
        quoted = listed([f"`{each}`" for each in lost], 3)
        raise host.HostError(
            f"has an edit in the generated {part}, and a merge would drop {quoted}",
            "Nothing was written. Move your text outside the marks, to a step or a source of your "
            f"own, or to the stage's `desc`. Then undo the edit, or delete the generated {part}.",
            element.sourceline,
        )


def _judge_the_rest(target: Element) -> list[str]:
    """Look for an older statement of ours outside the marks. It could contradict the new one."""
    rest = prose(generated.BLOCK.sub("", generated.text(target, "statement")))
    if generated.language_of(rest):
        raise host.HostError(
            "has a generated statement that was edited, or is about another dataset",
            "Nothing was written. Delete its generated sentences, and keep your own.",
            target.sourceline,
        )
    if generated.has_our_phrases(rest):
        return ["its statement may have generated sentences outside the marks. They stay as yours."]
    return []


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


def _add_statement(
    target: Element, statement: Element, ours: Element, added: additions.Additions, was_ours: bool
) -> None:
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
        if found := generated.BLOCK.search(before):
            (start, end), old = found.span(), found[1]
        elif generated.MARK.search(before):
            raise host.HostError(
                "has a generated statement that lacks one of its marks, or has a comment in it",
                f"Nothing was written. Restore {generated.OPENING} and {generated.CLOSING} around "
                "the generated text alone, or delete it and its marks.",
                statement.sourceline,
            )
        elif span := was_ours and generated.unmarked(before, text):
            (start, end), old = span, before[slice(*span)]
        else:
            continue
        _refuse(added.in_statement(target, old), "statement", statement)
        setattr(node, place, before[:start] + block + before[end:])
        return
    gap = "\n\n" if string.xpath("normalize-space()") else ""
    setattr(node, place, before + gap + block)

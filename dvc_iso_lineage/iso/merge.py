"""Put our lineage into an existing record, beside the lineage that it already has."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from lxml.etree import _Element as Element

from dvc_iso_lineage.iso import additions, editing, encode, generated, host, seals, statements
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.iso.namespaces import GML, OLD_GML
from dvc_iso_lineage.model.lineage import Lineage

_IDS = ("id", f"{{{GML}}}id", f"{{{OLD_GML}}}id")


def merge(
    root: Element, lineage: Lineage, places: Iterable[dict[str, Any]], replace: bool
) -> list[str]:
    """Change `root` in place, and return warnings. Raise `HostError` rather than drop an edit."""
    target = host.lineage(root, replace)
    ours = encode.encode(mapping.tree(lineage, places), host.table(root))
    parts = ["statement", "processStep", "source"]
    order = parts
    if host.is_part_3(root):
        order = ["statement", "scope", "additionalDocumentation", "source", "processStep"]
    old = [e for e in target.iterchildren("*") if editing.name(e) in parts]
    dropped = [
        each for each in old if replace or any(map(generated.is_ours, each.iterchildren("*")))
    ]
    added = additions.Additions(dropped, ours)
    for holder in () if replace else dropped:
        for each in holder.iterchildren("*"):
            additions.refuse(
                added.in_element(holder, each), each.get("id") or editing.name(holder), each
            )
    for each in dropped:
        editing.remove(target, each)
    _avoid_ids(ours, {id for each in root.iter("*") for key in _IDS if (id := each.get(key))})
    english, *rest = ours
    for holder in rest:
        seals.put(holder[0], additions.values(holder))
    notes = statements.merge(root, target, lineage, english[0].text if dropped else None)
    previous = None
    for each in rest:
        if previous is not None and previous.tag == each.tag:
            editing.insert_after(target, previous, each)
        else:
            editing.insert(target, each, order[: order.index(editing.name(each)) + 1])
        previous = each
    return notes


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

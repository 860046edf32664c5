"""Build HTML elements. All text passes through `tag`, so it can never be read as markup."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from dvc_iso_lineage.model.finding import Command
from dvc_iso_lineage.text.wording import visible

Element = etree._Element

# A parameter's value, which is in double quotes, or else what our own sentence sets as code.
_CODE = r'"(?:[^"\\]|\\.)*"|`([^`]+)`'


def tag(name: str, /, *children: Element | str | None, **attributes: object) -> Element:
    """Build an element. `name` may end in classes ("p.note"). `_` in an attribute becomes `-`."""
    name, *classes = name.split(".")
    element = etree.Element(name, {"class": " ".join(classes)} if any(classes) else {})
    for key, value in attributes.items():
        if value is not None:
            element.set(key.replace("_", "-"), visible(str(value)))
    last = None
    for child in children:
        if isinstance(child, str) and last is None:
            element.text = (element.text or "") + visible(child)
        elif isinstance(child, str) and last is not None:
            last.tail = (last.tail or "") + visible(child)
        elif isinstance(child, Element):
            element.append(last := child)
    return element


def with_code(text: str | Command, names: Iterable[str]) -> Iterator[Element | str]:
    """Set as code what a message has in backticks, but leave those in its `names` alone."""
    if isinstance(text, Command):
        yield tag("code", str(text)[1:-1])
        return
    start, awkward = 0, (re.escape(name) for name in names if "`" in name or '"' in name)
    for match in re.finditer("|".join([*awkward, _CODE]), text):
        if match[1]:
            yield from (text[start : match.start()], tag("code", match[1]))
            start = match.end()
    yield text[start:]


def sign(tone: str) -> Element:
    """Build the symbol of a verdict or a finding. The style sheet has the symbol of each tone."""
    return tag(f"i.sign.{tone}", aria_hidden="true")


class Row(NamedTuple):
    label: str
    value: Element | str
    # Its class: "literal" for a path, a hash or code, "makers" for what only they need, or
    # "word" for a term of the key that is also explained wherever it is used.
    look: str = ""


def panel(
    id: str, name: str, caption: str, rows: Iterable[Row], *verdict: Element | str, **data: object
) -> Element:
    """Build what the page shows at the address `id`. `data` is for the script: see model.js."""
    cells = []
    for label, group in groupby(rows, lambda row: row.label):
        cells.append(tag("dt", label))
        cells += [tag(f"dd.{row.look}", row.value) for row in group]
    return tag(
        "details",
        tag("summary", tag("b", name), " ", tag("small", caption), *verdict),
        # The id is inside, so that a link to it opens the panel even without scripts.
        tag("dl", *cells, id=id),
        **{f"data_{key}": _spelled(value) for key, value in data.items()},
    )


def _spelled(value: object) -> object:
    return (" ".join(map(str, value)) if isinstance(value, list) else value) or None

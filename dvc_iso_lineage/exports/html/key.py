"""Build the key, which explains every symbol and term on the page."""

from collections.abc import Iterator

from dvc_iso_lineage.exports.html.findings import RANKS
from dvc_iso_lineage.exports.html.markup import Element, Row, panel, sign, tag
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.text.language import say

_SECTIONS = {
    "kind": ("source", "step", "file", "result", "group"),
    "arrow": ("plain", "unsure", "broken"),
    "state": ("whole", "unchecked", "disclosed", "broken"),
    "rank": RANKS,
    "run": ("measured", "observed", "locked", "reproduced", "unknown"),
    "word": ("trail", "hash", "lock", "repro", "stage"),
}
_BELOW_THE_GRAPH = {"kind": ("source", "step", "result", "group"), "arrow": ("unsure", "broken")}


def whole() -> Element:
    return panel("key", say("page.key"), "", _rows(), kind="key")


def short() -> Element:
    terms = ((section, name) for section, names in _BELOW_THE_GRAPH.items() for name in names)
    return tag("ul.legend", *(tag("li", _symbol(*t), say(f"page.{'.'.join(t)}")) for t in terms))


def _rows() -> Iterator[Row]:
    for section, names in _SECTIONS.items():
        for name in names:
            term = _term(_symbol(section, name), f"page.{section}.{name}")
            yield Row(say(f"page.key.{section}"), term)
    for code in Code:
        term = _term(None, f"page.finding.{code}", " ", tag("code", code.value))
        yield Row(say("page.key.findings"), term)
    yield Row(say("page.key.controls"), say("page.key.controls.text"))


def _term(symbol: Element | None, key: str, *more: Element | str) -> Element:
    return tag("span", symbol, tag("b", say(key)), ": ", say(f"{key}.means"), *more)


def _symbol(section: str, name: str) -> Element | None:
    if section in ("kind", "arrow"):
        return tag(f"i.{'shape' if section == 'kind' else 'stroke'}.{name}", aria_hidden="true")
    return sign(name) if section in ("state", "rank") else None

"""Word what changed in the data, for the terminal and for Markdown alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

from msgspec import structs

from dvc_iso_lineage.model.changes import Cells, DataChange, Layer, Row, Rows
from dvc_iso_lineage.model.content import MASK
from dvc_iso_lineage.reports import values
from dvc_iso_lineage.text.language import Several, say

# The most files, layers, properties or columns in one list.
MOST = 10

# Makes a user's text safe to print.
Quote = Callable[[str], str]
# A line with its depth.
Line = tuple[int, str]


def tells(change: DataChange | None) -> bool:
    """Say whether the data is known to differ."""
    return bool(change and change.same_data is False)


def _is_partial(change: DataChange) -> bool:
    return bool(change.not_compared) or any(map(_is_partial, change.files))


def summary(changes: Sequence[DataChange]) -> Iterator[str]:
    if same := sum(bool(change.same_data) for change in changes):
        yield say("data.summary.same", count=same)
    if unknown := sum(map(_is_partial, changes)):
        yield say("data.summary.unknown", count=unknown)


def indented(change: DataChange, output: str, depth: int) -> Iterator[str]:
    if change.path != output:
        yield "  " * depth + say("data.of", path=change.path)
    yield from ("  " * (depth + more) + line for more, line in lines(change, str, MOST))


def of_row(change: DataChange) -> Iterator[str]:
    """Word the few rows that `log --where` follows."""
    yield from (f"  {line}" for line in _reasons(change, str))
    for layer in (layer for layer in change.layers if layer.differs):
        told = [*_properties(layer, str, MOST), *_examples(layer.rows or Rows(0, 0), str, MOST)]
        yield from (f"  {layer.name}: {line}" if layer.name else f"  {line}" for line in told)


def lines(change: DataChange, quote: Quote, most: int) -> Iterator[Line]:
    if change.same_data:
        yield 0, say("data.same")
    yield from ((0, line) for line in _reasons(change, quote))
    for key, names in (("added", change.added), ("removed", change.removed)):
        if names:
            yield 0, say(f"data.{key}", names=Several([*map(quote, names)], most))
    differing = [layer for layer in change.layers if layer.differs]
    for layer in differing[:most]:
        yield from [(0, quote(layer.name))] if layer.name else []
        yield from ((bool(layer.name), line) for line in _layer(layer, quote, most))
    yield from ((0, line) for line in _rest(len(differing), most))
    if change.metadata:
        yield 0, say("data.metadata", names=[*map(quote, change.metadata)])
    if change.files:
        yield from _directory(change.files, quote, most)


def _reasons(change: DataChange, quote: Quote) -> Iterator[str]:
    for reason in change.not_compared:
        # A library's message may hold text from the file.
        line = say("data.partly" if change.layers else "data.not_compared", reason=quote(reason))
        if change.fetch:
            command = str(change.fetch)
            line += " " + say(
                "data.fetch", command=command if quote is str else quote(command[1:-1])
            )
        yield line


def _rest(count: int, most: int) -> list[str]:
    return [say("diff.more", count=count - most)] if count > most else []


def _directory(files: Sequence[DataChange], quote: Quote, most: int) -> Iterator[Line]:
    verdicts = Counter(file.same_data for file in files)
    counts = {"other": verdicts[False], "same": verdicts[True], "unknown": verdicts[None]}
    yield 0, say("data.files", count=len(files), **counts)
    layers = [layer for file in files for layer in file.layers if layer.differs]
    if len(grids := [layer.cells for layer in layers if layer.cells]) > 1:
        measured = [cells for cells in grids if cells.mean is not None]
        count = sum(cells.changed for cells in measured)
        mean = sum((cells.mean or 0) * cells.changed / count for cells in measured)
        largest = max((cells.largest or 0 for cells in measured), default=None)
        in_all = structs.replace(Cells(*_sums(grids, 4)), largest=largest, mean=mean)
        yield 0, say("data.in_all", counts=_cells(in_all))
    if len(tables := [layer.rows for layer in layers if layer.rows]) > 1:
        yield 0, say("data.in_all", counts=_counts(Rows(*_sums(tables, 5)), has_key=True))
    listed = sorted((file for file in files if not file.same_data), key=lambda f: not tells(f))
    for file in listed[:most]:
        yield 0, quote(file.path)
        yield from ((depth + 1, line) for depth, line in lines(file, quote, most))
    yield from ((0, line) for line in _rest(len(listed), most))


def _sums(counted: Iterable[Cells | Rows], fields: int) -> list[Any]:
    return [*map(sum, islice(zip(*map(structs.astuple, counted), strict=True), fields))]


def _properties(layer: Layer, quote: Quote, most: int) -> Iterator[str]:
    for (name, was), now in islice(zip(layer.old.items(), layer.new.values(), strict=True), most):
        old, new = map(quote, values.pair(was, now))
        yield say("data.property", name=quote(name), old=old, new=new)
    yield from _rest(len(layer.old), most)


def _layer(layer: Layer, quote: Quote, most: int) -> Iterator[str]:
    if layer.is_other_grid:
        yield say("data.other_grid")
    yield from _properties(layer, quote, most)
    if cells := layer.cells:
        yield _cells(cells)
        for key, spans in filter(itemgetter(1), (("window", cells.window), ("box", cells.box))):
            told = (_span(quote(name), *ends) for name, ends in spans.items())
            yield say(f"data.{key}", spans=", ".join(told))
    if rows := layer.rows:
        yield from _rows(rows, quote, most)


def _span(name: str, first: Any, last: Any) -> str:
    a, z = (end if end == MASK else f"{end:.10g}" for end in (first, last))
    return say("data.span.one" if first == last else "data.span", name=name, a=a, z=z)


def _cells(cells: Cells) -> str:
    parts = [say("data.cells", changed=cells.changed, total=cells.total)]
    if cells.largest is not None:
        parts[0] += ", " + say(
            "data.cells.by", largest=f"{cells.largest:.6g}", mean=f"{cells.mean:.6g}"
        )
    for key, count in (("to", cells.to_nodata), ("from", cells.from_nodata)):
        parts += [say(f"data.cells.{key}", count=count)] if count else []
    return "; ".join(parts)


def _counts(rows: Rows, has_key: bool) -> str:
    counts = {key: getattr(rows, key) for key in ("changed", "added", "removed", "old")}
    return say("data.rows" if has_key else "data.rows.keyless", **counts)


def _rows(rows: Rows, quote: Quote, most: int) -> Iterator[str]:
    if not (rows.changed or rows.added or rows.removed):
        yield say("data.rows.same")
        return
    if rows.unfit_key:
        yield say("data.unfit_key", key=", ".join(map(quote, rows.unfit_key)))
    key = say("data.key", key=", ".join(map(quote, rows.key))) if rows.key else say("data.no_key")
    yield f"{_counts(rows, bool(rows.key))}; {key}"
    for column in rows.columns[:most]:
        line = say("data.column", name=quote(column.name), count=column.changed)
        has_size = column.largest is not None
        yield (
            f"{line}, {say('data.column.by', largest=f'{column.largest:.6g}')}"
            if has_size
            else line
        )
    yield from _rest(len(rows.columns), most)
    yield from _examples(rows, quote, most)


def _examples(rows: Rows, quote: Quote, most: int) -> Iterator[str]:
    yield from (_row(row, rows.key, quote, most) for row in rows.examples[:most])
    yield from _rest(rows.changed + rows.added + rows.removed, len(rows.examples[:most]))


def _row(row: Row, key: Sequence[str], quote: Quote, most: int) -> str:
    def joined(texts: list[str]) -> str:
        rest = [say("list.more", count=len(texts) - most)] if texts[most:] else []
        return ", ".join(texts[:most] + rest)

    def fields(items: Iterable[tuple[str, Any]]) -> str:
        return joined(
            [quote(f"{name}={values.cut(values.bare(v), values.WIDTH)}") for name, v in items]
        )

    if not (row.old and row.new):
        kind, whole = ("added", row.new) if row.new else ("removed", row.old or {})
        return say(f"data.row.{kind}", values=fields(whole.items()))
    # The key comes first. Masking may have changed its names, but not their order.
    before, after = [*row.old.items()], [*row.new.values()]
    changed = [
        f"{quote(name)} {' -> '.join(map(quote, values.pair(old, new)))}"
        for (name, old), new in zip(before[len(key) :], after[len(key) :], strict=True)
    ]
    return say("data.row.changed", key=fields(before[: len(key)]), values=joined(changed))


def as_json(change: DataChange) -> dict[str, Any]:
    fetch = change.fetch and str(change.fetch)[1:-1]
    return structs.asdict(change) | {"files": [*map(as_json, change.files)], "fetch": fetch}

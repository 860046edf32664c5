"""Find the rows that were added, removed and changed, whatever their order.

Both versions are read in step. Rows that are equal where they stand are passed over, and the rest
are spilled and then paired by the hash of their key, or of the whole row if there is no key.
"""

import re
from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pyarrow
from msgspec import structs

from dvc_iso_lineage.diff.data import columns
from dvc_iso_lineage.diff.data.contents import Table
from dvc_iso_lineage.diff.data.spilling import Spill, together
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.geodata.progress import Progress
from dvc_iso_lineage.model.changes import Column, Row, Rows

# Of each of changed, removed and added rows.
EXAMPLES = 3
# The most keys that are tried on the whole table, and the most columns in one that we find.
_MOST_TRIES, _WIDEST_KEY = 3, 4
MOST_MATCHES = 1000
# After so many rows we look whether an added or removed one has put the tables out of step.
_STRIDE, _LOOK_AHEAD = 2**14, 2**10

Types = dict[str, Any]


class _RepeatedKey(Exception):
    pass


def types_of(table: Table) -> Types:
    names = columns.numbered(table.schema.names)
    return dict(zip(names, map(columns.logical, table.schema.types), strict=True))


def compare(old: Table, new: Table, key: Sequence[str], progress: Progress) -> Rows:
    """Compare the columns that both versions have."""
    before, after = types_of(old), types_of(new)
    kinds = {name: columns.common(before[name], after[name]) for name in after if name in before}
    if not kinds:
        removed, added = (sum(map(len, table.batches())) for table in (old, new))
        return Rows(removed, added, added, removed)
    given = tuple(name for text in key for name in ([text] if text in kinds else text.split(",")))
    is_there = given and kinds.keys() >= {*given}
    for columns_of_key in [given] if is_there else _likely_keys(old, new, kinds):
        with suppress(_RepeatedKey):
            rows = _Comparison(old, new, kinds, columns_of_key).run(progress)
            return rows if is_there else structs.replace(rows, unfit_key=given)
    return structs.replace(_Comparison(old, new, kinds, ()).run(progress), unfit_key=given)


def _batches(table: Table, kinds: Types) -> Iterator[Any]:
    places = {name: at for at, name in enumerate(types_of(table))}
    for batch in table.batches():
        if len(batch):
            plain = [columns.plain(batch.column(places[name]), kinds[name]) for name in kinds]
            yield pyarrow.record_batch(plain, names=[*kinds])


def _likely_keys(old: Table, new: Table, kinds: Types) -> list[tuple[str, ...]]:
    """List what is unique in the first rows: the first columns together, or a later one alone."""
    samples = [batch for table in (old, new) for batch in islice(_batches(table, kinds), 1)]
    names = [
        name
        for name in [*kinds][:50]
        if name not in new.shapes and not any(columns.measures(batch[name]) for batch in samples)
    ]
    # pandas and R write the rows' numbers first, and those change when a row is dropped.
    names.sort(key=lambda name: name in (columns.UNNAMED, "Unnamed: 0"))
    leading = [(*names[:count],) for count in range(1, min(len(names), _WIDEST_KEY) + 1)]
    ids = [(name,) for name in names if re.search(r"(?i:(\b|_)(uu)?id)$|[a-z]I[dD]$", name)]
    keys = dict.fromkeys([*ids, *leading, *((name,) for name in names)])
    # With nothing beside it, a key would tell no more than whole rows do.
    narrow = (key for key in keys if len(key) < len(kinds))
    unique = (k for k in narrow if not any(_repeats(columns.hashes(b, k)) for b in samples))
    return [*islice(unique, _MOST_TRIES)]


def _repeats(hashes: Any) -> bool:
    ordered = np.sort(hashes)
    return bool((ordered[1:] == ordered[:-1]).any())


def _in_step(old: Iterator[Any], new: Iterator[Any], names: Sequence[str]) -> Iterator[list[Any]]:
    """Yield batches of equal length. Rows that only one table seems to have are beside None."""
    left: list[Any] = [None, None]
    while any(left := [left[0] or next(old, None), left[1] or next(new, None)]):
        length = min(_STRIDE, *(len(batch) for batch in left if batch))
        lengths = (all(left) and _surplus(left, names)) or (length, length)
        yield [
            batch.slice(0, n) if batch and n else None
            for batch, n in zip(left, lengths, strict=True)
        ]
        left = [batch and batch.slice(n) for batch, n in zip(left, lengths, strict=True)]


def _surplus(pair: list[Any], names: Sequence[str]) -> tuple[int, int] | None:
    """Count the rows to pass over in each table, so that the two are in step again."""
    old, new = (batch.select(names) for batch in pair)
    if old.slice(0, 1).equals(new.slice(0, 1)):
        return None
    were, are = (columns.hashes(batch.slice(0, _LOOK_AHEAD), names) for batch in (old, new))
    _, before, after = np.intersect1d(were, are, return_indices=True)
    # In shuffled tables a few rows meet by chance.
    shifts, counts = np.unique(before - after, return_counts=True)
    shift = int(shifts[counts.argmax()]) if counts.max(initial=0) > _LOOK_AHEAD // 16 else 0
    return (max(shift, 0), max(-shift, 0)) if shift else None


class _Comparison:
    def __init__(self, old: Table, new: Table, kinds: Types, key: tuple[str, ...]) -> None:
        self._tables, self._kinds, self._key = (old, new), kinds, key
        self._shapes = {n for n in old.shapes & new.shapes if kinds.get(n) == pyarrow.binary()}
        self._lengths = [0, 0]
        self._counts: Counter[str] = Counter()
        self._columns: dict[str, Column] = {}
        # The first rows of each kind, with their places in the table.
        self._examples: dict[str, list[tuple[int, Row]]] = {
            "changed": [],
            "removed": [],
            "added": [],
        }

    def run(self, progress: Progress) -> Rows:
        # A spilled row has its hash, the number of rows that it stands for, and its place.
        kinds = [pyarrow.uint64(), pyarrow.int64(), pyarrow.int64(), *self._kinds.values()]
        fields = [(str(at), kind) for at, kind in enumerate(kinds)]
        with TemporaryFile() as file:
            spills = [Spill(file, pyarrow.schema(some)) for some in (fields, fields, fields[:1])]
            old, new = (_batches(table, self._kinds) for table in self._tables)
            for pair in _in_step(old, new, self._key or [*self._kinds]):
                self._sift(pair, spills)
                progress(0.8 * min(self._lengths[1] / max(self._tables[1].length, 1), 1))
            for share, parts in together(spills):
                self._pair(*parts)
                progress(0.8 + 0.2 * share)
        return Rows(
            old=self._lengths[0],
            new=self._lengths[1],
            added=self._counts["added"],
            removed=self._counts["removed"],
            changed=self._counts["changed"],
            key=self._key,
            columns=tuple(
                structs.replace(column, largest=None) if np.isnan(column.largest or 0) else column
                for column in filter(None, map(self._columns.get, self._kinds))
            ),
            examples=tuple(row for rows in self._examples.values() for _, row in rows),
        )

    def _sift(self, pair: list[Any], spills: list[Spill]) -> None:
        """Spill the rows that differ, and the keys of the others, which must be unique too."""
        differs = np.ones(len(pair[0] or pair[1]), bool)
        if all(pair):
            differs = reduce(np.logical_or, map(columns.unequal, *(b.columns for b in pair)))
            if self._key and not differs.all():
                spills[2].add([columns.hashes(pair[1], self._key)[~differs]])
        places = np.flatnonzero(differs)
        for side, batch in enumerate(pair):
            if batch and places.size:
                rows = batch if differs.all() else batch.take(places)
                for name in self._shapes:
                    at = rows.schema.get_field_index(name)
                    rows = rows.set_column(at, name, columns.normal_shapes(rows[name]))
                hashes = columns.hashes(rows, self._key or self._kinds)
                kept, counts = places, np.ones(len(rows), int)
                if _repeats(hashes):  # Many equal rows would all fall into one part.
                    hashes, first, counts = np.unique(hashes, return_index=True, return_counts=True)
                    kept, rows = places[first], rows.take(first)
                spills[side].add([hashes, counts, kept + self._lengths[side], *rows.columns])
            self._lengths[side] += len(batch or ())

    def _pair(self, old: Any, new: Any, equal: Any) -> None:
        (was, before), (now, after) = (
            (rows[0].to_numpy(), rows[1].to_numpy()) for rows in (old, new)
        )
        for hashes, counts in ((was, before), (now, after)) if self._key else ():
            if (counts > 1).any() or _repeats(np.concatenate([hashes, equal[0].to_numpy()])):
                raise _RepeatedKey
        hashes, groups = np.unique(np.concatenate([was, now]), return_inverse=True)
        surplus = np.bincount(groups, np.concatenate([-before, after]))
        # The first row of each side that has each hash, or -1.
        firsts = np.full((2, len(hashes)), -1)
        for first, own in zip(firsts, np.split(groups, [len(was)]), strict=True):
            first[own[::-1]] = np.arange(len(own))[::-1]
        for kind, side, sign in (("removed", 0, -1), ("added", 1, 1)):
            is_extra = sign * surplus > 0
            self._counts[kind] += int(sign * surplus[is_extra].sum())
            rows, extra = (old, new)[side], firsts[side][is_extra]
            for place, at in self._earliest(kind, rows, extra):
                values = self._values(rows, extra[at], [*self._kinds])
                self._note(kind, place, Row(None, values) if side else Row(values, None))
        if self._key:
            partners = firsts[0][groups[len(was) :]]
            has_one = partners >= 0
            paired = new if has_one.all() else new.filter(pyarrow.array(has_one))
            self._count_changes(
                old.select([*range(3, old.num_columns)]).take(partners[has_one]), paired
            )

    def _count_changes(self, old: Any, new: Any) -> None:
        unequal = {}
        for name, before, after in zip(self._kinds, old.columns, new.columns[3:], strict=True):
            if (differs := columns.unequal(before, after)).any():
                unequal[name] = differs
                known = self._columns.get(name, Column(name, 0))
                size = columns.largest_difference(
                    *(c.filter(pyarrow.array(differs)) for c in (before, after))
                )
                sizes = [s for s in (size, known.largest) if s is not None]
                largest = float(np.max(sizes)) if sizes else None  # This keeps a NaN.
                self._columns[name] = Column(name, known.changed + int(differs.sum()), largest)
        changed = np.flatnonzero(reduce(np.logical_or, unequal.values(), False))
        self._counts["changed"] += len(changed)
        for place, at in self._earliest("changed", new, changed):
            names = [*self._key, *(name for name in unequal if unequal[name][changed[at]])]
            values = (self._values(rows, changed[at], names) for rows in (old, new))
            self._note("changed", place, Row(*values))

    def _earliest(self, kind: str, rows: Any, among: Any) -> Iterator[tuple[int, int]]:
        """Yield the places that would be among the examples, each with its index in `among`."""
        places, examples = rows[2].to_numpy()[among], self._examples[kind]
        for at in np.argsort(places)[:EXAMPLES]:
            if len(examples) < EXAMPLES or places[at] < examples[-1][0]:
                yield places[at], at

    def _note(self, kind: str, place: int, row: Row) -> None:
        insort(self._examples[kind], (place, row), key=lambda example: example[0])
        del self._examples[kind][EXAMPLES:]

    def _values(self, rows: Any, at: int, names: list[str]) -> dict[str, Any]:
        by_name = dict(zip(self._kinds, rows.columns[-len(self._kinds) :], strict=True))
        return {name: columns.shown(by_name[name][at], name in self._shapes) for name in names}


def matching(table: Table, where: dict[str, str], progress: Progress) -> Table:
    """Read the rows that have these values into memory. A table that lacks a column has none."""
    places = {name: at for at, name in enumerate(types_of(table))}
    kinds = {name: columns.common(kind, kind) for name, kind in types_of(table).items()}
    matches: list[Any] = []
    done = 0
    for batch in table.batches() if kinds.keys() >= where.keys() else ():
        progress(min(done / max(table.length, 1), 0.99))
        done += len(batch)
        for name, text in where.items():
            column = columns.plain(batch.column(places[name]), kinds[name])
            batch = batch.filter(columns.spelt(column, text))
        if len(batch):
            matches.append(batch)
        if sum(map(len, matches)) > MOST_MATCHES:
            raise LineageError(
                f"Over {MOST_MATCHES:,} rows match. Add --where for each column of the row's key."
            )
    return table._replace(batches=lambda: iter(matches), length=sum(map(len, matches)))

"""Say how a lock entry that no run is known to have written differs from earlier ones."""

from collections.abc import Iterable, Iterator

from dvc_iso_lineage.graph.runs import Runs, agree, identical
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Change, ChangeKind, Receipt
from dvc_iso_lineage.model.snapshot import Stage, same_value


def changes(entry: Stage, held: list[Stage]) -> tuple[Change, ...]:
    """Compare an entry with the one that it replaces. `held` is all that the lock had before."""
    same = (old for old in held if old.signature == entry.signature)
    if any(identical(old.deps, entry.deps) and identical(old.outs, entry.outs) for old in same):
        return ()  # At most, the stage has another name.
    nothing = Stage(entry.id, entry.pipeline, (), (), (), {})
    old = next((each for each in held if each.id == entry.id), nothing)
    found = [Change(ChangeKind.COMMAND)] * (unwrapped(old.commands) != unwrapped(entry.commands))
    for file in sorted({*old.params, *entry.params}):
        if not same_value(old.params.get(file), entry.params.get(file)):
            found.append(Change(ChangeKind.PARAMS, file))
    found += _of_files(ChangeKind.DEP, old.deps, entry.deps)
    return (*found, *_of_files(ChangeKind.OUT, old.outs, entry.outs))


def _of_files(kind: ChangeKind, old: tuple[Entry, ...], new: tuple[Entry, ...]) -> Iterator[Change]:
    before, after = ({each.path: each.hash for each in side} for side in (old, new))
    for path in sorted({*before, *after}):
        was, now = before.get(path), after.get(path)
        if (was and was.value) != (now and now.value):
            yield Change(kind, path, was, now)


def replaced(entry: Stage, held: Iterable[Stage], known: Iterable[Receipt]) -> tuple[Entry, ...]:
    """Give the outputs that the same command, inputs and parameters first had, if they differ."""
    earlier = [each.replaced or each.outs for each in Runs(known).on_same_inputs(entry)]
    same = (old for old in held if old.signature == entry.signature)
    earlier += [old.outs for old in same if identical(old.deps, entry.deps)]
    return () if not earlier or agree(earlier[0], entry.outs) else earlier[0]

"""Say how a lock entry that no run is known to have written differs from earlier ones."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import structs

from dvc_iso_lineage.model.content import Entry, leaves
from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage, same_value
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.trust.evidence import Runs, agree, identical

_TOKEN = re.compile(r"\$\{[^{}]*\}|[\w.+-]+|\S")


def changes(entry: Stage, held: list[Stage], definition: Definition) -> tuple[Change, ...]:
    """Compare an entry with the one that it replaces. `held` is all that the lock had before."""
    same = (old for old in held if old.signature == entry.signature)
    if any(identical(old.deps, entry.deps) and identical(old.outs, entry.outs) for old in same):
        return ()  # At most, the stage has another name.
    old = before(entry, held) or Stage(entry.id, entry.pipeline, (), (), (), {})
    then, now = unwrapped(old.commands), unwrapped(entry.commands)
    differences = [Change(ChangeKind.COMMAND)] if then != now else []
    for file in sorted({*old.params, *entry.params}):
        if not same_value(old.params.get(file), entry.params.get(file)):
            differences.append(Change(ChangeKind.PARAMS, file))
    # The lock does not list a ${...} in the command as a parameter, but it is one.
    if then and not any(change.kind == ChangeKind.PARAMS for change in differences):
        names = _changed_variables(then, now, definition)
        differences += [Change(ChangeKind.PARAMS, f"${{{name}}}") for name in names]
    differences += _of_files(ChangeKind.DEP, old.deps, entry.deps)
    return (*differences, *_of_files(ChangeKind.OUT, old.outs, entry.outs))


def _changed_variables(then: tuple[str, ...], now: tuple[str, ...], stage: Definition) -> list[str]:
    """Name the variables whose values stand where a command differs from the one before it."""
    if then == now or not (stage.template and stage.variables):
        return []
    old, new, written = (_TOKEN.findall(" ".join(text)) for text in (then, now, stage.template))
    literal = {
        place
        for block in SequenceMatcher(None, written, new, autojunk=False).get_matching_blocks()
        for place in range(block.b, block.b + block.size)
    }
    values = {name: str(value).lower() for name, value in leaves(stage.variables)}
    # DVC spells a map out as options, and an empty text or a false switch leaves nothing behind.
    can_shrink = [n for n, v in stage.variables.items() if isinstance(v, dict) or v == ""]
    names: list[str] = []
    for kind, _, _, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "delete":
            beside = {start - 1, start} & {*range(len(new))}
            spaced = [name for name in values if " " in values[name] and not beside <= literal]
            names += can_shrink + spaced
        elif kind != "equal":
            text = " ".join(new[place] for place in range(start, end) if place not in literal)
            words = text.lower().split()
            names += [n for n, v in values.items() if any(v in w or w in v for w in words if v)]
    return [*dict.fromkeys(names)]


def before(entry: Stage, held: list[Stage]) -> Stage | None:
    """Find the entry that this one replaces. A renamed stage keeps its paths, or else its bytes."""

    def paths(stage: Stage) -> list[str]:
        return [out.path for out in stage.outs]

    def contents(stage: Stage) -> list[list[str]]:
        return [sorted(file.digest or "" for file in files) for files in (stage.deps, stage.outs)]

    same_name = (stage for stage in held if stage.id == entry.id)
    renamed = (s for of in (paths, contents) for s in held if entry.outs and of(s) == of(entry))
    return next(same_name, None) or next(renamed, None)


def since_last_run(earlier: Receipt | None, new: tuple[Change, ...]) -> tuple[Change, ...]:
    """Add the changes that were already unexplained, or a second `dvc commit` would hide them."""
    by_path = {(change.kind, change.path): change for change in unexplained(earlier)}
    for change in new:
        first = by_path.get((change.kind, change.path), change)
        by_path[change.kind, change.path] = structs.replace(change, old=first.old)
    return tuple(
        change for change in by_path.values() if not change.new or change.old != change.new
    )


def unexplained(receipt: Receipt | None) -> tuple[Change, ...]:
    if receipt and receipt.basis == Basis.NOTICED and receipt.replaced:
        return tuple(_of_files(ChangeKind.OUT, receipt.replaced, receipt.outs))
    return receipt.changes if receipt else ()


def _of_files(kind: ChangeKind, old: tuple[Entry, ...], new: tuple[Entry, ...]) -> Iterator[Change]:
    before, after = ({entry.path: entry.hash for entry in side} for side in (old, new))
    for path in sorted({*before, *after}):
        was, now = before.get(path), after.get(path)
        if (was and was.value) != (now and now.value):
            yield Change(kind, path, was, now)


def replaced(entry: Stage, held: Iterable[Stage], known: Iterable[Receipt]) -> tuple[Entry, ...]:
    """Give the outputs that the same command, inputs and parameters first had, if they differ."""
    earlier = [receipt.replaced or receipt.outs for receipt in Runs(known).on_same_inputs(entry)]
    same = (old for old in held if old.signature == entry.signature)
    earlier += [old.outs for old in same if identical(old.deps, entry.deps)]
    return () if not earlier or agree(earlier[0], entry.outs) else earlier[0]

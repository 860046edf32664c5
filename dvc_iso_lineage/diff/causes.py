"""What changed in a step itself or in its metrics, as opposed to upstream of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.diff.revisions import Revision
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.graph.build import looks_like_code
from dvc_iso_lineage.graph.grafting import Names
from dvc_iso_lineage.model.changes import Cause, CauseKind, changed_values
from dvc_iso_lineage.model.content import MASK, Entry, Values, can_hash
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.receipt import MAX_METRICS
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, same_value
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.checkouts import LFS_POINTER, md5s
from dvc_iso_lineage.project.dvcfiles import metrics
from dvc_iso_lineage.project.dvcfiles.hashing import Cache

# --- Gather a revision's metrics from its receipts, from Git and from DVC's cache.


class Numbers(NamedTuple):
    # The values of the locked version of each file, as far as they are known.
    values: Values
    # The files that have, or may have, more values than that.
    partial: set[str]
    # The files that hold other values at this revision than the locked ones.
    edited: list[str]


def read_metrics(tree: Tree, snapshot: Snapshot, lineage: Lineage, cache: Cache) -> Numbers:
    numbers = Numbers({}, set(), [])
    for step in lineage.steps:
        files = snapshot.definitions[step.id].metrics
        recorded = {file: values for r in step.receipts for file, values in r.metrics.items()}
        cut = {file for file, values in recorded.items() if len(values) >= MAX_METRICS}
        rest = tuple(file for file in files if file in cut or file not in recorded)
        whole = metrics.read(tree, rest, step.outputs, cache)
        # A receipt's values are masked, so they go on top.
        known = recorded | {file: values | recorded.get(file, {}) for file, values in whole.items()}
        numbers.values.update(known | metrics.in_folders(tree, rest, step.outputs, cache))
        unread = [out for out in step.outputs if out.path in files and out.path not in known]
        out_of_reach = (out.path for out in unread if not metrics.is_at_hand(tree, out, cache))
        numbers.partial.update(cut - whole.keys(), {*out_of_reach} - numbers.values.keys())
        numbers.edited.extend(file for file in known if _is_edited(tree, file, known))
        numbers.edited.extend(out.path for out in unread if _has_other_bytes(tree, out))
    return numbers


def _has_other_bytes(tree: Tree, out: Entry) -> bool:
    """Judge a file whose values are not known, such as one that is too large to be read."""
    with suppress(InputError):
        if (
            can_hash(out)
            and (content := tree.read(out.path))
            and not content.startswith(LFS_POINTER)
        ):
            return out.digest not in md5s(content)
    return False


def _is_edited(tree: Tree, file: str, known: Values) -> bool:
    """Compare the values and not the bytes, as Git may have changed the line endings."""
    now = metrics.in_tree(tree, file)
    locked = ((key, value) for key, value in known[file].items() if MASK not in str(value))
    return any(key in now and not same_value(value, now[key]) for key, value in locked)


# --- What changed in a step itself, as opposed to upstream of it.

_STARTS_DVC = re.compile(r"(?<![\w.-])dvc(?:\.exe)?\s")


class Side(NamedTuple):
    revision: Revision
    snapshot: Snapshot
    lineage: Lineage
    metrics: Numbers
    # The submodules that this clone cannot read, each with its commit.
    missing_submodules: dict[str, str]


def differ(old: Entry | None, new: Entry | None) -> bool:
    """Whether an entry changed. Unequal hashes of different kinds count, as it may have."""
    if old is None or new is None:
        return old is not new
    return old.digest != new.digest


def of_step(old: Step, new: Step, was: Definition, now: Definition) -> Iterator[Cause]:
    parameters = list(_parameters(old, new, was, now))
    yield from (_as_typed(parameter, now) for parameter in parameters)
    if old.commands != new.commands:
        used = [f"{name}." for name in now.variables]
        names = (f"{cause.name}." for cause in parameters)
        by_parameter = any(a.startswith(b) or b.startswith(a) for a in names for b in used)
        if not (by_parameter and was.template == now.template):
            yield Cause(CauseKind.COMMAND, new.id, "\n".join(old.commands), "\n".join(new.commands))
    yield from _dependencies(old, new)
    yield from _tools(old, new)


def _named(step: Step, name: str) -> str:
    """Say whose parameter or tool it is, as the paths of another repository already do."""
    return Names(step.repository).name(name) if step.repository else name


def _as_typed(cause: Cause, stage: Definition) -> Cause:
    """Name a `${item}` by its key in the params file."""
    first, dot, rest = cause.name.partition(".")
    if first != "item" or cause.file or not stage.items_of:
        return cause
    return structs.replace(
        cause, name=f"{stage.items_of}.{stage.name.partition('@')[2]}{dot}{rest}"
    )


def _parameters(old: Step, new: Step, was: Definition, now: Definition) -> Iterator[Cause]:
    tracked = set()
    for file in sorted({*old.params, *new.params}):
        for key, *values in changed_values(old.params.get(file, {}), new.params.get(file, {})):
            tracked.add(key)
            yield Cause(CauseKind.PARAMETER, _named(new, key), values[0], values[1], file)
    # The lock stores no variables. Trust those in dvc.yaml only if they give the locked command.
    if (unwrapped(was.commands), unwrapped(now.commands)) == (old.commands, new.commands):
        both = was.variables.keys() & now.variables.keys()
        before, after = (
            {name: definition.variables[name] for name in both} for definition in (was, now)
        )
        for key, *values in changed_values(before, after):
            if key not in tracked:
                yield Cause(CauseKind.PARAMETER, key, values[0], values[1])


def _used(step: Step, other: Step) -> dict[str, Entry]:
    """What a run read undeclared is new or gone only if the other run would have shown it."""
    used = {entry.path: entry for entry in (*step.deps, *step.read)}
    known = {entry.path for entry in (*other.deps, *other.read)}
    told = (
        path
        for path in used
        if path in known or other.is_fully_observed or not used[path].undeclared
    )
    return {path: used[path] for path in told}


def _dependencies(old: Step, new: Step) -> Iterator[Cause]:
    before, after = _used(old, new), _used(new, old)
    code = {entry.path for entry in (*old.software, *new.software)}
    code |= {entry.path for entry in (*old.read, *new.read) if looks_like_code(entry.path)}
    made_before, made = ({link.input.path for link in step.links} for step in (old, new))
    for path in sorted({*before, *after}):
        was, now = before.get(path), after.get(path)
        if differ(was, now) and not (was and path in made):
            is_made = path in (made if now else made_before)
            kind = (
                CauseKind.CODE if path in code else CauseKind.INPUT if is_made else CauseKind.SOURCE
            )
            sight = next(entry.undeclared for entry in (now, was) if entry)
            yield Cause(kind, path, was and was.digest, now and now.digest, undeclared=sight)


def _tools(old: Step, new: Step) -> Iterator[Cause]:
    """Yield the changed versions of the tools that the measured runs of both sides used."""
    if old.measured and new.measured:  # Other receipts list what was installed, perhaps later.
        before, after = (r.tools | {"container": r.container} for r in (old.measured, new.measured))
        # Every receipt names the DVC that started the command, which few commands use themselves.
        if not all(_STARTS_DVC.search("\n".join(step.commands)) for step in (old, new)):
            before.pop("DVC", None)
        for name in sorted(before):
            if before[name] and after.get(name) and before[name] != after[name]:
                yield Cause(CauseKind.TOOL, _named(new, name), before[name], after[name])


def of_imports(old: Lineage, new: Lineage) -> Iterator[tuple[Cause, tuple[str, ...]]]:
    """Yield each source that has the same content from another commit, with its steps."""
    before = {(source.path, source.entry.digest): source for source in old.sources}
    for now in new.sources:
        if was := before.get((now.path, now.entry.digest)):
            for one, other in zip(was.origins, now.origins, strict=False):
                if one.revision and other.revision and one.revision != other.revision:
                    yield (
                        Cause(CauseKind.REVISION, now.path, one.revision, other.revision),
                        now.used_by,
                    )

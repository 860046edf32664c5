"""Tell our stages from the user's. Ours are left out, as the XML cannot hold its own hash."""

import shlex
from collections.abc import Iterable

from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.commands import describes_lineage, segments
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.paths import PathIndex, resolve
from dvc_iso_lineage.model.snapshot import Definition, Stage, Wiring


def is_wired(commands: tuple[str, ...]) -> bool:
    return any(layout.AS_STAGE in command for command in commands)


def _is_ours(commands: tuple[str, ...], deps: list[str], outs: list[str]) -> bool:
    if any(path.startswith(layout.ANCHOR) for path in (*deps, *outs)):
        return True
    if not any(map(describes_lineage, commands)):
        return False
    # A stage that does the user's work and then calls us is still the user's.
    on_lock = any(path.endswith("dvc.lock") for path in deps)
    return on_lock or all(map(describes_lineage, segments(commands)))


def split(
    definitions: dict[str, Definition], stages: dict[str, Stage]
) -> tuple[set[str], set[str]]:
    """Give the ids of our stages, and of those downstream of them, such as an upload."""
    ours = {id for id, d in definitions.items() if _is_ours(d.commands, [*d.deps], [*d.outs])}
    for id, stage in stages.items():
        if id not in definitions:
            deps, outs = [dep.path for dep in stage.deps], [out.path for out in stage.outs]
            ours |= {id} if _is_ours(stage.commands, deps, outs) else set()
    written = [path for id in ours if id in definitions for path in definitions[id].outs]
    return ours, _downstream(written, definitions.values()) - ours


def _downstream(paths: list[str], definitions: Iterable[Definition]) -> set[str]:
    if not paths:
        return set()
    users = PathIndex((path, each) for each in definitions for path in each.deps)
    found = set()
    while paths:
        for user in users.overlapping(paths.pop()):
            if user.id not in found:
                found.add(user.id)
                paths += user.outs
    return found


def pasted(stage: Definition) -> Wiring | None:
    """Work out what a stage writes, if the user wrote it by hand as one plain `emit` command."""
    parts = segments(stage.commands)
    if len(parts) != 1 or is_wired(stage.commands) or " emit" not in parts[0]:
        return None
    options: dict[str, str] = {}
    targets = []
    try:
        words = iter(shlex.split(parts[0].partition(" emit")[2]))
        for word in words:
            name, _, value = word.partition("=")
            if name in ("-o", "--output", "--dialect", ">"):
                options[name] = value or next(words)
            elif word.startswith(("-", ">")):
                return None
            else:
                targets.append(word)
        dialect = Dialect(options["--dialect"]) if "--dialect" in options else None
    except (ValueError, StopIteration):
        return None
    given = options.get(">") or options.get("-o") or options.get("--output")
    if given == "-":
        return None

    def from_root(target: str) -> str:
        is_path = "/" in target or "." in target
        return resolve(stage.wdir, target) if is_path else layout.address(stage.pipeline, target)

    output = resolve(stage.wdir, given) if given else layout.LINEAGE
    return Wiring(stage.pipeline, output, tuple(map(from_root, targets)), dialect)

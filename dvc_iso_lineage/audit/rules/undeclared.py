"""What runs read although dvc.yaml does not declare it, so that DVC cannot tell when it changes."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result, undeclared
from dvc_iso_lineage.audit.rules.files import stale
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.build import is_software
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import MASK, Entry, Sight, can_hash, is_url, parts
from dvc_iso_lineage.model.finding import Code, Command, Finding
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Definition, Snapshot
from dvc_iso_lineage.text.language import Several, say
from dvc_iso_lineage.text.verdicts import new_finding, repro, unchecked

# A message names this many paths. Its remedy has them all.
_MOST_NAMED = 8


class _Loops:
    """Finds the files that a step or one after it writes, as a cache. No rerun settles those."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        outs = ((out.path, s.id) for s in lineage.steps for out in (*s.outputs, *s.written))
        self._writers = PathIndex(outs)

    def has(self, step: Step, path: str) -> bool:
        producers = (link.producer for link in step.links)
        writers = set(self._writers.overlapping(path)).difference(producers)
        return bool(writers) and step.id in selection.upstream(self._lineage, writers)


def inputs(recorded: Recorded) -> Iterator[Finding]:
    if not (readers := [step for step in recorded.lineage.steps if step.read]):
        return
    loops, params = _Loops(recorded.lineage), _params_files(recorded.snapshot)
    for step in readers:
        by_case = defaultdict(list)
        for entry in step.read:
            if case := _case(entry, step, recorded.snapshot.config, loops, params):
                by_case[case].append(entry)
        for case, entries in sorted(by_case.items()):
            stage = recorded.snapshot.definitions[step.id]
            is_minor = all(entry.undeclared == Sight.INFERRED for entry in entries)
            yield structs.replace(
                _of(Code.UNDECLARED_INPUT, case, stage, entries), is_minor=is_minor
            )


def _case(entry: Entry, step: Step, config: Config, loops: _Loops, params: set[str]) -> str | None:
    is_seen = entry.undeclared == Sight.SEEN
    if is_url(entry.path):
        return "fetched" if is_seen and not config.source(entry.path) else None
    if is_software(entry.path, config):
        return None
    if any(out.path == entry.path for out in step.written):
        return "rewritten"
    if loops.has(step, entry.path):
        return "loop"
    return "params" if is_seen and _is_params(entry.path, params) else str(entry.undeclared)


def code(clone: Clone) -> Iterator[Finding]:
    """Teams leave helpers out on purpose, so this is only a note."""
    for step in clone.lineage.steps:
        files = (entry for entry in step.read if not is_url(entry.path))
        if entries := [entry for entry in files if is_software(entry.path, clone.snapshot.config)]:
            yield _of(Code.UNDECLARED_CODE, "found", clone.snapshot.definitions[step.id], entries)


def _of(code: Code, case: str, stage: Definition, entries: list[Entry]) -> Finding:
    paths = [entry.path for entry in entries]
    # `dvc commit` is no break where the bytes can be shown to be those that were read.
    is_known = all(can_hash(part) for entry in entries for part in parts(entry))
    commit = (Command(("dvc", "commit", "-f", stage.id)), say("remedy.then")) if is_known else ()
    lines = ", ".join(f"`- {_as_yaml(path, stage.wdir)}`" for path in paths if not is_url(path))
    values: dict[str, Any] = {"lines": lines, "pipeline": stage.pipeline, "config": layout.CONFIG}
    values["unless"] = say("undeclared-input.unless") if is_known else ""
    return new_finding(
        code,
        stage.id,
        case,
        step=stage.id,
        paths=(*paths,),
        files=Several(paths, _MOST_NAMED),
        command=(*commit, *repro([stage])),
        repro=repro([stage]),
        **values,
    )


def _as_yaml(path: str, wdir: str) -> str:
    name = posixpath.relpath(f"/{path}", f"/{wdir}")
    is_plain = re.fullmatch(
        r"(?!(?i:true|false|null|\.inf|\.nan)$)(?:\.\./|\.?[^\W\d])[\w./-]*", name
    )
    return name if is_plain else json.dumps(name, ensure_ascii=False).replace("${", "\\\\${")


def changed(clone: Clone) -> Iterator[Result]:
    """What a run read undeclared is another file by now, or is gone."""
    if not any(step.read for step in clone.lineage.steps) and not clone.once_read:
        return
    told = {(f.subject, *f.paths) for f in clone.lineage.findings if f.code == Code.STALE_INPUT}
    loops, config = _Loops(clone.lineage), clone.snapshot.config
    params = _params_files(clone.snapshot)
    for step in clone.lineage.steps:
        read = (*undeclared(step), *clone.once_read.get(step.id, ()))
        for entry in (entry for entry in read if (step.id, entry.path) not in told):
            is_sure = _is_sure_data(entry, params, config) and not loops.has(step, entry.path)
            yield from _compared(entry, clone.snapshot.definitions[step.id], clone, is_sure)


def _compared(entry: Entry, stage: Definition, clone: Clone, is_sure: bool) -> Iterator[Result]:
    """Of a folder, the files that were read decide. A change to the rest is only a warning."""
    disk, files = clone.disk, parts(entry)
    if not all(can_hash(file) and MASK not in file.path for file in files):
        yield unchecked(Code.STALE_INPUT, stage.id, "no_hash", path=entry.path)
        return
    for file in (*files, *([entry] if entry.files and can_hash(entry) else ())):
        if (now := disk.found(file)) and not disk.verifies(file):
            case = "on_disk" if entry.undeclared == Sight.SEEN else "probably"
            finding = stale(stage, file, case, now=now.hash)
            is_minor = not is_sure or bool(file.files)
            yield structs.replace(finding, paths=(entry.path,), found=now.digest, is_minor=is_minor)
            return
    for file in [file for file in files if not disk.found(file)][:1]:
        if disk.absent.overlapping(file.path) or file.path in disk.incomplete:
            yield unchecked(Code.STALE_INPUT, stage.id, "absent", path=entry.path)
        else:
            is_in_git = disk.in_git and disk.in_git.holding(file.path)
            case = "in_git" if is_in_git else "undeclared"
            values: dict[str, Any] = {"user": stage.id, "repro": repro([stage], force=True)}
            yield new_finding(Code.MISSING_FILE, file.path, case, step=stage.id, **values)


def _is_sure_data(entry: Entry, params: set[str], config: Config) -> bool:
    """A stage needs only a part of a params file, and we cannot know which."""
    is_data = not (_is_params(entry.path, params) or is_software(entry.path, config))
    return is_data and entry.undeclared == Sight.SEEN


def _params_files(snapshot: Snapshot) -> set[str]:
    return {path for stage in snapshot.definitions.values() for path in stage.params}


def _is_params(path: str, params: set[str]) -> bool:
    return path in params or posixpath.basename(path) == "params.yaml"

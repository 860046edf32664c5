"""What runs read although dvc.yaml does not declare it, so that DVC cannot tell when it changes."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result, undeclared
from dvc_iso_lineage.audit.rules.files import stale
from dvc_iso_lineage.graph import selection
from dvc_iso_lineage.graph.build import is_software
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Sight, can_hash, is_url, parts
from dvc_iso_lineage.model.finding import Code, Command, Finding
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Definition, Snapshot
from dvc_iso_lineage.text.language import Several
from dvc_iso_lineage.text.verdicts import new_finding, unchecked

# A message names this many paths. Its remedy has them all.
_MOST_NAMED = 8


def inputs(step: Step, recorded: Recorded) -> Iterator[Finding]:
    config, by_case = recorded.snapshot.config, defaultdict(list)
    for entry in step.read:
        if is_url(entry.path):
            if entry.undeclared == Sight.SEEN and not config.source(entry.path):
                by_case["fetched"].append(entry)
        elif any(entry.path == written.path for written in step.written) and not entry.hash:
            by_case["rewritten"].append(entry)
        elif not is_software(entry.path, config):
            by_case[str(entry.undeclared)].append(entry)
    for case, entries in sorted(by_case.items()):
        finding = _of(Code.UNDECLARED_INPUT, case, recorded.snapshot.definitions[step.id], entries)
        yield structs.replace(finding, is_minor=case == Sight.INFERRED)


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
    words = ("commit", "-f", stage.id) if is_known else ("repro", stage.id)
    lines = ", ".join(f"`- {_as_yaml(path, stage.wdir)}`" for path in paths if not is_url(path))
    values = {"lines": lines, "pipeline": stage.pipeline, "config": layout.CONFIG}
    return new_finding(
        code,
        stage.id,
        case,
        step=stage.id,
        paths=(*paths,),
        files=Several(paths, _MOST_NAMED),
        command=Command(("dvc", *words)),
        **values,  # type: ignore[arg-type]
    )


def _as_yaml(path: str, wdir: str) -> str:
    name = posixpath.relpath(f"/{path}", f"/{wdir}")
    is_plain = re.fullmatch(
        r"(?!(?i:true|false|null|\.inf|\.nan)$)(?:\.\./|\.?[^\W\d])[\w./-]*", name
    )
    return name if is_plain else json.dumps(name, ensure_ascii=False).replace("${", "\\\\${")


def changed(clone: Clone) -> Iterator[Result]:
    """What a run read undeclared is another file by now."""
    disk, snapshot = clone.disk, clone.snapshot
    told = {(f.subject, *f.paths) for f in clone.lineage.findings if f.code == Code.STALE_INPUT}
    for step in clone.lineage.steps:
        for entry in (entry for entry in undeclared(step) if (step.id, entry.path) not in told):
            if not can_hash(entry):
                yield unchecked(Code.STALE_INPUT, step.id, "no_hash", path=entry.path)
            elif not (now := disk.found(entry)):
                yield unchecked(Code.STALE_INPUT, step.id, "absent", path=entry.path)
            elif not disk.verifies(entry):
                case = "on_disk" if entry.undeclared == Sight.SEEN else "probably"
                finding = stale(snapshot.definitions[step.id], entry, case, now=now.hash)
                is_minor = not _is_sure_data(entry, snapshot) or _comes_back(entry, step, clone)
                yield structs.replace(finding, found=now.digest, is_minor=is_minor)


def _is_sure_data(entry: Entry, snapshot: Snapshot) -> bool:
    """A stage needs only a part of a params file, and we cannot know which."""
    is_params = any(entry.path in stage.params for stage in snapshot.definitions.values())
    is_params |= posixpath.basename(entry.path) == "params.yaml"
    return entry.undeclared == Sight.SEEN and not (
        is_params or is_software(entry.path, snapshot.config)
    )


def _comes_back(entry: Entry, step: Step, clone: Clone) -> bool:
    """Whether the step or one after it writes the file, as a cache, so that no rerun settles it."""
    steps = clone.lineage.steps
    written = PathIndex((out.path, s.id) for s in steps for out in (*s.outputs, *s.written))
    return step.id in selection.upstream(clone.lineage, written.holding(entry.path))

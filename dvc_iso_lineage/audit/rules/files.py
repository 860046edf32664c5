"""Files that differ from what is recorded of them, or that nothing accounts for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import structs

from dvc_iso_lineage.audit.evidence import Clone, Recorded, Result, doubtful_inputs, files, imports
from dvc_iso_lineage.graph.selection import outputs_of, written_by
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Role
from dvc_iso_lineage.model.content import Entry, can_hash, in_project, is_url, matches
from dvc_iso_lineage.model.finding import OTHER_VERSION, Code, Finding, NotChecked
from dvc_iso_lineage.model.lineage import LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.verdicts import new_finding, repro, unchecked


def hash_mismatch(clone: Clone) -> Iterator[Result]:
    """An output, source or script on disk differs from the lock."""
    disk, stages = clone.disk, clone.snapshot.definitions
    makers = {
        out.path: s.id for s in clone.lineage.steps for out in s.outputs if not out.undeclared
    }
    users = defaultdict(list)
    for step in clone.lineage.steps:
        for dep in _declared(step.deps):
            users[dep.path].append(stages[step.id])
    for path, versions in files(clone.lineage).items():
        now = next(filter(None, map(disk.found, versions)), None)
        if not any(map(can_hash, versions)):
            yield unchecked(Code.HASH_MISMATCH, path, "remote" if is_url(path) else "no_hash")
        elif not now:
            yield unchecked(Code.HASH_MISMATCH, path, disk.incomplete.get(path, "absent"))
        # If it is another version that the lock records, its other users are out of date.
        elif not any(map(disk.verifies, clone.versions.get(path, versions))):
            values: dict[str, Any] = {"now": now.hash, "locked": versions[0].digest}
            is_in_git = disk.in_git and disk.in_git.overlapping(path)
            if path in disk.other_versions and not is_in_git:
                values["step"], case = makers.get(path), OTHER_VERSION
            elif path in disk.left_by_failure:
                values |= {"step": makers[path], "maker": makers[path]}
                values["rerun"], case = [stages[makers[path]]], "failed"
            elif maker := makers.get(path):
                values |= {"step": maker, "repro": repro([stages[maker]], force=True)}
                case = "in_git" if is_in_git else "output"
            else:
                values["rerun"], case = users[path], "input" if users[path] else "import"
            finding = new_finding(Code.HASH_MISMATCH, path, case, **values)
            yield structs.replace(finding, found=now.digest)


def missing_file(clone: Clone) -> Iterator[Finding]:
    """A file is absent although this clone should have it."""
    disk = clone.disk
    made = {out.path for step in clone.lineage.steps for out in step.outputs}
    # The finding `undeclared-source` already says that these are absent.
    told = _unaccounted(clone) if disk.in_git else {}
    for path, versions in files(clone.lineage).items():
        is_here = any(map(disk.found, versions)) or path in disk.incomplete
        if is_here or path in told or not any(map(can_hash, versions)) or disk.absent.within(path):
            continue
        in_git = disk.in_git and disk.in_git.overlapping(path)
        needs_pulling = disk.absent.overlapping(path) and not (in_git and path in made)
        if path in disk.submodules or (needs_pulling and disk.unpulled.holding(path)):
            continue
        if disk.has_data or (in_project(path) and not needs_pulling):
            is_data = bool(disk.absent.overlapping(path))
            case = "in_git" if in_git and not needs_pulling else "data" if is_data else "found"
            yield new_finding(Code.MISSING_FILE, path, case)


def broken_links(step: Step, recorded: Recorded) -> Iterator[Finding]:
    """A step used another version of an input than its producer now records."""
    for link in step.links:
        if link.status == LinkStatus.BROKEN:
            case = "recorded" if link.output.path == link.input.path else "in_directory"
            stage = recorded.snapshot.definitions[step.id]
            yield stale(stage, link.input, case, holder=link.producer, now=link.output.hash)


def stale_sources(recorded: Recorded) -> Iterator[Finding]:
    """Compare the sources with their .dvc files, and datasets with their locks."""
    snapshot = recorded.snapshot
    tracked = PathIndex.by_path((*snapshot.tracked, *snapshot.pins))
    steps = {step.id: step for step in recorded.lineage.steps}
    for source in recorded.lineage.sources:
        for record in tracked.holding(source.path):
            if matches(record.entry, source.entry) is False:
                for id in source.used_by:
                    used = next(dep for dep in steps[id].inputs if dep.path == source.path)
                    values = {"holder": record.file, "now": record.entry.hash}
                    yield stale(snapshot.definitions[id], used, "recorded", **values)


def stale_on_disk(clone: Clone) -> Iterator[Result]:
    """Check against the data what the lock cannot show: shared files, and links into folders."""
    disk = clone.disk
    told = {(f.subject, *f.paths) for f in clone.lineage.findings if f.code == Code.STALE_INPUT}
    for step in clone.lineage.steps:
        stage, made = clone.snapshot.definitions[step.id], {k.input.path for k in step.links}
        for dep in _declared(step.deps):
            versions = clone.versions.get(dep.path, [])
            if versions[1:] and dep.path not in made and (step.id, dep.path) not in told:
                now = disk.found(dep) if can_hash(dep) else None
                if now and not disk.verifies(dep) and any(map(disk.verifies, versions)):
                    yield stale(stage, dep, "on_disk", now=now.hash)
        outputs = defaultdict(list)
        for link in step.links:
            outputs[link.input.path].append(link.output)
        for entry in (entry for entry in doubtful_inputs(step) if not disk.verifies(entry)):
            now = disk.found(entry) if can_hash(entry) else None
            if not now:
                yield unchecked(Code.STALE_INPUT, step.id, "absent", path=entry.path)
            elif all(map(disk.verifies, outputs[entry.path])):  # Or else that has its own finding.
                yield stale(stage, entry, "on_disk", now=now.hash)


def stale(stage: Definition, used: Entry, case: str, **values: object) -> Finding:
    values |= {"path": used.path, "used": used.hash}
    if used.undeclared:  # DVC sees nothing to do.
        values["repro"] = repro([stage], force=True)
        case = f"{case}.undeclared"
    rerun = [] if used.undeclared else [stage]
    return new_finding(
        Code.STALE_INPUT, stage.id, case, step=stage.id, paths=(used.path,), rerun=rerun, **values
    )


def _declared(entries: Iterable[Entry]) -> Iterator[Entry]:
    return (entry for entry in entries if not entry.undeclared)


def undeclared_source(clone: Clone) -> Iterator[Result]:
    """No stage, .dvc file, Git index or config accounts for an input."""
    disk = clone.disk
    for path, role in _unaccounted(clone).items():
        if disk.git_refusal:
            yield NotChecked(Code.UNDECLARED_SOURCE, path, disk.git_refusal)
        elif disk.in_git is None:
            yield unchecked(Code.UNDECLARED_SOURCE, path, "no_git")
        else:
            is_here = any((path, legacy) in disk.hashes for legacy in (False, True))
            case = role.value if is_here else "absent"
            yield new_finding(Code.UNDECLARED_SOURCE, path, case, config=layout.CONFIG)


def _unaccounted(clone: Clone) -> dict[str, Role]:
    """Map each local dependency that nothing makes, versions or describes to its role."""
    snapshot, lineage, in_git = clone.snapshot, clone.lineage, clone.disk.in_git
    stages = (*snapshot.definitions.values(), *snapshot.own)
    outs = [path for stage in stages for path in stage.outs]
    outs += [wiring.output for wiring in snapshot.wirings.values()]
    made = PathIndex.of((*outs, *snapshot.config.fresh_records))
    tracked = PathIndex.by_path(snapshot.tracked)
    deps = {
        Role.SOURCE: (source.entry for source in lineage.sources),
        Role.SOFTWARE: (entry for step in lineage.steps for entry in step.software),
        Role.SETTINGS: (entry for step in lineage.steps for entry in step.settings),
    }
    roles = {entry.path: role for role in deps for entry in _declared(deps[role])}
    return {
        path: role
        for path, role in roles.items()
        if not (is_url(path) or tracked.overlapping(path) or made.holding(path))
        if not (snapshot.config.source(path) or (in_git and in_git.overlapping(path)))
    }


def path_collision(recorded: Recorded) -> Iterator[Finding]:
    """Steps used different versions of the same source, script or settings file."""
    contents: dict[str, dict[str, tuple[Entry, str]]] = defaultdict(dict)
    used_by = defaultdict[str, list[str]](list)
    lineage = recorded.lineage
    read = {(step.id, entry.path) for step in lineage.steps for entry in step.read}
    uses = [(source.entry, id) for source in lineage.sources for id in source.used_by]
    uses += [(dep, step.id) for step in lineage.steps for dep in (*step.software, *step.settings)]
    for entry, id in ((entry, id) for entry, id in uses if (id, entry.path) not in read):
        used_by[entry.path].append(id)
        if entry.hash:
            contents[entry.path].setdefault(entry.hash.value, (entry, id))
    for path, versions in contents.items():
        # Hashes of two kinds can differ although the content is the same.
        kinds = [entry.hash.kind for entry, _ in versions.values() if entry.hash]
        if len(set(kinds)) < len(kinds):
            told = (say("path-collision.use", hash=e.hash, step=id) for e, id in versions.values())
            users = [recorded.snapshot.definitions[id] for id in used_by[path]]
            yield new_finding(
                Code.PATH_COLLISION, path, rerun=users, count=len(versions), uses=", ".join(told)
            )


def orphan_deliverables(recorded: Recorded) -> Iterator[Finding]:
    """No stage produced or imported a file that the config lists as a deliverable."""
    if deliverables := recorded.snapshot.config.deliverables:
        outputs, written = outputs_of(recorded.lineage.steps), written_by(recorded.lineage.steps)
        imported = imports(recorded.snapshot)
        for path in deliverables:
            if not (outputs.overlapping(path) or written.at(path) or imported.overlapping(path)):
                yield new_finding(Code.ORPHAN_OUTPUT, path)


def orphans_on_disk(clone: Clone) -> Iterator[Result]:
    """Report each orphan with its hash on disk, because a disclosure covers only that content."""
    disclosed = {d.subject for d in clone.lineage.disclosures if d.code == Code.ORPHAN_OUTPUT}
    undeclared = written_by(clone.lineage.steps)
    for path in clone.orphans:
        now = clone.disk.hashes.get((path, False))
        if written := [out for _, out in undeclared.at(path)]:
            if not now:
                yield unchecked(Code.HASH_MISMATCH, path, "absent")
            if not now or any(map(clone.disk.verifies, written)):
                continue
        yield structs.replace(
            new_finding(Code.ORPHAN_OUTPUT, path), found=now.digest if now else None
        )
        if not now and path in disclosed:
            yield unchecked(Code.ORPHAN_OUTPUT, path, "absent")

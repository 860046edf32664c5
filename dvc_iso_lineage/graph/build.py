"""Build the lineage: its steps, the role of each dependency, and its sources."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.graph.sidecars import sidecars
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Config, Role
from dvc_iso_lineage.model.content import Entry, Hash, Sight, is_url, matches, parents, with_files
from dvc_iso_lineage.model.lineage import STATUS, Lineage, Link, LinkStatus, Source, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.receipt import Change, Receipt
from dvc_iso_lineage.model.snapshot import Snapshot, Stage, Tracked
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.trust.evidence import Records
from dvc_iso_lineage.trust.judge import Judgement, judge

# --- Guess whether a dependency is a step's software, its settings or its data.

_SUFFIXES = frozenset(
    """awk bash bat bst c cc cjs cls cmake cmd cpp cs csl cu dll do dockerfile exe f f90 f95
    fish go groovy h hpp ipynb jar java jl jq js kt lua m mjs mk ncl nf php pl ps1 py pyx
    pyd qmd r rb rmd rs sas scala sed sh sif smk so sql stan sty swift ts whl zsh""".split()
)
_ENVIRONMENTS = frozenset(
    """.python-version .rprofile _bookdown.yml _quarto.yml cargo.lock cargo.toml conda-lock.yml
    conda.yaml conda.yml env.yaml env.yml flake.lock go.mod go.sum justfile manifest.toml
    package-lock.json package.json pdm.lock pipfile pipfile.lock pixi.lock pixi.toml
    pnpm-lock.yaml poetry.lock project.toml pylock.toml pyproject.toml renv.lock setup.cfg
    snakefile uv.lock yarn.lock""".split()
)
_FOLDERS = frozenset(
    "bin code env-locks lib libs modules notebooks packages pkg r scripts src utils".split()
)
_FOR_SETTINGS = r"(?:cfg|conf|configs?|configurations?|hparams|options|params|parameters|settings)"
_SETTINGS = re.compile(
    rf"""(?:.*/)?(?:
        \.env(?:\.[^/]*)? | [^/]*\.(?:cfg|conf|env|ini|properties|toml) | dvc\.yaml
        | (?:[^/]*[-_.])?{_FOR_SETTINGS}(?:[-_.][^/]*)?\.ya?ml
        | (?:[^/]*[-_.])?{_FOR_SETTINGS}\.json
        | {_FOR_SETTINGS}(?:/.*\.(?:json|ya?ml))?
    )""",
    re.VERBOSE | re.IGNORECASE,
)


@lru_cache(maxsize=2**16)
def looks_like_code(path: str) -> bool:
    *folders, name = path.lower().split("/")
    stem, dot, suffix = name.rpartition(".")
    if re.match(r"(?:docker|container|make)file\b", name):
        return True
    if not dot:  # A directory or an executable.
        in_code = not _FOLDERS.isdisjoint([*folders, name])
        return name in _ENVIRONMENTS or (in_code and "data" not in [*folders, name])
    return (
        suffix in _SUFFIXES
        or name in _ENVIRONMENTS
        or "env-locks" in folders
        or (stem.startswith("requirements") and suffix in ("txt", "in", "lock"))
        or (stem.startswith("environment") and stem[11:12] in "-_." and suffix in ("yml", "yaml"))
    )


def scripts(commands: tuple[str, ...]) -> list[str]:
    """Return the words in the commands that name a script."""
    words = (word.strip("\"'") for command in commands for word in command.split())
    return [word for word in words if "." in word and looks_like_code(word)]


def role_of(path: str, config: Config, params_files: Container[str] = ()) -> Role:
    given = config.source(path)
    if given and given.role:
        return given.role
    if looks_like_code(path) or path.endswith("dvc.lock"):  # Another pipeline is no dataset.
        return Role.SOFTWARE
    # What the config describes as a source is one, whatever its name.
    is_settings = not given and not is_url(path) and (path in params_files or _is_settings(path))
    return Role.SETTINGS if is_settings else Role.SOURCE


_is_settings = lru_cache(maxsize=2**16)(_SETTINGS.fullmatch)


def is_software(path: str, config: Config) -> bool:
    return role_of(path, config) == Role.SOFTWARE


# --- Describe each external input from the .dvc files and the config.


def _sources_of(steps: list[Step], snapshot: Snapshot) -> tuple[Source, ...]:
    tracked = PathIndex.by_path(snapshot.tracked)
    entries: dict[tuple[str, str], Entry] = {}
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for step in steps:
        produced = {link.input.path for link in step.links}
        for dep in step.inputs:
            # A directory can hold both outputs and versioned data.
            if dep.path not in produced or tracked.within(dep.path):
                key = dep.path, dep.digest or ""
                if key not in entries or entries[key].undeclared:
                    entries[key] = dep
                users[key].append(step.id)

    copies = defaultdict(list)
    for out in (out for step in steps for out in step.outputs if out.hash and out.size != 0):
        copies[out.digest].append(out.path)

    def source(entry: Entry, used_by: list[str]) -> Source:
        files = tracked.overlapping(entry.path)
        # Ignore a .dvc file that describes a different version from the one that was used.
        about = [file for file in files if matches(file.entry, entry) is not False]
        whole = next(_around(entry.path, about), None)
        dataset = [snapshot.datasets[entry.path]] if entry.path in snapshot.datasets else []
        return Source(
            entry=entry,
            used_by=tuple(used_by),
            config=snapshot.config.source(entry.path),
            tracked_by=tuple(sorted({tracked.file for tracked in about})),
            origins=(*dataset, *dict.fromkeys(o for tracked in about for o in tracked.origins)),
            desc=whole.desc if whole else None,
            meta=whole.meta if whole else {},
            same_as=tuple(sorted(copies.get(entry.digest, ()))),
        )

    return tuple(source(entries[key], users[key]) for key in sorted(entries))


def _around(path: str, files: list[Tracked]) -> Iterator[Tracked]:
    return (file for file in files if file.path in (path, *parents(path)))


# --- Turn stages into steps, and sort their dependencies into links, software, settings or sources.


class Linked(NamedTuple):
    lineage: Lineage
    # By step.
    judgements: dict[str, Judgement]


def linked(snapshot: Snapshot) -> Linked:
    stages = {id: snapshot.stages[id] for id in snapshot.definitions if id in snapshot.stages}
    records = Records(snapshot)
    known = {id: records.of(stage) for id, stage in stages.items()}
    receipts = {id: known[id].receipt for id in stages}
    stages, links, levels = _linked_with_undeclared(stages, receipts)
    params_files = {file for stage in stages.values() for file in stage.params}
    steps, judgements = [], {}
    for id, level in levels.items():
        stage, definition, evidence = stages[id], snapshot.definitions[id], known[id]
        produced = {link.input.path for link in links[id]}
        by_role = defaultdict(list)
        for dep in stage.deps:
            is_made = dep.path in produced
            role = Role.SOURCE if is_made else role_of(dep.path, snapshot.config, params_files)
            by_role[role].append(_unlisted(dep) if is_made else dep)
        if evidence.changes:
            evidence = records.of(snapshot.stages[id], partial(_is_code, by_role))
        judgements[id] = judge(evidence)
        steps.append(
            Step(
                id=id,
                level=level,
                pipeline=stage.pipeline,
                wdir=definition.wdir,
                commands=unwrapped(stage.commands),
                desc=definition.desc,
                params=stage.params,
                inputs=tuple(by_role[Role.SOURCE]),
                software=tuple(by_role[Role.SOFTWARE]),
                settings=tuple(by_role[Role.SETTINGS]),
                outputs=stage.outs,
                links=links[id],
                frozen=definition.frozen,
                receipt=evidence.receipt,
                reproduced=evidence.reproduced,
                locked_in=evidence.locked_in,
                before_adoption=evidence.is_adopted or not evidence.is_watched,
                varies=evidence.varies,
            )
        )
    config = snapshot.config
    whole = Lineage((*steps,), _sources_of(steps, snapshot), (), (), config.title, config.processor)
    return Linked(whole, judgements)


def _linked_with_undeclared(
    declared: dict[str, Stage], receipts: dict[str, Receipt | None]
) -> tuple[dict[str, Stage], dict[str, tuple[Link, ...]], dict[str, int]]:
    """Add what runs were seen to use to their stages. Give those, their links and their levels."""
    stages = declared | {
        id: _with_read(declared[id], r) for id, r in receipts.items() if r and r.read
    }
    if written := {id: r.written for id, r in receipts.items() if r and r.written}:
        # An undeclared output counts where another step read these very bytes.
        readers = defaultdict(set)
        for id, stage in stages.items():
            for dep in stage.deps:
                readers[dep.path, dep.digest].add(id)
        made = PathIndex.by_path(out for stage in declared.values() for out in stage.outs)
        for id, entries in written.items():
            seen = (out for out in entries if out.undeclared == Sight.SEEN and out.hash)
            read = (out for out in seen if readers[out.path, out.digest] - {id})
            more = (out for out in read if not made.overlapping(out.path))
            stages[id] = structs.replace(stages[id], outs=(*stages[id].outs, *more))
    links = _links(stages, receipts)
    while True:
        try:
            return stages, links, _levels(stages, links)
        except _Cycle as cycle:
            # DVC allows a stage to read, undeclared, what a later one left in the run before.
            producer, user = cycle.weakest(links, declared)
            links[user] = tuple(link for link in links[user] if link.producer != producer)


def _with_read(stage: Stage, run: Receipt) -> Stage:
    seen = [entry for entry in run.read if entry.undeclared == Sight.SEEN]
    parts = sidecars((entry.path for entry in seen), (dep.path for dep in stage.deps))
    more = (_unlisted(entry) for entry in seen if entry.path not in parts)
    return structs.replace(stage, deps=(*stage.deps, *more))


def _is_undeclared(link: Link) -> bool:
    return bool(link.input.undeclared or link.output.undeclared)


def _is_code(by_role: dict[Role, list[Entry]], change: Change) -> bool:
    """A receipt's paths may be masked, so its change is matched with a dependency by hash."""
    same = [(role, dep) for role in by_role for dep in by_role[role] if dep.hash == change.new]
    named = [(role, dep) for role, dep in same if dep.path == change.path]
    return {role for role, _ in named or same} == {Role.SOFTWARE}


def _links(
    stages: dict[str, Stage], receipts: dict[str, Receipt | None]
) -> dict[str, tuple[Link, ...]]:
    outputs = PathIndex((out.path, (id, out)) for id, stage in stages.items() for out in stage.outs)

    @cache
    def links_to(dep: Entry) -> list[Link]:
        return [
            Link(id, _unlisted(out), _unlisted(dep), STATUS[matches(out, dep)])
            for id, out in outputs.overlapping(dep.path)
        ]

    seen = {
        # Masking may have changed the order of the files.
        (id, entry.path, entry.hash): with_files(entry, entry.files)
        for id, receipt in receipts.items()
        for entry in (receipt.directories if receipt else ())
    }
    return {
        id: tuple(
            _settled(link, id, seen) if seen else link
            for dep in (*stage.deps, *map(Entry, sorted(stage.params)))
            for link in links_to(dep)
            # A stage may write into a directory that it reads. That is not a cycle.
            if link.producer != id or (link.output.path == dep.path and not _is_undeclared(link))
            if not link.output.undeclared or link.status == LinkStatus.CONFIRMED
        )
        for id, stage in stages.items()
    }


def _unlisted(entry: Entry) -> Entry:
    """Drop a directory's listing once it has been compared. It may have a link for each file."""
    return structs.replace(entry, files=()) if entry.files else entry


def _settled(link: Link, user: str, seen: dict[tuple[str, str, Hash | None], Entry]) -> Link:
    """Judge a link to a part of a directory by what a receipt noted of that very directory."""
    if link.status == LinkStatus.NOT_COMPARABLE:
        outer, inner = sorted((link.output, link.input), key=lambda entry: len(entry.path))
        for id in (link.producer, user):
            directory = seen.get((id, outer.path, outer.hash))
            if directory and (answer := matches(directory, inner)) is not None:
                return structs.replace(link, status=STATUS[answer])
    return link


def _levels(stages: dict[str, Stage], links: dict[str, tuple[Link, ...]]) -> dict[str, int]:
    """Give each stage's depth, in the order of dvc.yaml, but with each after those that it reads.

    A new stage then moves no other in the XML, so Git can merge it with a rerun of those.
    """
    places = {id: place for place, id in enumerate(stages)}
    producers = {
        id: sorted({k.producer for k in links[id]}, key=places.__getitem__) for id in stages
    }
    levels: dict[str, int] = {}
    for start in stages:
        trail = {} if start in levels else {start: iter(producers[start])}
        while trail:
            id, waiting = next(reversed(trail.items()))
            if (producer := next((p for p in waiting if p not in levels), None)) is None:
                levels[id] = 1 + max(map(levels.__getitem__, producers[id]), default=0)
                del trail[id]
            elif producer in trail:
                ids = [*trail]
                raise _Cycle(producer, *reversed(ids[ids.index(producer) :]))
            else:
                trail[producer] = iter(producers[producer])
    return levels


class _Cycle(Exception):
    """Its arguments are the stages, each of which the next one reads."""

    def weakest(
        self, links: dict[str, tuple[Link, ...]], stages: dict[str, Stage]
    ) -> tuple[str, str]:
        """Give two stages that dvc.yaml does not link. If there are none, the lock is at fault."""
        ids, places = self.args, [*stages]
        pairs = sorted(pairwise(ids), key=lambda pair: places.index(pair[1]))
        for producer, user in pairs:
            if all(_is_undeclared(link) for link in links[user] if link.producer == producer):
                return producer, user
        shown = " -> ".join(ids if len(ids) < 12 else [*ids[:10], "...", ids[0]])
        remedy = "Remove one of these dependencies from dvc.yaml, then run `dvc repro`."
        first = stages[ids[0]]
        lock = layout.lock_of(first.pipeline)
        raise InputError(lock, f"has a cycle: {shown}", remedy, first.line) from None

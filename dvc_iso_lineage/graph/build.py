"""Turn stages into steps, and classify their dependencies as links, software or sources."""

from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.graph import sources
from dvc_iso_lineage.graph.runs import Runs
from dvc_iso_lineage.graph.software import is_software
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry, matches
from dvc_iso_lineage.model.lineage import Lineage, Link, LinkStatus, Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot, Stage

_STATUS = {True: LinkStatus.CONFIRMED, False: LinkStatus.BROKEN, None: LinkStatus.NOT_COMPARABLE}


def lineage(snapshot: Snapshot) -> Lineage:
    stages = {
        id: snapshot.stages[id] for id in sorted(snapshot.stages) if id in snapshot.definitions
    }
    links = _links(stages)
    levels = _levels(stages, links)
    runs = Runs(snapshot.receipts, snapshot.config.require)
    steps = []
    for id in sorted(stages, key=levels.__getitem__):
        stage, definition = stages[id], snapshot.definitions[id]
        produced = {link.input.path for link in links[id]}
        by_role = defaultdict(list)
        for dep in stage.deps:
            by_role[dep.path not in produced and is_software(dep.path, snapshot.config)].append(dep)
        receipt, reproduced = runs.cited(stage)
        steps.append(
            Step(
                id=id,
                level=levels[id],
                pipeline=stage.pipeline,
                wdir=definition.wdir,
                commands=unwrapped(stage.commands),
                desc=definition.desc,
                params=stage.params,
                inputs=tuple(by_role[False]),
                software=tuple(by_role[True]),
                outputs=stage.outs,
                links=links[id],
                frozen=definition.frozen,
                receipt=receipt,
                reproduced=reproduced,
            )
        )
    found = sources.of(steps, snapshot)
    return Lineage(
        tuple(steps), found, title=snapshot.config.title, processor=snapshot.config.processor
    )


def _links(stages: dict[str, Stage]) -> dict[str, tuple[Link, ...]]:
    outputs = PathIndex((out.path, (id, out)) for id, stage in stages.items() for out in stage.outs)

    @cache
    def links_to(dep: Entry) -> list[Link]:
        return [
            Link(id, out, dep, _STATUS[matches(out, dep)])
            for id, out in outputs.overlapping(dep.path)
        ]

    return {
        id: tuple(
            link
            for dep in (*stage.deps, *map(Entry, sorted(stage.params)))
            for link in links_to(dep)
            # A stage may write into a directory that it reads. That is not a cycle.
            if link.producer != id or link.output.path == dep.path
        )
        for id, stage in stages.items()
    }


def _levels(stages: dict[str, Stage], links: dict[str, tuple[Link, ...]]) -> dict[str, int]:
    producers = {id: dict.fromkeys(link.producer for link in links[id]) for id in stages}
    levels: dict[str, int] = {}
    try:
        for id in TopologicalSorter(producers).static_order():
            levels[id] = 1 + max(map(levels.__getitem__, producers[id]), default=0)
    except CycleError as error:
        cycle = error.args[1]
        shown = " -> ".join(cycle if len(cycle) < 12 else [*cycle[:10], "...", cycle[0]])
        remedy = "Remove one of these dependencies from dvc.yaml, then run `dvc repro`."
        first = stages[cycle[0]]
        lock = layout.lock_of(first.pipeline)
        raise InputError(lock, f"has a cycle: {shown}", remedy, first.line) from None
    return levels

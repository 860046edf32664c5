"""What our stage must depend on in order to run after a pipeline, and to notice its changes."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.model.snapshot import Snapshot


class Ordering(NamedTuple):
    # The pipeline and those upstream of it.
    pipelines: list[str]
    # One output of each stage that `dvc repro` would otherwise be free to run last.
    final_outputs: list[str]


def of(snapshot: Snapshot, pipeline: str) -> Ordering:
    """Follow dvc.yaml, as DVC does: the lock lacks the stages that have yet to run."""
    stages = snapshot.definitions
    makers = PathIndex((path, id) for id, stage in stages.items() for path in stage.outs)

    @cache
    def producers(id: str) -> set[str]:
        paths = (*stages[id].deps, *stages[id].params)
        return {maker for path in paths for maker in makers.overlapping(path)} - {id}

    def handle(id: str) -> str | None:
        """Give an output to wait for. A frozen stage never runs, and its data may be absent."""
        outs = [] if stages[id].frozen else stages[id].outs
        return min(outs, key=is_url, default=None)

    own = [id for id, stage in stages.items() if stage.pipeline == pipeline]
    upstream, running = (
        _reach(own, producers),
        _reach(own, lambda id: set() if stages[id].frozen else producers(id)),
    )
    awaited = {maker for id in running if handle(id) for maker in producers(id)}
    locked = {stage.pipeline for stage in snapshot.stages.values()}
    pipelines = {
        stages[id].pipeline for id in upstream if id in running or stages[id].pipeline in locked
    }
    return Ordering(
        sorted({pipeline, *pipelines}), sorted(filter(None, map(handle, running - awaited)))
    )


def _reach(start: list[str], next_to: Callable[[str], set[str]]) -> set[str]:
    found, waiting = set(start), list(start)
    while waiting:
        new = next_to(waiting.pop()) - found
        found |= new
        waiting += new
    return found

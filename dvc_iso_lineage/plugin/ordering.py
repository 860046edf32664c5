"""Make our stage run after the pipeline that it describes.

Nothing has dvc.lock as an output, so DVC's own graph cannot put our stage last.
"""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from dvc_iso_lineage.model import layout


def with_ours_last(
    graph: Any, plan: list[Any], plan_again: Callable[[], list[Any]], whole_pipelines: bool
) -> list[Any]:
    """Reorder DVC's plan. The user's stages keep the order that DVC gave them.

    The edges that this adds to `graph` bring the pipeline into `dvc repro lineage`, bring our
    stage into `--downstream`, and make `--keep-going` skip it after a failure.
    """
    from networkx import ancestors

    last: set[Any] = set()
    for ours in [each for each in graph if layout.AS_STAGE in str(each.cmd) and not each.frozen]:
        # With --pipeline, our edges would join stages that the user did not ask for.
        if whole_pipelines and ours not in plan:
            continue
        after = ancestors(graph, ours) | {ours}
        described = (
            s for s in graph if PurePath(s.path_in_repo) == PurePath(ours.meta["pipeline"])
        )
        # A frozen stage never runs, and its data may not be here.
        graph.add_edges_from([(ours, s) for s in described if s not in after and not s.frozen])
        last |= after
    extended = plan_again()
    first = [stage for stage in dict.fromkeys([*plan, *extended]) if stage not in last]
    return first + [stage for stage in extended if stage in last]

"""Find what a finding bears on if no trace meets it, as with a step that never ran."""

from collections.abc import Collection, Iterator

from dvc_iso_lineage.exports.html.trails import Item
from dvc_iso_lineage.model.finding import Code, Finding, Kind, UpstreamFinding
from dvc_iso_lineage.model.lineage import Step
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.trust.judge import Standing

# A step or a source, a later step that never ran either, or the path of a result that was not made.
Effect = Item | Finding | str
# What reads each path. A reader is None if the targets leave it off the page.
Readers = PathIndex[Effect | None]


def of(
    findings: list[Finding], items: Collection[Item], project: Project
) -> dict[Finding, list[Effect]]:
    """Give only the nearest effects of each finding. The script follows them downstream."""
    masked = project.mask.name
    met = {finding for item in items for finding in item.findings}
    steps = {item.name: item for item in items if isinstance(item.about, Step)}
    unrun = {finding.subject: finding for finding in findings if finding.code == Code.NEVER_RUN}
    # The lock lacks what a step has come to read since it ran, so its definition counts too.
    defined = (
        (masked(path), steps.get(masked(id)) or unrun.get(masked(id)))
        for id, definition in project.snapshot.definitions.items()
        for path in (*definition.deps, *definition.params)
    )
    readers = Readers((*((item.name, item) for item in items if item.kind == "source"), *defined))
    early: list[Effect] = [
        steps[masked(id)]
        for id, judgement in project.local.judgements.items()
        if judgement.standing == Standing.BEFORE_ADOPTION and not judgement.evidence.receipt
        if masked(id) in steps
    ]
    return {
        finding: early if finding.code == Code.BEFORE_ADOPTION else [*_by_path(finding, readers)]
        for finding in findings
        if finding not in met
    }


def _by_path(finding: Finding, readers: Readers) -> Iterator[Effect]:
    if finding.code == Code.NEVER_RUN:
        for path in finding.paths:
            if near := readers.overlapping(path):
                yield from filter(None, near)
            elif not isinstance(finding, UpstreamFinding):
                yield path
    elif finding.code == Code.STALE_LOCK_ENTRY:
        # Its files matter only if they now pass for sources.
        near = [reader for path in finding.paths for reader in readers.overlapping(path)]
        yield from (item for item in near if isinstance(item, Item) and item.kind == "source")
    elif finding.code.kind == Kind.FILE:
        yield from filter(None, readers.holding(finding.subject))

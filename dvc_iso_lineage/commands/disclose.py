"""Accept a finding, with a reason. It no longer fails `check`, and every export shows why."""

from datetime import UTC, datetime
from typing import Any

from dvc_iso_lineage import git
from dvc_iso_lineage.audit.rating import Bindings
from dvc_iso_lineage.commands import arguments, check, documents
from dvc_iso_lineage.commands.arguments import Name
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.receipt import MAX_METRICS, ChangeKind, Disclosure
from dvc_iso_lineage.project import opening, receipts
from dvc_iso_lineage.project.dvcfiles import metrics
from dvc_iso_lineage.project.dvcfiles.hashing import Cache, Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.project.targets import path_of, scope_of, stages_of
from dvc_iso_lineage.text import editions
from dvc_iso_lineage.text.language import Several, listed, say


def disclose(
    code: str, subject: Name, reason: str, *, folder: Folder = ".", progress: Progress | None = None
) -> list[str]:
    """Accept a finding, and publish it with a reason.

    Args:
        code: The finding's code, as `check` gives it.
        subject: The finding's subject, or a file or stage that the finding is about.
        reason: What happened. This is published.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The files that changed, relative to the project's root.

    Raises:
        LineageError: There is no such finding, or it cannot be disclosed.
    """
    if not reason.strip():
        raise LineageError("The reason is empty. Say what happened, as an auditor should read it.")
    if code == Code.OUTDATED_XML:
        raise LineageError("An outdated XML is not a gap to disclose. Run `dvc repro`.")
    if code == Code.LAPSED_IMPORT:
        raise LineageError("That is not a gap to disclose. Run `dvc-iso-lineage follow`.")
    if code == Code.UNCOMMITTED_RECEIPT:
        raise LineageError(f"That is not a gap to disclose. Run `git add {layout.FOLDER}`.")
    with opened(folder) as project:
        findings = _matching(project, code, arguments.one(subject), progress)
        reasons = [_with_figures(project, finding, reason.strip()) for finding in findings]
        new = {
            (finding.subject, finding.found): Disclosure(
                code=code,
                subject=finding.subject,
                reason=told,
                time=datetime.now(UTC),
                bound_to=_bound_to(project, finding),
                found=finding.found,
            )
            for finding, told in zip(findings, reasons, strict=True)
            if not finding.disclosure or finding.disclosure.reason != project.mask.prose(told)
        }
        written = opening.add_metadata(project, layout.DISCLOSURES, map(project.mask, new.values()))
    with opened(folder) as project:
        return written + documents.refresh(project)


def _with_figures(project: Project, finding: Finding, reason: str) -> str:
    """Add to the reason how far an edit moved the published metrics, which words may play down."""
    whole, told = project.local.whole, []
    files = sorted(project.snapshot.open_metrics.intersection((finding.subject, *finding.paths)))
    if finding.code == Code.HASH_MISMATCH:
        before = {
            out.path: Entry(out.path, out.hash)
            for file in files
            for _, out in whole.outputs.holding(file)
        }
    elif finding.code == Code.UNRECORDED_CHANGE:
        evidence = whole.judgements[finding.subject].evidence
        changes = (*evidence.other_outputs, *evidence.data_changes)
        before = {
            c.path: Entry(c.path, c.old) for c in changes if c.kind == ChangeKind.OUT and c.old
        }
    else:
        return reason
    for file in (file for file in files if file in before):
        old, new = _figures(project, before[file]), metrics.in_tree(Workspace(project.root), file)
        if old:
            masked = (project.mask.parameter("", {file: values}) for values in (old, new))
            told += editions.figures(*masked)
        elif new:
            told.append(say("disclosure.figures.unknown", path=project.mask.name(file)))
    if not told:
        return reason
    return say("disclosure.figures", reason=reason, figures=Several(told, MAX_METRICS))


def _figures(project: Project, version: Entry) -> dict[str, Any]:
    """Find the values of an earlier version of a metrics file, in Git or else in a receipt."""
    root, path = project.root, version.path
    with project.if_git_refuses("The earlier figures were not looked for in Git."):
        for commit in git.commits_on_any_ref(root, f":(literal){path}"):
            with trees.revision(root, commit) as tree:
                if values := metrics.read(tree, (path,), (version,), Cache(root)):
                    return values[path]
    runs = (run for run in receipts.every(root).values() if version in run.outs)
    whole = (run.metrics[path] for run in runs if 0 < len(run.metrics.get(path, ())) < MAX_METRICS)
    return next(whole, {})


def _bound_to(project: Project, finding: Finding) -> str:
    """Give the digest that ties a disclosure to its subject.

    The XML leaves out the stages that read it. So for a subject that it describes, the digest must
    not depend on them.
    """
    is_described = finding.subject in project.snapshot.pipelines or any(
        finding.subject == entry.path
        for s in project.lineage.steps
        for entry in (*s.deps, *s.outputs)
    )
    view = project if is_described else project.whole
    return Bindings(view.snapshot, view.lineage).of(finding.subject)


def _matching(
    project: Project, code: str, subject: str, progress: Progress | None
) -> list[Finding]:
    """Find the findings by their subject, or by the file or the step that they are about."""
    names = {subject, path_of(project, subject), *stages_of(project.whole, subject)}
    is_orphan = code == Code.ORPHAN_OUTPUT
    scope = scope_of(project.whole, [subject], orphans=True) if is_orphan else None
    _, verdict = check.judge(project, scope, progress, remote=code == Code.UNKEPT_SOURCE)
    findings = [finding for finding in verdict.findings if finding.code == code]
    matching = [
        finding
        for finding in findings
        if subject == project.mask.name(finding.subject)
        or not names.isdisjoint({finding.subject, finding.step, *finding.paths})
    ]
    if not matching:
        others = list(dict.fromkeys(project.mask.name(finding.subject) for finding in findings))
        hint = (
            f"It stands for {listed(others)}." if others else "`dvc-iso-lineage check` lists them."
        )
        raise LineageError(f"There is no finding {code} for `{subject}`. {hint}")
    if all(finding.required for finding in matching):
        raise LineageError(
            f"That pin is required by {layout.CONFIG}. Supply it, or change `require`."
        )
    if is_orphan and not all(finding.found for finding in matching):
        raise LineageError(
            f"`{subject}` is not here in the project, so a disclosure cannot be bound to its hash."
        )
    return [finding for finding in matching if not finding.required]

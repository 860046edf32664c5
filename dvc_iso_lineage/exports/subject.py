"""The input that every export format receives."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from dvc_iso_lineage import git
from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.graph.selection import Scope, outputs_of
from dvc_iso_lineage.model.content import encodable
from dvc_iso_lineage.model.edition import Release
from dvc_iso_lineage.model.finding import Code, Finding, Kind, Verdict, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.receipt import Disclosure, Receipt
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import lineage_of
from dvc_iso_lineage.text import facts


class Subject:
    """A lineage, plus other facts that a format may need. Everything but `project` is masked."""

    def __init__(
        self,
        project: Project,
        scope: Scope | None,
        namespace: str | None,
        lineage: Lineage | None = None,
        check: Callable[[], Verdict] | None = None,
    ) -> None:
        """`lineage` is a masked one to show in the place of the scope's. The page needs `check`."""
        self.project, self._scope, self._namespace, self._check = project, scope, namespace, check
        # Whether the user chose the namespace.
        self.is_named = bool(namespace)
        self.lineage = lineage or project.published(lineage_of(project.local, scope))

    @cached_property
    def verdict(self) -> Verdict:
        """The result of `check` in this clone. The first access hashes the data."""
        assert self._check
        return self.project.mask(self._check())

    @cached_property
    def receipts(self) -> list[Receipt]:
        """The receipts of the steps, oldest first, including failed and superseded runs."""
        steps = self.lineage.steps
        stages = {step.id for step in steps} | {r.stage for step in steps for r in step.receipts}
        masked = map(self.project.mask, self.project.with_every_run().snapshot.receipts)
        ours = [receipt for receipt in masked if not self._scope or receipt.stage in stages]
        # Two revisions of a repository may cite one run.
        theirs = {
            receipt.id: receipt for step in steps if step.repository for receipt in step.receipts
        }
        for receipt in ours:
            theirs.pop(receipt.id, None)
        return sorted([*theirs.values(), *ours], key=lambda run: run.time) if theirs else ours

    @cached_property
    def releases(self) -> list[Release]:
        """The editions that hold a version of one of the steps' outputs, oldest first."""
        every, made = self.project.editions, outputs_of(self.lineage.steps)
        ours = (e for e in every if any(made.holding(result.path) for result in e.results))
        return [Release.among(every, edition) for edition in ours]

    @cached_property
    def _has_git(self) -> bool:
        with self.project.if_git_refuses("The repository's address is left out."):
            return git.is_repository(self.project.root)
        return False

    @cached_property
    def repository(self) -> str | None:
        """The address of Git's `origin`."""
        url = self._has_git and git.origin(self.project.root)
        return self._published(url) if url else None

    def address(self, url: str) -> str | None:
        """Give the address of another repository, as it would give its own `repository`."""
        public = git.address(self.project.root, url) if self._has_git else git.public_url(url)
        return public and self._published(public)

    @cached_property
    def prefix(self) -> str:
        """The path of the project's root within the Git repository, such as "maps/"."""
        return self._published(git.prefix(self.project.root)) if self._has_git else ""

    @cached_property
    def namespace(self) -> str:
        """The project's name in PROV and OpenLineage."""
        if self._namespace:
            return self._published(self._namespace)
        if not self.repository:
            return "-".join(re.findall(r"\w+", (self.lineage.title or "").lower())) or "dvc"
        return addresses.project_name(self.repository, self.prefix)

    def _published(self, text: str) -> str:
        """Mask a name, and make it fit to be quoted in a URL."""
        return str(encodable(self.project.mask.prose(text)))


# --- Group findings and disclosures by the step or file on which an export shows them.

Remark = Finding | Disclosure


class Remarks:
    def __init__(self, lineage: Lineage) -> None:
        drawn = {(Kind.STAGE, step.id) for step in lineage.steps}
        drawn |= {(Kind.FILE, path) for step in lineage.steps for path in _paths(step)}
        self._about: dict[tuple[Kind, str], list[Remark]] = defaultdict(list)
        # Remarks whose subject is not in the graph, such as a stage that never ran.
        self.elsewhere: list[Remark] = []
        every: list[Remark] = [*lineage.findings, *lineage.disclosures]
        for remark in every:
            subject = subject_of(remark)
            (self._about[subject] if subject in drawn else self.elsewhere).append(remark)

    def on_file(self, path: str) -> list[Remark]:
        return self._about.get((Kind.FILE, path), [])

    def on_step(self, step: Step) -> list[Remark]:
        """Return the remarks on the step, on its software and settings, and on its outputs."""
        files = (*step.software, *step.settings, *step.outputs)
        about_files = (remark for file in files for remark in self.on_file(file.path))
        return [*self._about.get((Kind.STAGE, step.id), ()), *about_files]


def _paths(step: Step) -> Iterable[str]:
    return (entry.path for entry in (*step.deps, *step.outputs))


def stale_inputs(lineage: Lineage) -> set[tuple[str | None, str]]:
    """Return (step id, path) for each input that has changed since its step ran."""
    stale = (finding for finding in lineage.findings if finding.code == Code.STALE_INPUT)
    return {(finding.step, path) for finding in stale for path in finding.paths}


def findings(remarks: Iterable[Remark]) -> list[Finding]:
    return [remark for remark in remarks if isinstance(remark, Finding)]


def sentence(remark: Remark) -> str:
    return facts.finding(remark) if isinstance(remark, Finding) else facts.disclosure(remark)

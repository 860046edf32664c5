"""Give findings their severities, and match them with disclosures."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from dvc_iso_lineage.audit import recorded
from dvc_iso_lineage.model.content import MASK, Entry
from dvc_iso_lineage.model.finding import ABOUT_FILES, ERRORS, Finding, Severity
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.model.snapshot import Project, digest

_ORDER = {severity: place for place, severity in enumerate(Severity)}


def audited(project: Project, lineage: Lineage) -> Lineage:
    """Add the findings and disclosures that are the same in every clone."""
    bindings = Bindings(project, lineage)
    standing = tuple(
        structs.replace(disclosure, subject=subject)
        for disclosure in project.disclosures
        for subject in bindings.candidates(disclosure.subject)
        if bindings.of(subject) == disclosure.bound_to
    )
    findings = rated(recorded.findings(project, lineage), project, standing)
    return structs.replace(lineage, findings=findings, disclosures=standing)


def rated(
    findings: Iterable[Finding], project: Project, standing: tuple[Disclosure, ...]
) -> tuple[Finding, ...]:
    disclosures = defaultdict(list)
    for each in standing:
        disclosures[each.code, each.subject].append(each)

    def rate(finding: Finding) -> Finding:
        default = Severity.ERROR if finding.code in ERRORS else Severity.WARNING
        severity = project.config.severity.get(finding.code, default)
        about = disclosures.get((finding.code, finding.subject), ())
        # A pin that the config requires is not for a disclosure to waive.
        covering = [d for d in about if finding.found in (None, d.found) and not finding.required]
        stage = project.definitions.get(finding.subject) or project.stages.get(finding.subject)
        return structs.replace(
            finding,
            file=stage.pipeline if stage and finding.code not in ABOUT_FILES else finding.subject,
            severity=Severity.ERROR if finding.required else severity,
            disclosure=covering[-1] if covering else None,
        )

    return tuple(sorted(map(rate, findings), key=lambda finding: _ORDER[finding.severity]))


class Bindings:
    """Digests of all that is recorded about a subject. A disclosure lapses when its one changes."""

    def __init__(self, project: Project, lineage: Lineage) -> None:
        self._project, self._lineage = project, lineage

    @cached_property
    def _hashes(self) -> dict[str, set[str]]:
        """Give every hash that a step or a .dvc file has for each path."""
        steps = self._lineage.steps
        entries = [each for s in steps for each in (*s.inputs, *s.software, *s.outputs)]
        hashes = defaultdict(set)
        for entry in (*entries, *(tracked.entry for tracked in self._project.tracked)):
            hashes[entry.path].add(entry.digest or "")
        return dict(hashes)

    @cached_property
    def _upstream(self) -> dict[str, list[Entry]]:
        return {step.id: [link.output for link in step.links] for step in self._lineage.steps}

    def candidates(self, stored: str) -> list[str]:
        """Give the subjects that a stored one may stand for, as it was masked."""
        if MASK not in stored:
            return [stored]
        start, end = stored.partition(MASK)[0], stored.rpartition(MASK)[2]
        known = {stored, *self._hashes, *self._project.stages, *self._project.definitions}
        return sorted(each for each in known if each.startswith(start) and each.endswith(end))

    def of(self, subject: str) -> str:
        facts: list[object] = [subject, sorted(self._hashes.get(subject, ()))]
        if stage := self._project.stages.get(subject):
            entries = (*stage.deps, *stage.outs, *self._upstream.get(subject, ()))
            used = {dep.path for dep in stage.deps}
            versioned = [each.entry for each in self._project.tracked if each.entry.path in used]
            facts += [stage.signature, sorted(each.digest or "" for each in (*entries, *versioned))]
        if definition := self._project.definitions.get(subject):
            now = self._project.current_params.get(subject)
            facts += [definition.commands, definition.deps, definition.outs, now]
        return digest(facts)[:32]

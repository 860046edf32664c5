"""Give findings their severities, and match them with disclosures."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import structs

from dvc_iso_lineage.audit import rules
from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.model.content import MASK, Entry
from dvc_iso_lineage.model.finding import Finding, Kind, Severity
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.model.snapshot import Snapshot, digest
from dvc_iso_lineage.trust.judge import Judgement

_ORDER = {severity: place for place, severity in enumerate(Severity)}


def audited(snapshot: Snapshot, lineage: Lineage, judgements: dict[str, Judgement]) -> Lineage:
    """Add the findings and disclosures that are the same in every clone."""
    standing = Bindings(snapshot, lineage).standing()
    findings = rated(rules.findings(Recorded(snapshot, lineage, judgements)), snapshot, standing)
    return structs.replace(lineage, findings=findings, disclosures=standing)


def rated(
    findings: Iterable[Finding], snapshot: Snapshot, standing: tuple[Disclosure, ...]
) -> tuple[Finding, ...]:
    disclosures = defaultdict(list)
    for disclosure in standing:
        disclosures[disclosure.code, disclosure.subject].append(disclosure)

    def rate(finding: Finding) -> Finding:
        severity = snapshot.config.severity.get(finding.code, finding.code.severity)
        about = disclosures.get((finding.code, finding.subject), ())
        # A disclosure cannot waive a pin that the config requires.
        covering = [d for d in about if finding.found in (None, d.found) and not finding.required]
        stage = snapshot.definitions.get(finding.subject) or snapshot.stages.get(finding.subject)
        return structs.replace(
            finding,
            file=stage.pipeline if stage and finding.code.kind == Kind.STAGE else finding.subject,
            severity=finding.rated(severity),
            disclosure=covering[-1] if covering else None,
        )

    return tuple(sorted(map(rate, findings), key=lambda finding: _ORDER[finding.severity]))


class Bindings:
    """Compute a digest of what is recorded about a subject. A disclosure lapses when it changes."""

    def __init__(self, snapshot: Snapshot, lineage: Lineage) -> None:
        self._snapshot, self._lineage = snapshot, lineage

    def standing(self, orphans: Iterable[str] = ()) -> tuple[Disclosure, ...]:
        """Return the disclosures that have not lapsed, each with its subject unmasked.

        A masked subject may match several names. The digest includes the real name, so it picks
        one.
        """
        snapshot = self._snapshot
        names = {disclosure.subject for disclosure in snapshot.disclosures}
        if any(MASK in name for name in names):
            names.update(self._hashes, snapshot.stages, snapshot.definitions)
            names.update(snapshot.config.deliverables, orphans)
        bound = {self.of(name): name for name in names}
        return tuple(
            structs.replace(disclosure, subject=bound[disclosure.bound_to])
            for disclosure in snapshot.disclosures
            if disclosure.bound_to in bound
        )

    def of(self, subject: str) -> str:
        """Return the subject's digest. Stored disclosures hold it, so never change its inputs."""
        facts: list[object] = [subject, sorted(self._hashes.get(subject, ()))]
        if stage := self._snapshot.stages.get(subject):
            entries = (*stage.deps, *stage.outs, *self._upstream.get(subject, ()))
            versioned = [entry for dep in stage.deps for entry in self._tracked.get(dep.path, ())]
            facts += [
                stage.signature,
                sorted(content.digest or "" for content in (*entries, *versioned)),
            ]
        if definition := self._snapshot.definitions.get(subject):
            now = self._snapshot.current_params.get(subject)
            facts += [definition.commands, definition.deps, definition.outs, now]
        return digest(facts)[:32]

    @cached_property
    def _hashes(self) -> dict[str, set[str]]:
        """Every hash that a step or a .dvc file has for each path."""
        steps = self._lineage.steps
        entries = [entry for s in steps for entry in (*s.deps, *s.outputs)]
        hashes = defaultdict(set)
        for entry in (*entries, *(tracked.entry for tracked in self._snapshot.tracked)):
            hashes[entry.path].add(entry.digest or "")
        return dict(hashes)

    @cached_property
    def _upstream(self) -> dict[str, list[Entry]]:
        return {step.id: [link.output for link in step.links] for step in self._lineage.steps}

    @cached_property
    def _tracked(self) -> dict[str, list[Entry]]:
        entries = defaultdict(list)
        used = {source.entry for source in self._lineage.sources}
        # Only a dataset that has moved on is added, so that other digests stay as they were.
        moved = (pin for pin in self._snapshot.pins if pin.entry not in used)
        for tracked in (*self._snapshot.tracked, *moved):
            entries[tracked.path].append(tracked.entry)
        return entries

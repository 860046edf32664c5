"""Give the steps and paths of another repository the names that they have in this project."""

from collections.abc import Iterable

from msgspec import structs

from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.finding import Finding, UpstreamFinding
from dvc_iso_lineage.model.lineage import SEPARATOR, Link, Repository, Source, Step, UpstreamStep
from dvc_iso_lineage.model.receipt import Disclosure, Receipt


class Names:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    def name(self, name: str) -> str:
        return f"{self.repository.label}{SEPARATOR}{name}"

    def entry(self, entry: Entry) -> Entry:
        return structs.replace(entry, path=self.name(entry.path))

    def _entries(self, holder: Step | Receipt, *fields: str) -> dict[str, tuple[Entry, ...]]:
        return {field: (*map(self.entry, getattr(holder, field)),) for field in fields}

    def _names(self, names: Iterable[str]) -> tuple[str, ...]:
        return (*map(self.name, names),)

    def _values(self, values: Values) -> Values:
        return {self.name(file): each for file, each in values.items()}

    def step(self, step: Step) -> Step:
        links = (
            Link(self.name(e.producer), self.entry(e.output), self.entry(e.input), e.status)
            for e in step.links
        )
        renamed = structs.replace(
            step,
            id=self.name(step.id),
            params=self._values(step.params),
            links=(*links,),
            receipt=step.receipt and self._receipt(step.receipt),
            reproduced=step.reproduced and self._receipt(step.reproduced),
            **self._entries(step, "inputs", "software", "settings", "outputs"),
        )
        return UpstreamStep(**structs.asdict(renamed), repository=self.repository)

    def _receipt(self, receipt: Receipt) -> Receipt:
        return structs.replace(
            receipt,
            stage=self.name(receipt.stage),
            params=self._values(receipt.params),
            metrics=self._values(receipt.metrics),
            **self._entries(receipt, "deps", "outs", "replaced", "directories"),
        )

    def source(self, source: Source) -> Source:
        return structs.replace(
            source,
            entry=self.entry(source.entry),
            used_by=self._names(source.used_by),
            tracked_by=self._names(source.tracked_by),
            same_as=self._names(source.same_as),
        )

    def finding(self, finding: Finding) -> Finding:
        renamed = structs.replace(
            finding,
            subject=self.name(finding.subject),
            step=finding.step and self.name(finding.step),
            # A variable is named like a path.
            paths=tuple(p if p.startswith("${") else self.name(p) for p in finding.paths),
            disclosure=finding.disclosure and self.disclosure(finding.disclosure),
            file=None,
            needs_repro=False,
        )
        return UpstreamFinding(**structs.asdict(renamed), label=self.repository.label)

    def disclosure(self, disclosure: Disclosure) -> Disclosure:
        return structs.replace(disclosure, subject=self.name(disclosure.subject))

"""Group findings and disclosures by the step or file on which an export shows them."""

from collections import defaultdict
from collections.abc import Iterable

from dvc_iso_lineage.model.finding import Code, Finding, Kind, Subject, subject_of
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.text import facts

Remark = Finding | Disclosure


class Remarks:
    def __init__(self, lineage: Lineage) -> None:
        drawn = {(Kind.STAGE, step.id) for step in lineage.steps}
        drawn |= {(Kind.FILE, path) for step in lineage.steps for path in _paths(step)}
        self._about: dict[Subject, list[Remark]] = defaultdict(list)
        # Remarks whose subject is not in the graph, such as a stage that never ran.
        self.elsewhere: list[Remark] = []
        every: list[Remark] = [*lineage.findings, *lineage.disclosures]
        for each in every:
            subject = subject_of(each)
            (self._about[subject] if subject in drawn else self.elsewhere).append(each)

    def on_file(self, path: str) -> list[Remark]:
        return self._about.get((Kind.FILE, path), [])

    def on_step(self, step: Step) -> list[Remark]:
        """Return the remarks on the step, on its software and settings, and on its outputs."""
        files = (*step.software, *step.settings, *step.outputs)
        about_files = (remark for each in files for remark in self.on_file(each.path))
        return [*self._about.get((Kind.STAGE, step.id), ()), *about_files]


def _paths(step: Step) -> Iterable[str]:
    return (each.path for each in (*step.deps, *step.outputs))


def stale_inputs(lineage: Lineage) -> set[tuple[str | None, str]]:
    """Return (step id, path) for each input that has changed since its step ran."""
    stale = (each for each in lineage.findings if each.code == Code.STALE_INPUT)
    return {(each.step, path) for each in stale for path in each.paths}


def findings(remarks: Iterable[Remark]) -> list[Finding]:
    return [each for each in remarks if isinstance(each, Finding)]


def sentence(remark: Remark) -> str:
    return facts.finding(remark) if isinstance(remark, Finding) else facts.disclosure(remark)

"""Findings and disclosures, sorted by the step or file on which a format shows them."""

from collections import defaultdict
from collections.abc import Iterable

from dvc_iso_lineage.model.finding import ABOUT_FILES, Code, Finding
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.receipt import Disclosure
from dvc_iso_lineage.text import wording

Remark = Finding | Disclosure


class Remarks:
    def __init__(self, lineage: Lineage) -> None:
        steps = {step.id for step in lineage.steps}
        paths = {path for step in lineage.steps for path in _paths(step)}
        self._on_steps: dict[str, list[Remark]] = defaultdict(list)
        self._on_files: dict[str, list[Remark]] = defaultdict(list)
        # About what is not in the graph, such as a stage that never ran.
        self.elsewhere: list[Remark] = []
        every: list[Remark] = [*lineage.findings, *lineage.disclosures]
        for each in every:
            known, index = (
                (paths, self._on_files) if each.code in ABOUT_FILES else (steps, self._on_steps)
            )
            (index[each.subject] if each.subject in known else self.elsewhere).append(each)

    def on_file(self, path: str) -> list[Remark]:
        return self._on_files.get(path, [])

    def on_step(self, step: Step) -> list[Remark]:
        """Give those about the step, its software and what it wrote."""
        files = (*step.software, *step.outputs)
        about_files = (remark for each in files for remark in self.on_file(each.path))
        return [*self._on_steps.get(step.id, ()), *about_files]


def _paths(step: Step) -> Iterable[str]:
    return (each.path for each in (*step.inputs, *step.software, *step.outputs))


def stale_inputs(lineage: Lineage) -> set[tuple[str | None, str]]:
    """Give the step and the path of each input that has changed since the step ran."""
    stale = (each for each in lineage.findings if each.code == Code.STALE_INPUT)
    return {(each.step, path) for each in stale for path in each.paths}


def findings(remarks: Iterable[Remark]) -> list[Finding]:
    return [each for each in remarks if isinstance(each, Finding)]


def sentence(remark: Remark) -> str:
    return wording.finding(remark) if isinstance(remark, Finding) else wording.disclosure(remark)

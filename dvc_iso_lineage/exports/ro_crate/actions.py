"""The steps as the actions of a crate. Only a measured run has times, tools and a commit."""

import math
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.deposit import Deposit, Json
from dvc_iso_lineage.exports.remarks import Remark, Remarks, sentence
from dvc_iso_lineage.exports.ro_crate.files import Files
from dvc_iso_lineage.exports.ro_crate.graph import Graph
from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.lineage import LinkStatus, Step
from dvc_iso_lineage.text import facts, identifiers, wording

# These facts have a property of their own, so an action's description leaves them out. Inputs have
# one too, but only the text gives the status of their links.
_NOT_AS_TEXT = ("then", "software", "settings", "parameter", "output")


class Actions:
    def __init__(self, deposit: Deposit, graph: Graph, files: Files) -> None:
        self._deposit, self._graph, self._files = deposit, graph, files
        self._remarks = Remarks(deposit.lineage)

    def add(self, step: Step) -> Json:
        run, who = step.measured, (step.repository or self._deposit.lineage).processor
        told = (str(each) for each in facts.of_step(step) if each.kind not in _NOT_AS_TEXT)
        # A params file that another step wrote appears in `links` but not in `inputs`.
        read = (*step.inputs, *(link.input for link in step.links), *step.settings)
        remarks = [e for entry in step.inputs for e in self._remarks.on_file(entry.path)]
        agents = [who and self._graph.named("Organization", who.organisation, email=who.email)]
        agents.append((run and run.user and self._graph.named("Person", run.user)) or None)
        action = self._graph.add(
            f"#{identifiers.step(step.id)}",
            "CreateAction",
            name=step.id,
            identifier=run and run.id,
            description="\n".join(map(wording.visible, (*step.commands, *told))),
            instrument=self._instrument(step),
            object=[*(self._files.add(each, step.id) for each in read), *self._parameters(step)],
            result=[self._files.add(each, step.id) for each in step.outputs],
            startTime=run and run.started and _moment(run.started),
            endTime=run and _moment(run.time),
            agent=[*filter(None, agents)],
            containerImage=run
            and run.container
            and self._graph.named("ContainerImage", run.container),
            comment=self.comments([*self._remarks.on_step(step), *remarks]),
        )
        for link in step.links:
            if link.status != LinkStatus.BROKEN:
                self._files.nest((link.input, step.id), (link.output, link.producer))
        return action

    def _instrument(self, step: Step) -> Json:
        """Describe the stage as the one tool that ran. It requires its scripts and programs."""
        run, repository = step.measured, self._deposit.subject.repository
        if step.repository:
            repository = step.repository.url if is_url(step.repository.url) else None
        tools = [
            self._graph.add(
                f"#{identifiers.named('softwareagent', f'{name} {version}')}",
                "SoftwareApplication",
                name=name,
                softwareVersion=version,
            )
            for name, version in sorted(run.tools.items() if run else ())
        ]
        return self._graph.add(
            f"#{identifiers.named('stage', step.id)}",
            "SoftwareApplication",
            name=step.id,
            description=step.desc,
            url=repository and addresses.of_url(repository),
            softwareVersion=run and run.code_version,
            softwareRequirements=[*(self._files.add(e, step.id) for e in step.software), *tools],
        )

    def _parameters(self, step: Step) -> Iterator[Json]:
        for file in sorted(step.params):
            for key, value in sorted(step.params[file].items()):
                id = identifiers.named("parameter", f"{file}:{key} = {wording.value(value)}")
                added = self._graph.add(
                    f"#{id}", "PropertyValue", name=key, propertyID=f"{file}:{key}"
                )
                # An empty text is a value too, which `add` would leave out.
                self._graph.entities[f"#{id}"]["value"] = _literal(value)
                yield added

    def comments(self, remarks: Iterable[Remark]) -> list[Json]:
        return [
            self._graph.add(
                f"#{identifiers.named(type(each).__name__.lower(), sentence(each))}",
                "Comment",
                name=each.code,
                text=wording.visible(sentence(each)),
            )
            for each in remarks
        ]


def _moment(time: datetime) -> str:
    """The profile's validator does not take `Z` for a time zone."""
    return wording.moment(time).replace("Z", "+00:00")


def _literal(value: Any) -> str | float:
    """JSON-LD would read a list, a mapping or null as something else, so those are JSON text."""
    is_plain = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else wording.value(value)

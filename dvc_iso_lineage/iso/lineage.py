"""Map our lineage to ISO's, for all dialects.

Some properties are generators, so that they are never computed for a dialect that omits them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from dvc_iso_lineage.iso.encode import UNKNOWN, CodeListValue, Literal, Node, Reference
from dvc_iso_lineage.model import vocabularies
from dvc_iso_lineage.model.config import Party
from dvc_iso_lineage.model.content import Entry, Sight
from dvc_iso_lineage.model.finding import Kind, subject_of
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step
from dvc_iso_lineage.text import facts, identifiers, statement, wording
from dvc_iso_lineage.text.facts import Fact
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.wording import visible

_TYPES = {bool: "Boolean", int: "Integer", float: "Real", str: "CharacterString", list: "Sequence"}
# What a step or a source may say outside its description, whatever the project.
FIXED_WORDS = (
    *_TYPES.values(),
    *("Record", "in", "DVC stage", "OpenLineage", "dataset", "CRS84"),
    *vocabularies.REGISTERS.values(),
    *(say("tools.title"), say("parameter.file", file="")),
)


def tree(lineage: Lineage, places: Iterable[dict[str, Any]] = (), **given: Any) -> Node:
    """Map a lineage. `places` has further properties for each source, and `given` for the whole."""
    parts = _Parts(lineage)
    ours = ((id, source) for id, source in parts.sources if not source.repository)
    return Node(
        "Lineage",
        {
            **given,
            "statement": given.get("statement") or statement.text(lineage),
            "processStep": (parts.step(step) for step in lineage.steps if not step.repository),
            "source": (
                parts.source(id, source, place)
                for (id, source), place in zip(ours, chain(places, repeat({})), strict=False)
            ),
        },
    )


class _Parts:
    """Maps steps and sources. One from another repository stands where it is first needed."""

    def __init__(self, lineage: Lineage) -> None:
        self.sources = identifiers.sources(lineage)
        self._uses = defaultdict(list)
        for id, source in self.sources:
            for step in source.used_by:
                self._uses[step].append((id, source))
        self._remarks = defaultdict(list)
        for finding in lineage.findings:
            self._remarks[subject_of(finding)].append(facts.finding(finding))
        for disclosure in lineage.disclosures:
            self._remarks[subject_of(disclosure)].append(facts.disclosure(disclosure))
        self._processor = party(lineage.processor, "processor") if lineage.processor else None
        self._waiting_sources = {id for id, source in self.sources if source.repository}
        self._waiting_steps = {s.id: (n, s) for n, s in enumerate(lineage.steps) if s.repository}

    def step(self, step: Step) -> Node:
        processor = self._processor
        if there := step.repository:
            processor = party(there.processor, "processor") if there.processor else None
        sources = [self._used(id, source) for id, source in self._uses[step.id]]
        return _step(step, sources, self._remarks[Kind.STAGE, step.id], processor)

    def _used(self, id: str, source: Source) -> Node | Reference:
        if id not in self._waiting_sources:
            return Reference(id)
        self._waiting_sources.remove(id)
        return self.source(id, source, {})

    def source(self, id: str, source: Source, place: dict[str, Any]) -> Node:
        remarks = self._remarks[Kind.FILE, source.path]
        if source.crossings:
            paths = dict.fromkeys(crossing.output.path for crossing in source.crossings)
            remarks = remarks + [remark for p in paths for remark in self._remarks[Kind.FILE, p]]
            place = place | {"sourceStep": self._trail(source)}
        return _source(id, source, remarks, place)

    def _trail(self, source: Source) -> list[Node | Reference]:
        """List the steps that led to an import. Refer to its makers if they stand elsewhere."""
        makers = list(dict.fromkeys(link.producer for link in source.links))
        placed = [Reference(identifiers.step(id)) for id in makers if id not in self._waiting_steps]
        steps = []
        while makers:
            if waiting := self._waiting_steps.pop(makers.pop(), None):
                steps.append(waiting)
                makers += [link.producer for link in waiting[1].links]
        return [*placed, *(self.step(step) for _, step in sorted(steps))]


def party(who: Party, role: str) -> Node:
    name = visible(who.organisation) or UNKNOWN
    properties = {"organisation": name, "email": visible(who.email or "")}
    return Node("Responsibility", properties | {"role": CodeListValue("CI_RoleCode", role)})


def identifier(code: str, kind: str) -> Node:
    return Node("Identifier", {"code": visible(code), "codeSpace": kind, "undated": UNKNOWN})


def _lines(*groups: Iterable[str | Fact]) -> str:
    return "\n".join([visible(str(line)) for group in groups for line in group])


def _hashes(entries: Iterable[Entry]) -> list[Node]:
    return [
        identifier(entry.hash.value, entry.hash.kind.value)
        for entry in entries
        if entry.hash and entry.hash.value
    ]


def _citation(title: str, identified_by: list[Node], **more: Any) -> Node:
    properties = {"title": visible(title), "undated": UNKNOWN, "identifier": identified_by}
    return Node("Citation", properties | more)


def _step(
    step: Step, sources: list[Node | Reference], remarks: list[str], processor: Node | None
) -> Node:
    id = identifiers.step(step.id)
    # ISO's dateTime is when the step occurred, which only a measured run shows.
    time = step.measured and wording.moment(step.measured.time)
    properties = {
        "description": _lines([facts.headline(step)], facts.of_step(step), remarks),
        "rationale": step.desc and wording.line(step.desc),
        "dateTime": time and Node("Instant", {"time": time}, f"{id}-time"),
        "processor": processor,
        "source": sources,
        "intermediate": _intermediates(step),
        "processingInformation": _processing(step),
        "output": (_product(out, identifiers.output(step.id, out.path)) for out in _outputs(step)),
    }
    return Node("ProcessStep", properties, id)


def _outputs(step: Step) -> Iterator[Entry]:
    yield from (out for out in step.outputs if not out.undeclared)
    yield from (out for out in step.written if out.undeclared == Sight.SEEN)


def _intermediates(step: Step) -> Iterator[Node | Reference]:
    """Yield the inputs that other steps made. Refer to an output only if the hashes match."""
    described = set()
    for link in step.links:
        if link.status == LinkStatus.CONFIRMED:
            yield Reference(identifiers.output(link.producer, link.output.path))
        elif link.input.path not in described:
            described.add(link.input.path)
            yield _product(link.input, None)


def _product(entry: Entry, id: str | None) -> Node:
    citation = _citation(entry.path, _hashes([entry]))
    name = visible(entry.path if entry.path.strip() else f'"{entry.path}"')
    return Node("Product", {"description": name, "sourceCitation": citation}, id)


def _processing(step: Step) -> Iterator[Node]:
    toolchain = (run := step.measured) and visible(str(facts.tools(run)))
    title = ", ".join(entry.path for entry in step.software) or (toolchain and say("tools.title"))
    software = title and _citation(title, _hashes(step.software), otherCitationDetails=toolchain)
    properties = {
        "identifier": identifier(
            step.id, "OpenLineage" if facts.is_reported(step) else "DVC stage"
        ),
        "softwareReference": software,
        "runTimeParameters": _lines(wording.settings(step.params)),
        "parameter": (
            _parameter(file, key, value)
            for file in sorted(step.params)
            for key, value in sorted(step.params[file].items())
        ),
    }
    yield Node("Processing", properties)


def _parameter(file: str, key: str, value: Any) -> Node:
    properties = {
        "name": visible(key) or UNKNOWN,
        "type": _TYPES.get(type(value), "Record"),
        "direction": Literal("mrl:LE_ParameterDirection", "in"),
        "description": visible(say("parameter.file", file=file)),
        # The lock says what was applied, not what the program would accept.
        "optionality": UNKNOWN,
        "repeatability": UNKNOWN,
        "value": Literal(
            "gco:Record", visible(value if isinstance(value, str) else wording.value(value))
        ),
    }
    return Node("Parameter", properties)


def _source(id: str, source: Source, remarks: list[str], place: dict[str, Any]) -> Node:
    title, given = facts.source_title(source), source.config
    revisions = [origin.revision for origin in source.origins if origin.revision]
    citation = _citation(
        title,
        _hashes([source.entry]) + ([identifier(given.doi, "DOI")] if given and given.doi else []),
        alternateTitle=title != source.path and visible(source.path),
        edition=len(source.origins) == len(revisions) == 1 and visible(revisions[0]),
        otherCitationDetails=given
        and given.licence
        and visible(str(Fact("licence", given.licence))),
    )
    # Which outputs are copies of it depends on other steps, and would keep branches from merging.
    own = (fact for fact in facts.of_source(source) if fact.kind != "same_as")
    description = _lines([facts.entry(source.entry)], own, remarks)
    uuid = visible(given.uuid) if given and given.uuid else None
    properties = {"description": description, "sourceCitation": citation}
    return Node("Source", properties | place, id, uuid)

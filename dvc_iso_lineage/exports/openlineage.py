"""Export the lineage as OpenLineage events."""

import hashlib
import json
import os
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.exports.subject import Remark, Remarks, Subject
from dvc_iso_lineage.graph.build import role_of
from dvc_iso_lineage.graph.sidecars import sidecars
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Role
from dvc_iso_lineage.model.content import Entry, Sight, is_absolute, is_url
from dvc_iso_lineage.model.finding import Finding
from dvc_iso_lineage.model.imports import dataset_of
from dvc_iso_lineage.model.lineage import (
    SEPARATOR,
    Lineage,
    Link,
    LinkStatus,
    Repository,
    Source,
    Step,
    joined,
)
from dvc_iso_lineage.model.paths import PathIndex, join
from dvc_iso_lineage.model.receipt import Basis, Parent, Receipt
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text import facts, wording
from dvc_iso_lineage.text.language import say

# --- The time and the namespace that an event must have, where the project gives none that fits.

# Marquez refuses an event unless its namespaces match [a-zA-Z0-9_@+:;=/.-]{1,1024}, and with `;`
# or `=` it files jobs and datasets apart. We also escape `+`, so that different names stay so.
_UNFIT = re.compile(rb"[^a-zA-Z0-9_@:/.-]")
MAX_NAMESPACE = 1024


def namespace_of(name: str) -> str:
    """Write each unfit byte as `+XX`. A name that is too long ends in its hash."""
    raw = name.encode(errors="surrogatepass")
    fit = _UNFIT.sub(lambda match: b"+%02X" % ord(match[0]), raw).decode()
    if len(fit) <= MAX_NAMESPACE:
        return fit
    ending = f"++{hashlib.sha256(raw).hexdigest()}"
    return fit[: MAX_NAMESPACE - len(ending)] + ending


def project_at(url: str, folder: str) -> str | None:
    """Name another project as its own export does. A local path gives no name."""
    public = git.public_url(url)
    return public and addresses.project_name(public, join(folder, ""))


def time_of_export() -> tuple[datetime, str]:
    """Give the time for a description that nothing dates, and the name of its basis."""
    if not (given := os.environ.get("SOURCE_DATE_EPOCH", "").strip()):
        return datetime.now(UTC), "export"
    with suppress(ValueError, OverflowError, OSError):
        # A time in 1970 is a placeholder, which a catalogue would show as a date.
        if given.isdecimal() and (time := datetime.fromtimestamp(int(given), UTC)).year > 1970:
            return time, "SOURCE_DATE_EPOCH"
    raise LineageError(
        f"SOURCE_DATE_EPOCH is `{given[:40]}`, but must be a time in the years 1971 to 9999, in "
        "whole seconds since 1970, as `date +%s` prints it. Correct it or unset it."
    )


# --- The facets of an event, and the schemas that the event and each facet name.

Json = dict[str, Any]

PRODUCER = "urn:dvc-iso-lineage"
# The key of a custom facet is `prefix_name`, says the specification.
PREFIX = "dvcIsoLineage"

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPEC = "https://openlineage.io/spec"
_CORE = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs"
_VERSIONS = {
    "DatasetVersionDatasetFacet": "1-0-1",
    "DocumentationJobFacet": "1-1-0",
    "ErrorMessageRunFacet": "1-0-1",
    "JobTypeJobFacet": "2-0-4",
    "ParentRunFacet": "1-2-0",
    "SourceCodeJobFacet": "1-0-1",
    "SourceCodeLocationJobFacet": "1-1-0",
}


def envelope(kind: str, time: datetime) -> Json:
    moment = time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
    return {"eventTime": moment, "producer": PRODUCER, "schemaURL": f"{_CORE}/{kind}"}


def facet(kind: str, **fields: object) -> Json:
    """Make a standard facet, or one of ours if `kind` is a base type. None is left out."""
    version = _VERSIONS.get(kind)
    schema = f"{_SPEC}/facets/{version}/{kind}.json#/$defs" if version else _CORE
    known = {key: value for key, value in fields.items() if value is not None}
    return {"_producer": PRODUCER, "_schemaURL": f"{schema}/{kind}", **known}


def _evidence(entry: Entry, kind: str) -> Json:
    sight = entry.undeclared
    return {f"{PREFIX}_undeclared": facet(kind, evidence=sight.value)} if sight else {}


def parent(run: Parent) -> Json:
    """Give the fields of the `parent` facet, which OPENLINEAGE_CONTEXT has too."""
    fields = {
        "run": {"runId": _run_id(run.id)},
        "job": {"namespace": run.namespace, "name": run.job},
    }
    return fields | ({"root": parent(run.root)} if run.root else {})


def _run_id(id: str) -> str:
    """It must be a UUID, and a `mask.patterns` entry may have masked part of it."""
    return id if _UUID.fullmatch(id) else str(uuid.uuid5(uuid.NAMESPACE_URL, id))


def _undeclared(receipt: Receipt) -> Json:
    """List all that a run used undeclared, with what is only inferred and so is no dataset."""

    def listed(entries: Iterable[Entry]) -> list[Json]:
        return [{"path": e.path, "hash": e.digest, "evidence": e.undeclared} for e in entries]

    if not (receipt.coverage or receipt.read or receipt.written):
        return {}
    used: Json = {"read": listed(receipt.read), "written": listed(receipt.written)}
    return {"undeclared": used | ({"gaps": [*receipt.coverage.gaps]} if receipt.coverage else {})}


def run_facets(receipt: Receipt, has_ended: bool) -> Json:
    ours: Json = {"codeVersion": receipt.code_version, "container": receipt.container}
    ours |= {"user": receipt.user, "host": receipt.host}
    # Not as `parent`, which is the run that started this one. Marquez would rename the job.
    ours["retryOf"] = receipt.retry_of and _run_id(receipt.retry_of)
    facets = {"parent": facet("ParentRunFacet", **parent(receipt.parent))} if receipt.parent else {}
    if has_ended:
        ours |= {"exitStatus": receipt.exit_status, "tools": dict(sorted(receipt.tools.items()))}
        ours |= {"metrics": [*wording.settings(receipt.metrics)], **_undeclared(receipt)}
    if has_ended and receipt.failed:
        message = say("run.failed", status=str(receipt.exit_status))
        facets["errorMessage"] = facet(
            "ErrorMessageRunFacet", message=message, programmingLanguage="shell"
        )
    return {f"{PREFIX}_receipt": facet("RunFacet", **ours), **facets}


def remark_fields(remark: Remark) -> Json:
    about = {"code": str(remark.code), "subject": remark.subject}
    if isinstance(remark, Finding):
        disclosed = bool(remark.disclosure)
        return about | {
            "severity": remark.severity.value,
            "message": remark.message,
            "disclosed": disclosed,
        }
    return about | {"reason": remark.reason, "time": wording.moment(remark.time)}


# --- Map steps and receipts to jobs, runs and datasets. Only a measured receipt becomes a run,
# because the specification requires a START event.

# The statuses of a command that got SIGINT or SIGTERM, and those that a shell then gives.
_STOPPED = (-2, -15, 130, 143)


def render(subject: Subject) -> str:
    # ASCII, as some readers of JSON Lines also split at Unicode's line separators.
    return "".join(f"{json.dumps(event, separators=(',', ':'))}\n" for event in events(subject))


def events(subject: Subject) -> list[Json]:
    """Return the run events in time order, then a job event for each step with no measured run."""
    builder, lineage = _Builder(subject), _of_dvc(subject.lineage)
    runs = (receipt for receipt in subject.receipts if _is_run(receipt) and receipt.stage)
    timed = sorted(
        (event for run in runs for event in builder.run(run)), key=lambda event: event["eventTime"]
    )
    return [*timed, *(builder.job(step) for step in lineage.steps if not _is_run(step.receipt))]


def _of_dvc(lineage: Lineage) -> Lineage:
    """Leave out the steps that came from events. Their own systems have sent those."""
    steps = (step for step in joined(lineage).steps if not facts.is_reported(step))
    return structs.replace(lineage, steps=(*steps,))


def _is_run(receipt: Receipt | None) -> bool:
    return bool(receipt and receipt.basis == Basis.MEASURED and receipt.started)


def _content(receipt: Receipt) -> object:
    return receipt.signature, receipt.deps, receipt.outs, receipt.read, receipt.failed


def _seen(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.undeclared == Sight.SEEN]


class _Builder:
    # A catalogue shows a job's latest facets, so a run that has no findings to give, such as a
    # failed rerun, must not use the name of the facet that has them.
    _OWN_FACET = f"{PREFIX}_former"

    def __init__(self, subject: Subject) -> None:
        lineage = _of_dvc(subject.lineage)
        self._subject, self._remarks, self._last = subject, Remarks(lineage), lineage.steps[-1:]
        name = subject.namespace
        self._namespace = name if subject.is_named else namespace_of(name)
        self._steps = {step.id: step for step in lineage.steps}
        self._upstream = {
            there.label: project_at(subject.address(there.url) or "", there.folder) or there.label
            for there in {step.repository for step in lineage.steps if step.repository}
        }
        self._sources = {source.path: source for source in lineage.sources}
        self._current = {_content(step.receipt): step for step in lineage.steps if step.receipt}
        project = subject.project.whole
        self._definitions = project.snapshot.definitions
        self._params_files = {f for read in project.snapshot.current_params.values() for f in read}

    @cached_property
    def _made(self) -> PathIndex[str]:
        outs = (out for definition in self._definitions.values() for out in definition.outs)
        return PathIndex.of(map(self._subject.project.mask.name, outs))

    @cached_property
    def _exported(self) -> tuple[datetime, str]:
        return time_of_export()

    def _named(self, name: str) -> tuple[str, str]:
        """Give a namespace and a name. Upstream's are its own, so that a catalogue joins them."""
        label, _, own = name.partition(SEPARATOR)
        if own and label in self._upstream:
            return namespace_of(self._upstream[label]), own
        return self._namespace, name

    def job(self, step: Step) -> Json:
        if step.receipt:
            time, basis = step.receipt.time, step.receipt.basis.value
        elif step.locked_in:
            time, basis = step.locked_in.time, "lock committed"
        else:
            time, basis = self._exported
        job = self._job(step, step.receipt, eventTimeBasis=basis)
        ours = job["facets"][f"{PREFIX}_step"]
        ours |= _undeclared(step.receipt) if step.receipt else {}
        inputs, outputs = [*self._inputs(step)], self._outputs(step.outputs, step.written)
        # Marquez answers 500 to the facets of an input or an output that belongs to no run.
        for key, datasets in (("inputFacets", inputs), ("outputFacets", outputs)):
            ours[key] = {f"{d['namespace']}/{d['name']}": d.pop(key) for d in datasets if key in d}
        return envelope("JobEvent", time) | {"job": job, "inputs": inputs, "outputs": outputs}

    def run(self, receipt: Receipt) -> Iterator[Json]:
        assert receipt.started
        if step := self._current.get(_content(receipt)):
            job, inputs = self._job(step, receipt), [*self._inputs(step)]
        else:  # The current links and findings do not apply to it.
            by_role = self._by_role(receipt)
            job, inputs = self._own_job(receipt, by_role), self._unlinked(by_role[Role.SOURCE])
        # Marquez takes a job's outputs out of the graph when an event names none.
        outputs = (*receipt.outs, *receipt.unmade)
        common = {"job": job, "inputs": inputs}
        yield envelope("RunEvent", receipt.started) | {
            "eventType": "START",
            "run": {"runId": _run_id(receipt.id), "facets": run_facets(receipt, has_ended=False)},
            **common,
            "outputs": [self._dataset(Entry(out.path)) for out in outputs],
        }
        failure = "ABORT" if receipt.exit_status in _STOPPED else "FAIL"
        yield envelope("RunEvent", receipt.time) | {
            "eventType": failure if receipt.failed else "COMPLETE",
            "run": {"runId": _run_id(receipt.id), "facets": run_facets(receipt, has_ended=True)},
            **common,
            "outputs": self._outputs(outputs, receipt.written),
        }

    def _by_role(self, receipt: Receipt) -> dict[Role, list[Entry]]:
        """Sort what a run read as the graph would."""
        seen, config = _seen(receipt.read), self._subject.project.config
        parts = sidecars((entry.path for entry in seen), (dep.path for dep in receipt.deps))
        by_role = defaultdict(list)
        for dep in (*receipt.deps, *(entry for entry in seen if entry.path not in parts)):
            role = role_of(dep.path, config, self._params_files)
            by_role[Role.SOURCE if self._made.overlapping(dep.path) else role].append(dep)
        return by_role

    def _unlinked(self, inputs: list[Entry]) -> list[Json]:
        return [*map(self._input, inputs), *self._originals(inputs)]

    def _input(self, entry: Entry, links: Iterable[Link] = ()) -> Json:
        producers = [{"producer": link.producer, "status": link.status.value} for link in links]
        facets = _evidence(entry, "InputDatasetFacet")
        if producers:
            facets[f"{PREFIX}_links"] = facet("InputDatasetFacet", links=producers)
        return self._dataset(entry) | ({"inputFacets": facets} if facets else {})

    def _outputs(self, declared: Iterable[Entry], written: Iterable[Entry]) -> list[Json]:
        marked = (
            (out, _evidence(out, "OutputDatasetFacet")) for out in (*declared, *_seen(written))
        )
        by_path = {o.path: self._dataset(o) | ({"outputFacets": f} if f else {}) for o, f in marked}
        return [*by_path.values()]

    def _job(self, step: Step, receipt: Receipt | None, **more: str) -> Json:
        on_inputs = (r for entry in step.inputs for r in self._remarks.on_file(entry.path))
        remarks = [*self._remarks.on_step(step), *on_inputs]
        # Remarks that belong to no step go on the last step, so that they are not lost.
        remarks += self._remarks.elsewhere if step in self._last else ()
        is_all_in_run = _is_run(receipt) and not step.reproduced
        ours = facet(
            "JobFacet",
            parameters=[*wording.settings(step.params)],
            software=[*map(facts.entry, step.software)],
            settings=[*map(facts.entry, step.settings)],
            notes=[] if is_all_in_run else [*map(str, facts.of_runs(step))],
            findings=[remark_fields(remark) for remark in remarks if isinstance(remark, Finding)],
            disclosures=[
                remark_fields(remark) for remark in remarks if not isinstance(remark, Finding)
            ],
            **more,
        )
        facets = self._code(step.commands, step.pipeline, receipt, step.repository)
        facets[f"{PREFIX}_step"] = ours
        if step.desc:
            facets["documentation"] = facet("DocumentationJobFacet", description=step.desc)
        namespace, name = self._named(step.id)
        return {"namespace": namespace, "name": name, "facets": facets}

    def _own_job(self, receipt: Receipt, by_role: dict[Role, list[Entry]]) -> Json:
        """Describe a job by one receipt alone."""
        facets = self._code(receipt.commands, layout.parts_of(receipt.stage)[0], receipt)
        facets[self._OWN_FACET] = facet(
            "JobFacet",
            parameters=[*wording.settings(receipt.params)],
            software=[*map(facts.entry, by_role[Role.SOFTWARE])],
            settings=[*map(facts.entry, by_role[Role.SETTINGS])],
        )
        if (defined := self._definitions.get(receipt.stage)) and defined.desc:
            desc = self._subject.project.mask.text(defined.desc)
            facets["documentation"] = facet("DocumentationJobFacet", description=desc)
        return {"namespace": self._namespace, "name": receipt.stage, "facets": facets}

    def _code(
        self,
        commands: tuple[str, ...],
        pipeline: str | None,
        receipt: Receipt | None,
        there: Repository | None = None,
    ) -> Json:
        facets = {
            "jobType": facet(
                "JobTypeJobFacet", processingType="BATCH", integration="DVC", jobType="STAGE"
            ),
            "sourceCode": facet(
                "SourceCodeJobFacet", language="shell", sourceCode="\n".join(commands)
            ),
        }
        # Without a remote, the commit's SWHID (a URI for a commit) still identifies the code.
        # Version 1 of SWHID takes only the 40 digits of SHA-1.
        commit = (receipt and receipt.commit) or ""
        swhid = f"swh:1:rev:{commit}" if re.fullmatch("[0-9a-f]{40}", commit) else None
        address, prefix = self._subject.repository, self._subject.prefix
        if there:
            address = there.url if is_url(there.url) else None
            prefix = join(there.folder, "")
        if url := address or swhid:
            facets["sourceCodeLocation"] = facet(
                "SourceCodeLocationJobFacet",
                type="git",
                url=quote(url, safe="/:%[]*"),
                repoUrl=address,
                path=pipeline and prefix + pipeline,
                version=receipt and receipt.code_version,
            )
        return facets

    def _inputs(self, step: Step) -> Iterator[Json]:
        links: dict[Entry, list[Link]] = defaultdict(list)
        for link in step.links:
            links[link.input].append(link)
        datasets = {e.path: self._input(e, links.get(e, ())) for e in (*links, *step.inputs)}
        # Also list each linked output as an input. A catalogue joins datasets by name, so it would
        # miss a link between a directory and a file in it.
        for link in step.links:
            is_new = link.output.path not in datasets and link.producer in self._steps
            if is_new and link.status != LinkStatus.BROKEN:
                datasets[link.output.path] = self._input(Entry(link.output.path), [link])
        yield from (datasets[path] for path in sorted(datasets))
        yield from self._originals(step.inputs)

    def _originals(self, inputs: Iterable[Entry]) -> Iterator[Json]:
        """Name the datasets that inputs are copies of, so that a catalogue joins them to us."""
        for source in filter(None, (self._sources.get(entry.path) for entry in inputs)):
            copy = {f"{PREFIX}_copy": facet("InputDatasetFacet", readAs=source.path)}
            if given := source.config and source.config.dataset:
                yield structs.asdict(given) | {"facets": {}, "inputFacets": copy}
            elif (url := dataset_of(source)) and not is_url(source.path):
                yield self._dataset(Entry(url)) | {"inputFacets": copy}

    def _dataset(self, entry: Entry) -> Json:
        namespace, name = self._named(entry.path)
        if is_url(name):
            scheme, _, rest = name.partition("://")
            host, _, name = rest.partition("/")
            namespace = namespace_of(f"{scheme}://{host.rpartition('@')[2]}")
        elif is_absolute(name):
            namespace = "file"
        version = facet("DatasetVersionDatasetFacet", datasetVersion=entry.digest)
        facets = {"version": version} if entry.hash else {}
        return {"namespace": namespace, "name": name or "/", "facets": facets}


# --- Build the events of runs as they happen, when the lock cannot describe them yet.


class AsTheyRun(_Builder):
    _OWN_FACET = f"{PREFIX}_live"

    def __init__(self, project: Project, namespace: str | None) -> None:
        no_steps = project.mask(Lineage((), (), title=project.config.title))
        super().__init__(Subject(project, None, namespace, no_steps))

    def _unlinked(self, inputs: list[Entry]) -> list[Json]:
        """Name the same datasets as `_inputs` will, from dvc.yaml and the config."""
        project, paths = self._subject.project, {entry.path for entry in inputs}
        for entry in (entry for entry in inputs if not self._made.overlapping(entry.path)):
            self._sources[entry.path] = project.mask(
                Source(entry, (), project.config.source(entry.path))
            )
        around = {out for path in paths for out in self._made.overlapping(path)} - paths
        return super()._unlinked([*inputs, *map(Entry, sorted(around))])

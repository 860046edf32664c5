"""Find the runs that led to a dataset, in the OpenLineage events of other systems.

Only names, times and versions are kept, so SQL and error texts get no further than the reader.
"""

import json
import math
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from msgspec import Meta, Struct, structs

from dvc_iso_lineage.catalogue.endpoint import Endpoint
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.model.content import Entry, Hash, HashKind, encodable, is_url
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.imports import EVENTS, End, Part, dataset_name
from dvc_iso_lineage.model.lineage import Lineage, Link, LinkStatus, Source, Step
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import digest
from dvc_iso_lineage.text.language import say
from dvc_iso_lineage.text.verdicts import new_finding
from dvc_iso_lineage.text.wording import moment

# --- Read events from files, or page by page from Marquez.

PAGE = 500
_Text = Annotated[str, Meta(max_length=4096)]


class _Named(Struct):
    namespace: _Text
    name: _Text

    def __str__(self) -> str:
        return str(encodable(dataset_name(self.namespace, self.name)))


class _Facet(Struct, rename="camel"):
    """The fields that we take from any facet. Marquez writes null for what an event lacked."""

    dataset_version: _Text | None = None
    identifiers: list[_Named] | None = None
    lifecycle_state_change: str | None = None


class _Facets(Struct, rename="camel"):
    version: _Facet | None = None
    symlinks: _Facet | None = None
    lifecycle_state_change: _Facet | None = None


class _Dataset(_Named):
    facets: _Facets | None = None


class _RunId(Struct, rename="camel"):
    run_id: _Text


class _Event(Struct, rename="camel"):
    event_time: datetime
    run: _RunId
    job: _Named
    event_type: str | None = None
    inputs: list[_Dataset] | None = None
    outputs: list[_Dataset] | None = None

    def __post_init__(self) -> None:
        if not 1970 < self.event_time.year < 9999:
            raise ValueError("Its time is out of range")
        self.event_time = self.event_time.replace(tzinfo=self.event_time.tzinfo or UTC)


def _events_in(data: Any, place: str, warn: Callable[[str], None]) -> Iterator[_Event]:
    """Take one event, a list of them, or an answer of Marquez. One with no run tells of none."""
    listed = data.get("events", data) if isinstance(data, dict) else data
    for event in listed if isinstance(listed, list) else [listed]:
        try:
            if not isinstance(event, dict) or event.get("run") or "eventTime" not in event:
                yield msgspec.convert(event, _Event)
        except msgspec.ValidationError as error:
            cause = re.sub(r"\[\d+\]", "[]", str(error))
            warn(f"{place}: events that are not valid were left out. {cause}.")


def _in_file(path: Path) -> Iterator[Any]:
    """Yield each line's JSON, or the whole file's if its first line is no JSON by itself."""
    limit, is_first = trees.MAX_FILE_SIZE, True
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, limit), b""), 1):
            try:
                if is_first and line.strip() and not _is_json(line):
                    line += file.read(limit - len(line))
                yield from [json.loads(line)] if line.strip() else ()
            except (ValueError, RecursionError) as error:
                cause = f"is not JSON or JSON Lines in UTF-8 ({getattr(error, 'msg', 'not text')})"
                if len(line) >= limit:
                    cause = f"has more than {limit >> 20} MiB in one piece"
                remedy = "Give a whole, uncompressed file with one event on each line."
                at = number + line.rstrip().count(b"\n", 0, getattr(error, "pos", 0))
                raise InputError(str(path), cause, remedy, at) from None
            is_first = is_first and not line.strip()


def _is_json(text: bytes) -> bool:
    with suppress(ValueError):
        return bool([json.loads(text)])
    return False


def _from_marquez(url: str, timeout: float, warn: Callable[[str], None]) -> Iterator[_Event]:
    """Page by time. Marquez has no order for events of one time, so an offset would skip some."""
    server = Endpoint("marquez", url, timeout, "application/json")
    address = f"{re.split('[?#]|/api/v1', url)[0].rstrip('/')}/api/v1/events/lineage"
    after, limit = datetime.fromtimestamp(0, UTC), PAGE
    while True:
        query = {"after": after.isoformat(), "before": "9999-01-01T00:00:00Z", "limit": limit}
        status, answer = server.send(f"{address}?sortDirection=asc&{urlencode(query)}", None)
        try:
            page = [*json.loads(answer)["events"]]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise LineageError(
                f"{server.name} gave no list of events (HTTP {status}). "
                "Give the address of Marquez's API, as in OPENLINEAGE_URL."
            ) from None
        events = [*_events_in(page, server.name, warn)]
        yield from events
        if len(page) < limit:
            return
        # The pages overlap, as PostgreSQL rounds times. An event that comes twice does no harm.
        last = events[-1].event_time - timedelta(milliseconds=1) if events else after
        after, limit = (last, PAGE) if last > after else (after, 2 * limit)


def _read(place: str, timeout: float, warn: Callable[[str], None]) -> Iterator[_Event]:
    if is_url(place):
        yield from _from_marquez(place, timeout, warn)
        return
    path = Path(place)
    try:
        for file in sorted(path.glob("[!.]*.*json*")) if path.is_dir() else [path]:
            for data in _in_file(file):
                yield from _events_in(data, place, warn)
    except OSError as error:
        remedy = "Name a file of events, a folder of such files, or Marquez's address."
        raise InputError(error.filename or place, str(error.strerror), remedy) from None


# --- Merge the events by run, in a database on disk, so that their number costs no memory.


class _State(IntEnum):
    """The highest counts, as Spark may report COMPLETE after FAIL."""

    UNENDED = 0
    COMPLETE = 1
    FAILED = 2


_STATES = {"COMPLETE": _State.COMPLETE, "FAIL": _State.FAILED, "ABORT": _State.FAILED}
_MERGE = """
CREATE TABLE runs AS SELECT
  coalesce(max(CASE WHEN state THEN time END), max(time)) ended, min(time) started, id,
  max(job) job, max(state) state, max(is_start) has_start FROM events GROUP BY id;
CREATE TABLE writes AS SELECT runs.*, max(name) name, max(version) version, alias
  FROM uses JOIN runs USING (id) WHERE is_output GROUP BY id, alias;
CREATE INDEX by_time ON writes (alias, state, ended, started, id);
CREATE INDEX by_version ON writes (alias, state, version, ended) WHERE version IS NOT NULL;
CREATE INDEX by_run ON uses (id);
"""


class _Write(NamedTuple):
    """A run, with a dataset that it claims as an output."""

    ended: float
    started: float
    id: str
    job: str = ""
    state: int = _State.UNENDED
    has_start: bool = False
    name: str = ""
    version: str | None = None
    alias: str = ""


def _uses(event: _Event, id: str) -> Iterator[tuple[str, bool, str, str, str | None]]:
    for is_output, datasets in ((False, event.inputs), (True, event.outputs)):
        for dataset in datasets or ():
            facets = dataset.facets or _Facets()
            version, symlinks, change = (facet or _Facet() for facet in structs.astuple(facets))
            # Until a run completes, the version of its output may be the one that it replaces.
            is_final = not is_output or event.event_type == "COMPLETE"
            told = encodable(version.dataset_version) if is_final else None
            if not (is_output and change.lifecycle_state_change == "DROP"):
                name = str(dataset)
                for alias in (name, *map(str, symlinks.identifiers or ())):
                    yield id, is_output, name, alias, told or None


@contextmanager
def merged(
    places: Iterable[str], timeout: float, warn: Callable[[str], None]
) -> Iterator[sqlite3.Connection]:
    """Read all events from files, folders and Marquez servers, for `Trail` to search."""
    try:
        with closing(sqlite3.connect("")) as runs:  # With no name, it is a temporary file.
            runs.execute("CREATE TABLE events (id, job, time, state, is_start)")
            runs.execute("CREATE TABLE uses (id, is_output, name, alias, version)")
            for event in (event for place in places for event in _read(place, timeout, warn)):
                id, kind = encodable(event.run.run_id.lower()), event.event_type or ""
                facts = event.event_time.timestamp(), int(_STATES.get(kind, 0)), kind == "START"
                runs.execute("INSERT INTO events VALUES (?,?,?,?,?)", (id, str(event.job), *facts))
                runs.executemany("INSERT INTO uses VALUES (?,?,?,?,?)", _uses(event, id))
            runs.executescript(_MERGE)
            yield runs
    except sqlite3.OperationalError as error:
        raise LineageError(
            f"The events cannot be sorted on disk: {error}. Set TMPDIR to a folder with more room."
        ) from None


# --- Walk back from a dataset, and describe the runs as an import's repository would be.

MAX_RUNS = 1000
# A shorter version is a counter or a date, and says nothing of the content.
_HASH = re.compile(r"[0-9a-f]{32,}(\.dir)?")


class _Reading(NamedTuple):
    """An input of a run, with the runs that made it and those that may have changed it since."""

    name: str
    version: str | None
    makers: list[_Write]
    doubts: list[tuple[str, _Write]]


class Trail:
    """The runs that led to one source. `notes` has what the user should know. Nothing is masked."""

    def __init__(
        self, runs: sqlite3.Connection, dataset: str, version: str | None, read: datetime | None
    ) -> None:
        self._runs, time = runs, read.timestamp() if read else math.inf
        self._first = self._reading(dataset, [dataset], version, _Write(time, time, "~"))
        self.notes = [*self._notes(time)]
        # Breadth first, so that the limit cuts off the farthest runs.
        self._reached = {run.id: run for run in self._first.makers}
        self._inputs: dict[str, list[_Reading]] = {}
        for run in (waiting := [*self._reached.values()]):
            self._inputs[run.id] = []
            for name, version, aliases in self._datasets(run, is_output=False):
                reading = self._reading(name, json.loads(aliases), version, run)
                new = {maker.id: maker for maker in reading.makers if maker.id not in self._reached}
                if new and len(self._reached) + len(new) > MAX_RUNS:
                    reading, new = reading._replace(makers=[], doubts=[("limit", run)]), {}
                self._reached |= new
                waiting += new.values()
                self._inputs[run.id].append(reading)

    def _datasets(self, run: _Write, is_output: bool) -> list[tuple[str, str | None, str]]:
        query = """SELECT name, max(version), json_group_array(DISTINCT alias) FROM uses
            WHERE id = ? AND is_output = ? GROUP BY name ORDER BY name"""
        return self._runs.execute(query, (run.id, is_output)).fetchall()

    def _writes(
        self, aliases: list[str], state: _State, where: str, *values: object, most: int = 1
    ) -> list[_Write]:
        """Give the latest claims on a dataset, the last one first."""
        query = f"""SELECT * FROM writes WHERE alias = ? AND state = ? AND {where}
            ORDER BY ended DESC, started DESC, id DESC LIMIT {most}"""
        rows = (row for a in aliases for row in self._runs.execute(query, (a, state, *values)))
        return sorted({row[2]: _Write(*row) for row in sorted(rows)}.values(), reverse=True)[:most]

    def _reading(self, name: str, aliases: list[str], version: str | None, run: _Write) -> _Reading:
        writes = partial(self._writes, aliases)

        def completed(where: str, *values: object, most: int = 1) -> list[_Write]:
            # The second test puts runs of one instant in an order, so that no cycle can form.
            before = f"{where} AND ended <= ? AND (ended, started, id) < (?, ?, ?)"
            return writes(_State.COMPLETE, before, *values, run.started, *run[:3], most=most)

        if not (makers := completed("version = ?", version)) and (makers := completed("TRUE")):
            # Spark fills a table in a run that ends within the one that creates it.
            makers = completed("ended > ?", makers[0].started, most=MAX_RUNS) or makers
        since = makers[0].started if makers else 0
        doubts = [
            (state.name.lower(), other)
            for state in (_State.FAILED, _State.UNENDED)
            for other in writes(state, "ended >= ? AND started < ?", since, run.started)
            if not (makers and _status(version, makers[0]) == LinkStatus.CONFIRMED)
        ]
        return _Reading(name, version, makers, doubts)

    def _notes(self, time: float) -> Iterator[str]:
        name, version, makers, doubts = self._first
        later = self._writes([name], _State.COMPLETE, "ended > ?", time)
        if not makers:
            yield say("follow.unmade" if doubts or later else "follow.unclaimed", dataset=name)
            yield from (_doubt(name, case, run, "").message for case, run in doubts)
        for run in (run for run in makers[:1] if _status(version, run) == LinkStatus.DECLARED):
            yield from [say("follow.undated", dataset=name)] if time == math.inf else ()
            if _HASH.fullmatch(run.version or ""):
                yield say("follow.differs", dataset=name, version=run.version, **_about(run))
        for run in (run for run in later if _status(version, run) == LinkStatus.DECLARED):
            yield say("follow.later", dataset=name, read=moment(_time(time)), **_about(run))

    def part(self, mask: Callable[[str], str]) -> Part:
        """`mask` is for the text that a masker leaves alone: versions, and the names of steps."""

        def entry(name: str, version: str | None) -> Entry:
            return Entry(name, Hash(HashKind.DATASET_VERSION, mask(version)) if version else None)

        steps: dict[str, Step] = {}
        sources: dict[Entry, list[str]] = {}
        findings: list[Finding] = []
        for run in sorted(self._reached.values()):
            readings = {entry(r.name, r.version): r for r in self._inputs[run.id]}
            made = [(input, r, maker) for input, r in readings.items() for maker in r.makers]
            links = [
                Link(steps[by.id].id, entry(by.name, by.version), input, _status(r.version, by))
                for input, r, by in made
            ]
            # Parts that were read from different events share a step only if they agree on it.
            id = f"{mask(run.job)}#{digest([run.id, [link.producer for link in links]])[:8]}"
            steps[run.id] = Step(
                id=id,
                level=1 + max((steps[maker.id].level for *_, maker in made), default=0),
                pipeline="",
                wdir=".",
                commands=(),
                desc=None,
                params={},
                inputs=(*readings,),
                software=(),
                outputs=(*(entry(*row[:2]) for row in self._datasets(run, is_output=True)),),
                links=(*links,),
                receipt=_receipt(run, id),
            )
            for input, reading in readings.items():
                findings += [_doubt(reading.name, *doubt, id) for doubt in reading.doubts]
                if not reading.makers:
                    sources.setdefault(input, []).append(id)
        name, version, makers, doubts = self._first
        for last in makers[:1]:
            findings += [_doubt(last.name, *doubt, steps[last.id].id) for doubt in doubts]
        ends = (
            End(entry(run.name, run.version), _status(version, run), producer=steps[run.id].id)
            for run in makers
        )
        used = (Source(input, (*users,)) for input, users in sources.items())
        lineage = Lineage((*steps.values(),), (*used,), (*findings,))
        return Part(url=EVENTS, commit="", entry=Entry(name), ends=(*ends,), lineage=lineage)


def _status(version: str | None, maker: _Write) -> LinkStatus:
    is_same = version == maker.version and _HASH.fullmatch(version or "")
    return LinkStatus.CONFIRMED if is_same else LinkStatus.DECLARED


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _about(run: _Write) -> dict[str, Any]:
    return {"run": run.id, "job": run.job, "time": moment(_time(run.ended))}


def _doubt(name: str, case: str, run: _Write, step: str) -> Finding:
    values: dict[str, Any] = _about(run) | {"dataset": name, "most": MAX_RUNS}
    finding = new_finding(Code.UNSURE_ORIGIN, step, case, step=step, **values)
    return structs.replace(finding, advice=finding.remedy)


def _receipt(run: _Write, step: str) -> Receipt:
    started = _time(run.started) if run.has_start else None
    return Receipt(
        id=run.id,
        basis=Basis.REPORTED,
        stage=step,
        signature="",
        time=_time(run.ended),
        started=started,
    )

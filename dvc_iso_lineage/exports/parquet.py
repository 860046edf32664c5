"""Export the lineage as Parquet tables. The columns and their types do not depend on the data."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import structs

from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.model.config import SourceConfig
from dvc_iso_lineage.model.content import Entry, Values, encodable, strict_json
from dvc_iso_lineage.model.lineage import Lineage, Step, joined
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.reports import as_json
from dvc_iso_lineage.text import facts, identifiers, wording

Row = dict[str, Any]

_TEXT, _NUMBER, _FLAG, _TIME = pa.string(), pa.int64(), pa.bool_(), pa.timestamp("us", "UTC")
_TEXTS = pa.list_(_TEXT)


def _texts(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), _TEXT)


# `value` is JSON, as one column cannot hold values of every type.
_VALUES = pa.list_(pa.struct(_texts("file key value")))
_FILES = pa.list_(pa.struct(_texts("path hash hash_kind")))
_UNDECLARED = pa.list_(pa.struct(_texts("path hash hash_kind undeclared")))

SCHEMAS = {
    "steps": pa.schema(
        _texts("id step pipeline wdir description")
        | {"level": _NUMBER, "commands": _TEXTS, "params": _VALUES, "frozen": _FLAG}
        | _texts("receipt reproduced locked_in")
        | {"locked_at": _TIME}
    ),
    "datasets": pa.schema(
        _texts("id step role path hash hash_kind")
        | {"size": _NUMBER, "nfiles": _NUMBER}
        | _texts("source title licence doi uuid url")
        | {"tracked_by": _TEXTS, "origins": _TEXTS, "undeclared": _TEXT}
    ),
    "links": pa.schema(_texts("producer consumer status output output_hash input input_hash")),
    "receipts": pa.schema(
        _texts("id basis stage signature")
        | {"time": _TIME, "started": _TIME, "exit_status": _NUMBER}
        | {"commit": _TEXT, "uncommitted": _FLAG, "tools": pa.map_(_TEXT, _TEXT)}
        | _texts("container user host")
        | {"commands": _TEXTS, "params": _VALUES, "metrics": _VALUES}
        | {"deps": _FILES, "outs": _FILES, "replaced": _FILES}
        | {"read": _UNDECLARED, "written": _UNDECLARED, "programs": _TEXTS}
        | {"packages": pa.map_(_TEXT, _TEXT), "gaps": _TEXTS}
    ),
    "findings": pa.schema(
        _texts("code severity subject step message remedy")
        | {"paths": _TEXTS, "disclosed": _FLAG, "reason": _TEXT}
    ),
    "disclosures": pa.schema(_texts("code subject reason bound_to found") | {"time": _TIME}),
}


def render(subject: Subject) -> dict[str, bytes]:
    lineage = subject.lineage
    rows = {
        "steps": map(_step, lineage.steps),
        "datasets": _datasets(lineage),
        "links": _links(joined(lineage)),
        "receipts": map(_receipt, subject.receipts),
        "findings": _findings(lineage),
        "disclosures": map(structs.asdict, lineage.disclosures),
    }
    return {f"{name}.parquet": _encode(rows[name], schema) for name, schema in SCHEMAS.items()}


def _encode(rows: Iterable[Row], schema: pa.Schema) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(encodable([*rows]), schema), sink)
    return bytes(sink.getvalue())


def _values(values: Values) -> list[Row]:
    return [
        {"file": file, "key": key, "value": wording.value(strict_json(value))}
        for file in sorted(values)
        for key, value in sorted(values[file].items())
    ]


def _step(step: Step) -> Row:
    return structs.asdict(step) | {
        "id": identifiers.step(step.id),
        "step": step.id,
        "description": step.desc,
        "params": _values(step.params),
        "receipt": step.receipt and step.receipt.id,
        "reproduced": step.reproduced and step.reproduced.id,
        "locked_in": step.locked_in and step.locked_in.id,
        "locked_at": step.locked_in and step.locked_in.time,
    }


def _datasets(lineage: Lineage) -> Iterator[Row]:
    """Yield a row for each file of each step."""
    sources = {
        (source.path, source.entry.digest): structs.asdict(source.config or SourceConfig())
        | {"source": id, "tracked_by": source.tracked_by}
        | {"origins": [*map(facts.origin, source.origins)]}
        for id, source in identifiers.sources(lineage)
    }

    def row(step: Step, role: str, entry: Entry) -> Row:
        source = sources.get((entry.path, entry.digest), {}) if role == "input" else {}
        use = {"id": identifiers.version(entry, step.id), "step": step.id, "role": role}
        return source | use | as_json.entry(entry) | {"nfiles": entry.nfiles}

    for step in lineage.steps:
        yield from (row(step, "input", entry) for entry in step.inputs)
        yield from (row(step, "software", entry) for entry in step.software)
        yield from (row(step, "settings", setting) for setting in step.settings)
        yield from (row(step, "output", output) for output in step.outputs)


def _links(lineage: Lineage) -> Iterator[Row]:
    for step in lineage.steps:
        for link in step.links:
            yield {
                "producer": link.producer,
                "consumer": step.id,
                "status": link.status,
                "output": link.output.path,
                "output_hash": link.output.digest,
                "input": link.input.path,
                "input_hash": link.input.digest,
            }


def _receipt(receipt: Receipt) -> Row:
    row = structs.asdict(receipt)
    row |= {key: _values(row[key]) for key in ("params", "metrics")}
    row |= {
        key: [*map(as_json.entry, row[key])]
        for key in ("deps", "outs", "replaced", "read", "written")
    }
    row |= {key: sorted(row[key].items()) for key in ("tools", "packages")}
    return row | {"gaps": receipt.coverage and receipt.coverage.gaps}


def _findings(lineage: Lineage) -> Iterator[Row]:
    for finding in lineage.findings:
        reason = finding.disclosure and finding.disclosure.reason
        yield as_json.finding(finding) | {"disclosed": bool(finding.disclosure), "reason": reason}

"""The tables."""

from datetime import datetime

import pyarrow as pa
import pytest
from exports.reading import REASON, tables

from dvc_iso_lineage.errors import LineageError


def columns(table, *names):
    return [tuple(row.values()) for row in table.select(names).to_pylist()]


def test_empty_tables_keep_their_types(storied, ran, tmp_path):
    full, bare = tables(storied, tmp_path / "full"), tables(ran, tmp_path / "bare", "clean")
    assert [*full] == ["steps", "datasets", "links", "receipts", "findings", "disclosures"]
    assert all(map(len, full.values()))
    assert [name for name in bare if not len(bare[name])] == [
        "links",
        "receipts",
        "findings",
        "disclosures",
    ]
    assert [each.schema for each in bare.values()] == [each.schema for each in full.values()]
    assert bare["receipts"].schema.field("time").type == pa.timestamp("us", "UTC")
    assert columns(bare["steps"], "step", "receipt", "reproduced") == [("clean", None, None)]


def test_the_tables_join(storied, tmp_path):
    found = tables(storied, tmp_path)
    steps, receipts = found["steps"], found["receipts"]
    joined = steps.select(["step", "receipt"]).join(
        receipts.select(["id", "basis"]), "receipt", "id"
    )
    assert dict(columns(joined, "step", "basis")) == {
        "clean": "observed",
        "scale": "measured",
        "report": "observed",
    }
    assert steps["params"].to_pylist()[1] == [
        {"file": "params.yaml", "key": "factor", "value": "3"}
    ]
    assert columns(found["links"], "producer", "consumer", "status") == [
        ("clean", "scale", "confirmed"),
        ("scale", "report", "broken"),
    ]
    ids = {row[:2]: row[2] for row in columns(found["datasets"], "step", "path", "id")}
    assert ids["clean", "clean.txt"] == ids["scale", "clean.txt"]
    assert ids["scale", "scaled.txt"] != ids["report", "scaled.txt"]
    assert ("stale-input", True, REASON) in columns(
        found["findings"], "code", "disclosed", "reason"
    )
    assert all(found["findings"]["remedy"].to_pylist())


def test_receipts_include_failed_and_superseded_runs(storied, tmp_path):
    assert columns(tables(storied, tmp_path)["receipts"], "id", "time", "exit_status") == [
        (each["id"], datetime.fromisoformat(each["time"]), each.get("exit_status"))
        for each in storied.kept()
    ]


def test_a_table_never_replaces_a_file_of_the_pipeline(ran):
    ran.write({"data/links.parquet": "roads"}).dvc("add", "data/links.parquet")
    with pytest.raises(LineageError, match="belongs to the pipeline"):
        tables(ran, ran / "data")
    assert ran.read("data/links.parquet") == "roads"
    assert not (ran / "data/steps.parquet").exists()

"""`follow --events`. tests/marquez/read_back.py has the same against a real server."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import pytest
from projects import FRESH_RECORD, ROOT

from dvc_iso_lineage import api, exports
from dvc_iso_lineage.catalogue import events
from dvc_iso_lineage.errors import LineageError

SAMPLES = ROOT.parent / "shared/events"
CONFIG = "sources: {raw.txt: {dataset: {namespace: db, name: plots}}}\n"
MD5 = "a" * 32
SECRET = "Zq7xK2pLm9"


def at(minute):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)


def dataset(name):
    """`name@version` has a version."""
    if isinstance(name, dict):
        return name
    name, _, version = name.partition("@")
    facets = {"version": {"datasetVersion": version}} if version else {}
    return {"namespace": "db", "name": name, "facets": facets}


def run(job, start, end, inputs=(), outputs=("plots",), state="COMPLETE"):
    """Give a run's events. As with Airflow and dbt, neither has all that is known."""
    id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{job} {start}"))
    common = {"run": {"runId": id}, "job": {"namespace": "etl", "name": job}, "producer": "urn:a"}
    reading, writing = ({"inputs": [*map(dataset, inputs)]}, {"outputs": [*map(dataset, outputs)]})
    first = common | {"eventType": "START", "eventTime": at(start).isoformat()} | reading
    last = common | {"eventType": state, "eventTime": at(end).isoformat()} | writing
    return [first, last]


def lines(*runs):
    return "".join(f"{json.dumps(event)}\n" for told in runs for event in told)


CHAIN = (run("load", 0, 1, ["sheets"], ["staged"]), run("tidy", 2, 3, ["staged"]))


@pytest.fixture
def trail(tmp_path):
    """Follow db/plots as it was read at minute 100, and give the part and the notes."""

    def follow(*runs, version=None, read=100, content=None, name="db/plots"):
        (tmp_path / "events").write_bytes(content or lines(*runs).encode())
        notes = []
        with events.merged([str(tmp_path / "events")], 1, notes.append) as merged:
            walked = events.Trail(merged, name, version, read and at(read))
            return walked.part(str), " ".join([*notes, *walked.notes])

    return follow


def jobs(part):
    return [step.id.removeprefix("etl/").partition("#")[0] for step in part.steps]


def test_each_reader_gets_the_last_run_that_completed_before_it(trail):
    others = (
        run("old-load", -9, -8, [], ["staged"]),
        run("late-load", 1, 2.5, [], ["staged"]),
        run("old-tidy", -5, -4),
        run("late-tidy", 99, 101),
        run("unrelated", 4, 5, ["plots"], ["maps"]),
    )
    part, notes = trail(*others, *(reversed(told) for told in CHAIN), *CHAIN)
    assert jobs(part) == ["load", "tidy"]
    assert [source.path for source in part.lineage.sources] == ["db/sheets"]
    assert [link.status for link in (*part.ends, *part.steps[1].links)] == ["declared"] * 2
    assert (part.steps[1].receipt.started, part.steps[1].receipt.time) == (at(2), at(3))
    assert "etl/late-tidy wrote db/plots at 2020-01-01T01:41:00Z, after it was read" in notes
    assert part == trail(*CHAIN)[0]
    assert trail(*CHAIN)[1] == ""


def test_an_unknown_time_of_reading_is_told(trail):
    part, notes = trail(*CHAIN, run("late", 200, 201), read=None)
    assert jobs(part) == ["late"]
    assert "not known when db/plots was read" in notes


@pytest.mark.parametrize(
    ("runs", "note"),
    [
        ([run("a", 0, 1, [], ["other"])], "no run in the events has db/plots"),
        ([run("a", 0, 1, state="FAIL")], "and failed at"),
        ([run("a", 0, 1, state="ABORT")], "and failed at"),
        ([run("a", 0, 1, state="FAIL"), run("a", 0, 2)], "and failed at"),
        ([run("a", 0, 1, state="RUNNING")], "has reported no end"),
        ([run("a", 101, 102)], "after it was read"),
    ],
)
def test_only_a_run_that_completed_in_time_made_it(trail, runs, note):
    part, notes = trail(*runs)
    assert (part.ends, part.steps) == ((), [])
    assert note in notes


def test_a_run_that_may_have_changed_it_since_is_a_finding(trail):
    harmless = (run("before", -3, -2, state="FAIL"), run("after", 101, 102, state="FAIL"))
    assert trail(*CHAIN, *harmless)[0].lineage.findings == ()
    doubtful = (run("x", 4, 5, state="FAIL"), run("y", 1, 1.5, [], ["staged"], "RUNNING"))
    findings = trail(*CHAIN, *doubtful)[0].lineage.findings
    assert [(f.subject[:8], f.case) for f in findings] == [
        ("etl/tidy", "unended"),
        ("etl/tidy", "failed"),
    ]


def test_only_a_matching_hash_confirms_a_link(trail):
    runs = (
        run("load", 0, 1, [], ["staged@7"]),
        run("tidy", 2, 3, ["staged@7"], [f"plots@{MD5}"]),
        run("again", 4, 5, [], [f"plots@{'b' * 32}"]),
    )
    part, notes = trail(*runs, version=MD5)
    assert (jobs(part), notes) == (["load", "tidy"], "")
    assert [k.status for k in (*part.ends, *part.steps[1].links)] == ["confirmed", "declared"]
    part, notes = trail(*runs, version="c" * 32)
    assert (jobs(part), part.ends[0].status) == (["again"], "declared")
    assert "another hash" in notes


def test_tables_as_spark_tells_of_them(trail):
    alias = {"symlinks": {"identifiers": [{"namespace": "db", "name": "plots"}]}}
    table = {"namespace": "hdfs://host", "name": "/tables/plots", "facets": alias}
    dropped = table | {"facets": alias | {"lifecycleStateChange": {"lifecycleStateChange": "DROP"}}}
    runs = (run("create", 0, 3, [], [table]), run("fill", 1, 2, ["a"], [table]))
    for name in ("db/plots", "hdfs://host/tables/plots"):
        part, _ = trail(*runs, run("drop", 4, 5, [], [dropped]), name=name)
        assert (jobs(part), len(part.ends)) == (["fill", "create"], 2)


def test_a_job_that_reads_its_own_output_ends_at_the_limit(trail, monkeypatch):
    monkeypatch.setattr(events, "MAX_RUNS", 5)
    part, _ = trail(*(run("add", n, n + 1, ["plots"]) for n in range(9)))
    assert [step.receipt.time for step in part.steps] == [*map(at, range(5, 10))]
    assert [(f.case, f.step) for f in part.lineage.findings] == [("limit", part.steps[0].id)]


def test_runs_of_one_instant_form_no_cycle(trail):
    part, _ = trail(run("a", 0, 0, ["plots"], ["b"]), run("b", 0, 0, ["b", "plots"]))
    assert all(link.producer != step.id for step in part.steps for link in step.links)
    assert part.steps[0].links == ()


EVERY = [event for told in CHAIN for event in told]
FORMS = {
    "windows": b"\xef\xbb\xbf" + lines(*CHAIN).replace("\n", "\r\n\r\n").encode(),
    "list": json.dumps(EVERY, indent=2).encode(),
    "saved page": json.dumps({"events": EVERY, "totalCount": 4}).encode(),
    "no zone": lines(*CHAIN).replace("+00:00", "").encode(),
    "NaN": lines(*CHAIN).replace('"urn:a"', "NaN").encode(),
    "job event": lines(*CHAIN, [{"eventTime": "2020", "job": {}}]).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(trail, form):
    assert trail(content=FORMS[form]) == trail(*CHAIN)


@pytest.mark.parametrize("content", [lines(*CHAIN)[:-9].encode(), b"\x1f\x8b\x08", b"[" * 10**5])
def test_a_file_that_is_no_json_is_refused(trail, content):
    with pytest.raises(LineageError, match=r"events(:\d)?: is not JSON"):
        trail(content=content)


@pytest.mark.parametrize("fault", [{"eventTime": "0001-01-01T00:00:00+05:00"}, {"job": 3}])
def test_an_event_that_is_not_valid_is_told_of(trail, fault):
    part, notes = trail(*CHAIN, [event | fault for event in run("bad", 5, 6)])
    assert jobs(part) == ["load", "tidy"]
    assert "events that are not valid were left out" in notes


class Pages(BaseHTTPRequestHandler):
    """As Marquez, it orders events by time alone, and counts more than it gives."""

    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.events.reverse()
        ordered = sorted(self.server.events, key=lambda event: event["eventTime"])
        later = [event for event in ordered if event["eventTime"] >= query["after"]]
        self.send_response(200)
        self.end_headers()
        page = {"events": later[: int(query["limit"])], "totalCount": 10**6}
        self.wfile.write(json.dumps(page).encode() if later else b"<html>")

    def log_message(self, *_):
        pass


def test_no_event_is_lost_between_pages(monkeypatch):
    monkeypatch.setattr(events, "PAGE", 3)
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Pages) as server:
        server.events = [e for n in range(20) for e in run(f"job-{n}", n // 7, 3 + n // 2)]
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        with events.merged([url], 30, pytest.fail) as merged:
            whole = "SELECT count(*) FROM runs WHERE has_start AND state = 1"
            assert merged.execute(whole).fetchone() == (20,)
        server.events = []
        with (
            pytest.raises(LineageError, match="gave no list of events"),
            events.merged([url], 30, print),
        ):
            pass
        server.shutdown()


@pytest.fixture
def copied(wired):
    return wired.write({"metadata/lineage.yaml": CONFIG, "../events.jsonl": lines(*CHAIN)})


def follow(project, *paths):
    return api.follow(paths, events="../events.jsonl", folder=project.root)


def stored(project):
    return {path.name: path.read_text() for path in (project / "metadata/imports").iterdir()}


def test_every_form_goes_on_upstream_in_a_clone(copied):
    record = FRESH_RECORD.replace(
        "keep_fresh", "period: {start: 2020, end: 2021}, licence: CC0, keep_fresh"
    )
    copied.write({"metadata/lineage.yaml": f"    {CONFIG}{record}"})
    copied.write({"../events.jsonl": lines(*CHAIN, run("fix", 4, 5, state="FAIL"))})
    said = copied.tool("follow", "--events", "../events.jsonl").stdout
    assert said == "raw.txt: 2 runs in OpenLineage events, link declared, not confirmed.\n"
    copied.dvc("repro")
    copied.git("commit", "-qam", "Without the new file")
    assert ("uncommitted-receipt", "metadata/imports") in copied.findings()
    copied.commit()
    clone = copied.clone()
    assert clone.findings() == set()
    trace = clone.tool("trace", "report.json").stdout
    assert "source openlineage::db/sheets" in trace
    assert "of etl/fix was to write db/plots before it was read, and failed" in trace
    assert "is not versioned; the link upstream from raw.txt is only declared" in trace
    assert "may be incomplete (unsure-origin at openlineage::etl/tidy#" in trace
    xml = clone.read("metadata/lineage.xml")
    assert "2 earlier steps that other systems reported" in xml
    assert "Finding unsure-origin" in xml
    assert "Every link" not in xml
    clone.tool("validate", "--against-lock", "metadata/lineage.xml", "metadata/record.xml")
    assert (
        "2 are confirmed by matching hashes and 2 are only declared" in clone.graph()["statement"]
    )
    for form, row in exports.FORMATS.items():
        if not row.is_folder and form != "openlineage":
            assert "etl/load" in api.export(form, folder=clone.root), form
    prov = json.loads(api.export("prov-json", folder=clone.root))
    assert "etl-" not in json.dumps(prov["wasAssociatedWith"])
    sent = [*map(json.loads, api.export("openlineage", folder=clone.root).splitlines())]
    assert {event["job"]["name"] for event in sent} == {"clean", "scale", "report"}
    assert [(d["namespace"], d["name"]) for d in sent[0]["inputs"]][1:] == [("db", "plots")]


def test_what_is_private_in_events_is_not_stored(copied):
    private = [dataset(f"x?password={SECRET}{n}") for n in range(2)]
    told = run(f"mail ann.lee@example.org --token {SECRET}", 0, 1, private, ["plots", *private])
    for event in told:
        event["job"] = event["job"] | {"facets": {"sql": {"query": "SELECT salary"}}}
        event["run"] = event["run"] | {"facets": {"errorMessage": {"message": "salary is 3"}}}
    told[1]["outputs"][0]["facets"] = {"version": {"datasetVersion": f"token={SECRET}"}}
    follow(copied.write({"../events.jsonl": lines(told)}))
    said = f"{stored(copied)}{copied.read('metadata/lineage.xml')}"
    assert "etl/mail" in said
    assert [word for word in (SECRET, "salary", "ann.lee", "events.jsonl") if word in said] == []
    assert len(api.load(folder=copied.root).steps[0].inputs) == 2


def test_fewer_events_lose_nothing(copied):
    follow(copied)
    before = stored(copied)
    assert follow(copied.write({"../events.jsonl": lines(CHAIN[1])})).changed_files == ()
    assert "no run" in follow(copied.write({"../events.jsonl": ""})).failures[0]
    assert api.follow(folder=copied.root).changed_files == ()
    assert stored(copied) == before


def test_it_lapses_when_the_source_changes(copied):
    follow(copied)
    copied.write({"raw.txt": "7\n"}).dvc("repro")
    assert "etl/tidy" not in copied.read("metadata/lineage.xml")
    [lapsed] = (f for f in copied.verdict()["findings"] if f["code"] == "lapsed-import")
    assert "follow --events" in lapsed["remedy"]
    follow(copied, "raw.txt")
    assert len(stored(copied)) == 1
    assert "etl/tidy" in copied.read("metadata/lineage.xml")


def test_a_rerun_on_the_same_bytes_keeps_the_first_time_of_reading(copied):
    between = (datetime.now(UTC) - at(0)) / timedelta(minutes=1)
    copied.write({"../events.jsonl": lines(*CHAIN, run("newer", between, between))})
    copied.dvc("repro", "--force")
    assert "etl/newer wrote db/plots" in copied.tool("follow", "--events=../events.jsonl").stderr
    assert "etl/newer" not in copied.read("metadata/lineage.xml")


def test_a_url_needs_no_config(ran):
    with pytest.raises(LineageError, match=r"sources\.PATH\.dataset"):
        follow(ran)
    for file in ("dvc.yaml", "dvc.lock"):
        ran.edit(
            file,
            "[raw.txt]" if "yaml" in file else "path: raw.txt",
            "[s3://b/k/]" if "yaml" in file else "path: s3://b/k/",
        )
    done = follow(ran.write({"../events.jsonl": lines(*CHAIN)}))
    assert (done.imports, done.failures) == ((), ())
    told = run("put", 0, 1, [], [{"namespace": "s3://b", "name": "/k"}])
    assert follow(ran.write({"../events.jsonl": lines(told)})).imports[0].steps == 1


@pytest.mark.shared
@pytest.mark.parametrize(
    ("sample", "name", "steps", "sources"),
    [
        ("airflow-bigquery-gcs", "gs://mock-bucket/result.csv", 3, 2),
        ("dbt-build", "duckdb://plots.duckdb/plots.main.carbon", 2, 1),
        ("dbt-build-structured", "duckdb://plots.duckdb/plots.main.carbon", 3, 1),
        ("dbt-run-failed", "duckdb://plots.duckdb/plots.main.totals", 0, 0),
        ("spark-bigquery-to-file", "file:///tmp/outputs/1729097570970", 1, 1),
        ("spark-hive", "hive://cluster.example.org:9083/default.t2", 3, 0),
        ("marquez-seed", "food_delivery/public.menus", 1, 0),
    ],
)
def test_real_events(trail, sample, name, steps, sources):
    part, _ = trail(content=(SAMPLES / f"{sample}.jsonl").read_bytes(), name=name, read=None)
    assert (len(part.steps), len(part.lineage.sources)) == (steps, sources)

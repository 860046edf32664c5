"""`--send` and live events, through the real client to a server on loopback."""

import json
import os
import socket
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unittest import mock

import pytest
from exports.reading import events

from dvc_iso_lineage.catalogue.openlineage import Outbox
from dvc_iso_lineage.commands.export import send_events
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.receipt import Parent
from dvc_iso_lineage.plugin.live import parent_in

KEY = "key-8d2f61c09a"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answers.pop(0) if self.server.answers else self.server.then
        if status == 201:
            self.server.taken.append((self.path, self.headers["Authorization"], json.loads(body)))
        self.answer(status)

    def do_GET(self):
        self.answer(200)

    def answer(self, status):
        self.send_response(status, f"about {KEY}")
        self.send_header("Location", "/login")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.answers, server.then = [], [], 201
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def config(tmp_path):
    """Hide the configuration of whoever runs the tests, and give the file that replaces it."""
    file = tmp_path / "openlineage.yml"
    file.write_text("filters: []")
    kept = {key: value for key, value in os.environ.items() if not key.startswith("OPENLINEAGE")}
    own = {"OPENLINEAGE_CONFIG": str(file), "no_proxy": "127.0.0.1"}
    with mock.patch.dict(os.environ, kept | own, clear=True):
        yield file


def http(server, **more):
    auth = {"type": "api_key", "apiKey": KEY}
    return {"type": "http", "url": server.url, "auth": auth, "retry": {"total": 0}} | more


def command(project, config, status, **env):
    arguments = ("export", "--format", "openlineage", "--send")
    done = project.tool(
        *arguments, status=status, OPENLINEAGE_CONFIG=str(config), no_proxy="127.0.0.1", **env
    )
    assert not done.stdout
    assert KEY not in done.stderr
    return done.stderr


def test_the_server_gets_what_is_printed(storied, server, config):
    said = command(storied, config, 0, OPENLINEAGE_URL=server.url, OPENLINEAGE_API_KEY=KEY)
    assert said == "Sent 8 events.\n"
    assert {each[:2] for each in server.taken} == {("/api/v1/lineage", f"Bearer {KEY}")}
    got = [event for _, _, event in server.taken]
    for event in got:  # What the client adds.
        event.get("run", {}).get("facets", {}).pop("tags", None)
    assert got == events(storied)


@pytest.mark.parametrize(
    ("status", "cause"),
    [(401, "HTTP 401"), (422, "HTTP 422"), (503, "kept answering"), (302, "redirects")],
)
def test_a_refusal_stops_it_and_says_how_far_it_got(storied, server, config, status, cause):
    config.write_text(json.dumps({"transport": http(server)}))
    server.answers, server.then = [201, 201], status
    with pytest.raises(LineageError, match=f"after 2 of 8 events: .*{cause}") as raised:
        send_events(folder=storied.root)
    assert KEY not in str(raised.value)


def test_a_server_that_is_down(storied, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    server.shutdown()
    server.server_close()
    assert "after 0 of 8 events: the server cannot be reached" in command(storied, config, 2)


@pytest.mark.parametrize("kind", ["async_http", "composite"])
def test_a_failure_that_the_client_only_logs_is_a_failure(storied, server, config, kind):
    both = [http(server), {"type": "console"}]
    transport = {"transports": both} if kind == "composite" else http(server)
    config.write_text(json.dumps({"transport": transport | {"type": kind}}))
    server.then = 401
    with pytest.raises(LineageError, match="not every event may have arrived"):
        send_events(folder=storied.root)


def test_filtered_events_are_not_counted(storied, server, config):
    filters = [{"type": "exact", "match": "scale"}]
    config.write_text(json.dumps({"transport": http(server), "filters": filters}))
    assert send_events(folder=storied.root) == len(server.taken) == 2


def test_no_destination_is_no_delivery(storied, server):
    with pytest.raises(LineageError, match="Nothing was sent"):
        send_events(folder=storied.root)
    os.environ.update(OPENLINEAGE_URL=server.url, OPENLINEAGE_DISABLED="true")
    with pytest.raises(LineageError, match="Nothing was sent"):
        send_events(folder=storied.root)


def test_a_broken_configuration_is_not_quoted(storied, config):
    broken = {"OPENLINEAGE__TRANSPORT__TYPE": "http", "OPENLINEAGE__TRANSPORT__AUTH": "{" + KEY}
    assert "cannot use its configuration" in command(storied, config, 2, **broken)


def test_the_outbox_keeps_the_order_and_stops_at_the_first_failure(storied, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    told = events(storied)
    for answers, arrived in (([], 8), ([201, 201, 401], 2)):
        server.taken, server.answers, outbox = [], answers, Outbox(patience=60)
        outbox.put(told[0], is_awaited=True)
        assert len(server.taken) == 1
        for event in told[1:]:
            outbox.put(event)
        assert outbox.close() == (arrived == 8)
        assert [e["eventTime"] for *_, e in server.taken] == [
            e["eventTime"] for e in told[:arrived]
        ]


def test_the_outbox_gives_up_on_a_silent_server(storied, config):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        config.write_text(
            json.dumps(
                {"transport": {"type": "http", "url": url, "timeout": 600, "retry": {"total": 0}}}
            )
        )
        outbox = Outbox(patience=0.2)
        for event in events(storied) * 1000:  # Were the patience for each, this would take hours.
            outbox.put(event, is_awaited=True)
        assert not outbox.close()


TASK, DAG = str(uuid.uuid4()), str(uuid.uuid4())
CONTEXT = {"run": {"runId": TASK}, "job": {"namespace": "a/b", "name": "daily.dvc"}}
LIVE = {"metadata/lineage.yaml": "send_events: true\n"}


def repro(project, config, *arguments, status=0, **env):
    env |= {"OPENLINEAGE_CONFIG": str(config), "no_proxy": "127.0.0.1"}
    return project.run("dvc", "repro", *arguments, status=status, **env).stderr


def arrived(server):
    return [event for *_, event in server.taken]


@pytest.mark.parametrize(
    ("env", "parent"),
    [
        (
            {"CONTEXT": json.dumps({"parent": CONTEXT}), "PARENT_ID": f"x/y/{DAG}"},
            ("a/b", "daily.dvc", TASK),
        ),
        ({"CONTEXT": "[", "PARENT_ID": f"a/b/c/{TASK}"}, ("a/b", "c", TASK)),
        ({"CONTEXT": '{"parent": 3}', "PARENT_ID": "a/b/{{ run_id }}"}, None),
        ({"ROOT_PARENT_ID": f"a/b/{DAG}"}, None),
    ],
)
def test_the_parent_is_read_from_either_variable(env, parent):
    named = {f"OPENLINEAGE_{key}": value for key, value in env.items()}
    assert parent_in(named) == (parent and Parent(*parent))


def test_live_events_tell_what_the_export_will(wired, server, config):
    script = """\
        import os
        open("seen.txt", "w").write(open("extra.txt").read())
        open("../context", "w").write(os.environ["OPENLINEAGE_CONTEXT"])
        open("out.txt", "w").write("done")
        """
    dataset = "sources: {raw.txt: {dataset: {namespace: db, name: plots}}}"
    wired.write({"metadata/lineage.yaml": f"send_events: true\n{dataset}", "use.py": script})
    wired.write({"extra.txt": "1\n", "openlineage.yml": json.dumps({"transport": http(server)})})
    wired.add_stage(
        "use: {cmd: python use.py Zq7xK2pLm9, deps: [use.py, raw.txt], outs: [out.txt]}"
    )
    env = {"OPENLINEAGE_PARENT_ID": f"af/daily.dvc/{TASK}", "MY_TOKEN": "Zq7xK2pLm9"}
    env["OPENLINEAGE_ROOT_PARENT_ID"] = f"af/daily/{DAG}"
    assert "OpenLineage" not in repro(wired, wired / "openlineage.yml", **env)
    start, end = arrived(server)
    assert "Zq7xK2pLm9" not in json.dumps([start, end])
    exported = events(wired)[-2:]
    for live, later in zip((start, end), exported, strict=True):
        live["run"]["facets"].pop("tags", None)
        same = ("eventType", "eventTime", "run", "outputs")
        assert [live[key] for key in same] == [later[key] for key in same]
    assert len(end["inputs"]) == sum(d in end["inputs"] for d in exported[1]["inputs"]) == 3
    marks = {
        d["name"]: d.get(key, {}).get("dvcIsoLineage_undeclared", {}).get("evidence")
        for key, side in (("inputFacets", "inputs"), ("outputFacets", "outputs"))
        for d in end[side]
    }
    declared = dict.fromkeys(["raw.txt", "plots", "out.txt"])
    assert marks == declared | {"extra.txt": "seen", "seen.txt": "seen"}
    assert end["run"]["facets"]["dvcIsoLineage_receipt"]["undeclared"]["gaps"] == []
    assert end["run"]["facets"]["parent"]["run"] == {"runId": TASK}
    assert json.loads(wired.read("../context"))["parent"] == {
        "run": {"runId": start["run"]["runId"]},
        "job": {"namespace": "dvc", "name": "use"},
        "root": {"run": {"runId": DAG}, "job": {"namespace": "af", "name": "daily"}},
    }


def test_an_inferred_file_is_no_dataset(wired):
    wired.write({"extra.txt": "1\n"})
    wired.add_stage("use: {cmd: cat extra.txt > out.txt, outs: [out.txt]}").dvc("repro")
    *_, end = events(wired, "use")
    [read] = end["run"]["facets"]["dvcIsoLineage_receipt"]["undeclared"]["read"]
    assert (read["path"], read["evidence"], end["inputs"]) == ("extra.txt", "inferred", [])


def test_each_retry_names_the_run_before_it(wired, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    wired.write(LIVE).add_stage("try: {cmd: eval $DO, outs: [out.txt]}")
    for command, status in (
        ("false", 255),
        ("kill $$", 255),
        ("true", 255),
        *[("touch out.txt", 0)] * 2,
    ):
        repro(wired, config, "-fs", "try", status=status, DO=command)
    starts, ends = arrived(server)[::2], arrived(server)[1::2]
    assert [e["eventType"] for e in ends] == ["FAIL", "ABORT", "FAIL", "COMPLETE", "COMPLETE"]
    ids = [event["run"]["runId"] for event in starts]
    assert ids == [event["run"]["runId"] for event in ends]
    retried = [event["run"]["facets"]["dvcIsoLineage_receipt"].get("retryOf") for event in ends]
    assert retried == [None, *ids[:3], None]
    assert [receipt.get("retry_of") for receipt in wired.kept()[-2:]] == [ids[2], None]


def test_a_server_that_refuses_costs_one_warning_and_no_receipt(wired, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    before, server.then = len(wired.kept()), 401
    said = repro(wired.write(LIVE), config, "--force")
    assert (said.count("--send"), len(said.splitlines()), KEY in said) == (1, 1, False)
    assert len(wired.kept()) == before + 3


def test_without_the_key_nothing_is_sent_or_imported(wired, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    imported = repro(wired, config, "-fs", "clean", PYTHONPROFILEIMPORTTIME="1")
    assert "plugin.recorder" in imported
    assert "openlineage" not in imported
    assert repro(wired.write(LIVE), config, "-fs", "clean", OPENLINEAGE_DISABLED="true") == ""
    assert server.taken == []


def test_a_temporary_experiment_keeps_the_namespace_of_its_project(wired, server, config):
    config.write_text(json.dumps({"transport": http(server)}))
    wired.write(LIVE).git("remote", "add", "origin", "https://git.example.org/sums")
    wired.commit()
    env = {"OPENLINEAGE_CONFIG": str(config), "no_proxy": "127.0.0.1"}
    wired.run("dvc", "exp", "run", "--temp", "-S", "factor=5", **env)
    assert {event["job"]["namespace"] for event in arrived(server)} == {"git.example.org/sums"}
    assert arrived(server)[-1]["eventType"] == "COMPLETE"

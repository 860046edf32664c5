"""`--send`, through the real client to a server on loopback."""

import json
import os
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unittest import mock

import pytest
from exports.reading import events

from dvc_iso_lineage.catalogue.openlineage import Outbox
from dvc_iso_lineage.commands.export import send_events
from dvc_iso_lineage.errors import LineageError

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
        outbox.put(told[0], wait=True)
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
            outbox.put(event, wait=True)
        assert not outbox.close()

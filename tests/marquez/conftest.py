"""A real Marquez on a PostgreSQL of its own. Both listen on loopback only."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest
import requests
from projects import ROOT

HOST = "127.0.0.1"
# PostgreSQL refuses to run as root.
AS_OWNER = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}


class Marquez:
    def __init__(self, port):
        self.url = f"http://{HOST}:{port}"
        self.env = {"OPENLINEAGE_URL": self.url, "no_proxy": HOST}
        self._session = requests.Session()
        self._session.trust_env = False

    def get(self, *path, **query):
        address = "/".join([self.url, "api/v1", *(quote(part, safe="") for part in path)])
        answer = self._session.get(address, params=query, timeout=60)
        answer.raise_for_status()
        return answer.json()

    def post(self, event):
        self._session.post(f"{self.url}/api/v1/lineage", json=event, timeout=60).raise_for_status()


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in held]


@contextmanager
def serving(command, log, ready, stop, **options):
    """Run a server until the block ends. It has started when its log has the words `ready`."""
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, cwd=log.parent, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 600
            while ready not in (said := log.read_text()):
                assert server.poll() is None, said
                assert time.monotonic() < deadline, said
                time.sleep(0.2)
            yield
        finally:
            server.send_signal(stop)


@contextmanager
def postgresql(folder, port):
    """Yield the `db` section of Marquez's config."""
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    password = secrets.token_hex()
    (folder / "password").write_text(password)
    for path in (folder, folder / "password") if AS_OWNER else ():
        shutil.chown(path, AS_OWNER["user"])
    options = "-D data -U marquez --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
    subprocess.run([programs / "initdb", *options.split()], cwd=folder, check=True, **AS_OWNER)
    command = [programs / "postgres", "-D", "data", "-F", "-h", HOST, "-p", str(port), "-k", ""]
    with serving(command, folder / "postgres.log", "ready to accept", signal.SIGINT, **AS_OWNER):
        yield {
            "driverClass": "org.postgresql.Driver",
            "url": f"jdbc:postgresql://{HOST}:{port}/postgres",
            "user": "marquez",
            "password": password,
        }


@pytest.fixture(scope="session")
def marquez():
    # Python would otherwise end at once, and leave both servers running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    database, api, admin = free_ports(3)
    # Not pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as name, postgresql(folder := Path(name), database) as db:
        server = {
            f"{kind}Connectors": [{"type": "http", "bindHost": HOST, "port": port}]
            for kind, port in (("application", api), ("admin", admin))
        }
        (folder / "marquez.yml").write_text(json.dumps({"server": server, "db": db}))
        # Without the optimising compiler, it starts sooner.
        java = ["java", "-XX:TieredStopAtLevel=1", "-cp", ROOT / ".venv-marquez/*"]
        command = [*java, "marquez.MarquezApp", "server", "marquez.yml"]
        with serving(command, folder / "marquez.log", "Server: Started", signal.SIGKILL):
            yield Marquez(api)

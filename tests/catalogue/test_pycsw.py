"""`publish` against a real pycsw, from the environment that `make test` builds for it."""

import hashlib
import subprocess

import pytest
import requests
from lxml import etree
from projects import ROOT
from validation.edits import find, record, save

PYTHON = ROOT / ".venv-pycsw/bin/python"
CONFIG = """\
[server]
home={folder}
url=http://127.0.0.1/
mimetype=application/xml; charset=UTF-8
encoding=UTF-8
language=en-US
maxrecords=10
profiles=apiso
[manager]
transactions=true
allowed_ips=127.0.0.1
[metadata:main]
[repository]
database=sqlite:///{folder}/records.db
table=records
[metadata:inspire]
enabled=false
"""
# pycsw's own server listens on every interface.
SERVE = """\
import os
from wsgiref.simple_server import make_server
from pycsw.core.admin import setup_db
from pycsw.wsgi import application
setup_db(f"sqlite:///{os.getcwd()}/records.db", "records", os.getcwd())
server = make_server("127.0.0.1", 0, application)
print(server.server_port, flush=True)
server.serve_forever()
"""

pytestmark = pytest.mark.skipif(not PYTHON.exists(), reason="pycsw is set up by `make test`")


@pytest.fixture
def pycsw(tmp_path):
    config, log = tmp_path / "pycsw.cfg", tmp_path / "pycsw.log"
    config.write_text(CONFIG.format(folder=tmp_path))
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [PYTHON, "-c", SERVE],
            cwd=tmp_path,
            env={"PYCSW_CONFIG": str(config)},
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            port = server.stdout.readline().strip()
            assert port, log.read_text()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def search(url, text):
    """Count the records that hold a text."""
    query = {
        "service": "CSW",
        "version": "2.0.2",
        "request": "GetRecords",
        "typenames": "gmd:MD_Metadata",
        "elementsetname": "brief",
        "resulttype": "results",
        "constraintlanguage": "CQL_TEXT",
        "constraint": f"csw:AnyText like '%{text}%'",
    }
    answer = etree.fromstring(requests.get(url, query, timeout=60).content)
    return int(answer.find("{*}SearchResults").get("numberOfRecordsMatched"))


def write_record(project, dialect="19139"):
    root = record()
    find(root, "lineage")[:] = [project.xml("--dialect", dialect)]
    if dialect == "19115-2":
        root.tag = "{http://www.isotc211.org/2005/gmi}MI_Metadata"
    save(root, project / "record.xml")
    return hashlib.md5((project / "raw.txt").read_bytes()).hexdigest()


@pytest.mark.parametrize("dialect", ["19139", "19115-2"])
def test_a_record_is_inserted_updated_and_found_by_a_hash(ran, pycsw, dialect):
    first = write_record(ran, dialect)
    assert "Inserted" in ran.tool("publish", "record.xml", "--csw", pycsw).stdout
    assert search(pycsw, first) == 1

    ran.write({"raw.txt": "5\n4\n"}).dvc("repro")
    ran.commit()
    assert "outdated" in ran.tool("publish", "record.xml", "--csw", pycsw, status=1).stdout
    second = write_record(ran, dialect)
    assert "Updated" in ran.tool("publish", "record.xml", "--csw", pycsw).stdout
    assert (search(pycsw, first), search(pycsw, second)) == (0, 1)


def test_a_namespace_that_pycsw_does_not_know_is_a_rejection(ran, pycsw):
    write_record(ran, "19115-2")
    ran.edit("record.xml", "www.isotc211.org/2005/gmi", "standards.iso.org/iso/19115/-2/gmi/1.0")
    said = ran.tool("publish", "record.xml", "--csw", pycsw, status=1).stdout
    assert "Failed: The catalogue refused" in said

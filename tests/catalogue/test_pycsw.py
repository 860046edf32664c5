"""`publish` against a real pycsw, from the environment that `make test` builds for it."""

import hashlib
import subprocess

import pytest
import requests
from lxml import etree
from projects import ROOT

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


def test_the_example_is_inserted_updated_and_found_by_a_hash(forest, pycsw):
    def factors():
        return hashlib.md5((forest / "data/factors.csv").read_bytes()).hexdigest()

    def publish(file, status=0):
        profiles = ["--profile=inspire", "--profile=gemini"]
        return forest.tool("publish", file, "--csw", pycsw, *profiles, status=status).stdout

    first = factors()
    assert "Inserted" in publish("metadata/record.xml")
    assert search(pycsw, first) == 1

    forest.write({"old.xml": (forest / "metadata/record.xml").read_bytes()})
    forest.edit("data/factors.csv", "0.48", "0.47")
    forest.dvc("repro")
    forest.commit()
    assert "[outdated-source]" in publish("old.xml", status=1)
    assert "Updated" in publish("metadata/record.xml")
    assert (search(pycsw, first), search(pycsw, factors())) == (0, 1)


@pytest.mark.parametrize(
    ("dialect", "status", "said"),
    [("19115-2", 0, "Inserted"), ("19115-3", 1, "does not serve this dialect")],
)
def test_other_dialects(forest, pycsw, dialect, status, said):
    forest.tool("record", "--dialect", dialect, "-o", "other.xml")
    assert said in forest.tool("publish", "other.xml", "--csw", pycsw, status=status).stdout


def test_an_identifier_with_a_comma(project, pycsw):
    project.edit("record.xml", "5b0f6c1e", "woods,2024")
    for action in ("Inserted", "Updated"):
        assert action in project.tool("publish", "record.xml", "--csw", pycsw).stdout


def test_the_manuals_bilingual_record_goes_there_and_back(forest, pycsw):
    page = (ROOT / "docs/languages.md").read_text(encoding="utf-8")
    forest.write({"metadata/lineage.yaml": page.split("```yaml\n")[1].split("```")[0]})
    forest.dvc("repro")
    forest.tool("record")
    assert "Inserted" in forest.tool("publish", "metadata/record.xml", "--csw", pycsw).stdout
    query = {"service": "CSW", "version": "2.0.2", "request": "GetRecordById"}
    query |= {"id": "7c1d3f0a-52be-4c8e-9a41-6e0b8d27f5c3", "elementsetname": "full"}
    summary = etree.fromstring(requests.get(pycsw, query, timeout=60).content)
    links = [each.text for each in summary.iter("{*}references")]
    assert links == [f"https://data.example.org/carbon.{suffix}" for suffix in ("gpkg", "csv")]
    assert search(pycsw, "Carbone forestier") == search(pycsw, "9 Schritten") == 1

    query["outputschema"] = "http://www.isotc211.org/2005/gmd"
    forest.write({"back.xml": requests.get(pycsw, query, timeout=60).content})
    forest.tool("validate", "back.xml", "--against-lock")
    forest.tool("record", "--into", "back.xml")
    assert forest.read("back.xml").count("Carbone forestier » résulte") == 1
    assert "Updated" in forest.tool("publish", "back.xml", "--csw", pycsw).stdout


def test_a_correction_supersedes_the_edition_before_it(forest, pycsw):
    def publish(project=forest, status=0):
        return project.tool("publish", "metadata/record.xml", "--csw", pycsw, status=status).stdout

    first, config = "7c1d3f0a-52be-4c8e-9a41-6e0b8d27f5c3", "metadata/lineage.yaml"
    forest.sh("dvc-iso-lineage release 1 -o ../1").commit()
    behind = forest.clone()
    assert f"Inserted {first}" in publish()
    forest.edit("data/factors.csv", "0.48", "0.47")
    forest.sh("dvc repro").commit()
    assert "other results under edition 1" in publish(status=1)
    forest.edit(config, "record:\n", "record:\n  edition: two\n")
    forest.sh("dvc repro; dvc-iso-lineage record")
    assert "other results under edition 1" in publish(status=1)
    forest.git("checkout", ".")
    # The second is never published, so the third must reach past it.
    for edition in "23":
        forest.sh(f"dvc-iso-lineage release {edition} -o ../{edition} --reason Mistyped").commit()
    assert publish().endswith(f"Marked {first} as superseded.\n")
    assert "Marked" not in publish()
    assert "catalogue's record is dated" in publish(behind, status=1)
    behind.edit(config, "record:\n", "record:\n  metadata_date: 2999-01-01\n")
    behind.tool("record")
    assert "marks this record as superseded" in publish(behind, status=1)

    query = {"service": "CSW", "version": "2.0.2", "request": "GetRecordById", "id": first}
    query |= {"elementsetname": "full", "outputschema": "http://www.isotc211.org/2005/gmd"}
    forest.write({"../back.xml": requests.get(pycsw, query, timeout=60).content})
    assert 'codeListValue="superseded"' in forest.read("../back.xml")
    forest.tool("validate", "../back.xml", "--profile=inspire", "--profile=gemini")
    behind.tool("validate", "../back.xml", "--against-lock")

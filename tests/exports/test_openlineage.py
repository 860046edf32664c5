"""The events."""

import json
import re
from datetime import UTC, datetime

import pytest
from exports import synthetic
from exports.reading import REASON, SECRET, events
from jsonschema import Draft202012Validator
from projects import ROOT

from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.files import store

SCHEMA = ROOT.parent / "shared/notes/OpenLineage-2-0-2.schema.json"
FORMATS = Draft202012Validator.FORMAT_CHECKER


@pytest.fixture(autouse=True)
def _no_fixed_time(monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)


def ours(thing):
    return thing["facets"]["dvcIsoLineage_step"]


def versions(datasets):
    return {d["name"]: d["facets"].get("version", {}).get("datasetVersion") for d in datasets}


def moment(event):
    return datetime.fromisoformat(event["eventTime"])


@pytest.mark.shared
def test_events_pass_the_official_schema(storied, hostile):
    validator = Draft202012Validator(json.loads(SCHEMA.read_text()), format_checker=FORMATS)
    found = [*events(storied), *events(hostile)]
    assert [error.message for each in found for error in validator.iter_errors(each)] == []


def test_times_ids_and_addresses_are_well_formed(storied):
    assert {"date-time", "uri", "uuid"} <= FORMATS.checkers.keys()
    for event in events(storied):
        assert FORMATS.conforms(event["eventTime"], "date-time")
        assert event["schemaURL"].endswith("/RunEvent" if "run" in event else "/JobEvent")
        assert "run" not in event or FORMATS.conforms(event["run"]["runId"], "uuid")
        for facet in event["job"]["facets"].values():
            assert FORMATS.conforms(facet["_producer"], "uri")
            assert FORMATS.conforms(facet["_schemaURL"], "uri")


def test_every_measured_run_starts_and_ends_at_its_own_times(storied):
    runs = [each for each in storied.kept() if each["basis"] == "measured"]
    expected = [
        (kind, run["id"], datetime.fromisoformat(run[key]))
        for run, end in zip(runs, ("COMPLETE", "FAIL", "COMPLETE"), strict=True)
        for kind, key in (("START", "started"), (end, "time"))
    ]
    found = [event for event in events(storied) if "run" in event]
    assert [(each["eventType"], each["run"]["runId"], moment(each)) for each in found] == expected
    assert versions(found[0]["outputs"]) == {"scaled.txt": None}
    assert versions(found[3]["outputs"]) == {"scaled.txt": None}
    assert "status" in found[3]["run"]["facets"]["errorMessage"]["message"]


def test_each_run_has_its_own_versions(storied):
    _, first, _, _, _, last, _, report = events(storied)
    assert versions(first["inputs"]).keys() == versions(last["inputs"]).keys() == {"clean.txt"}
    assert versions(report["inputs"]) == versions(first["outputs"]) != versions(last["outputs"])
    assert "inputFacets" not in report["inputs"][0]
    of_input = ours(report["job"])["inputFacets"]["git.example.org/maps/sums/scaled.txt"]
    assert of_input["dvcIsoLineage_links"]["links"] == [{"producer": "scale", "status": "broken"}]
    assert [each["reason"] for each in ours(report["job"])["disclosures"]] == [REASON]


def test_an_observed_step_is_a_job_and_no_run(storied):
    (event,) = events(storied, "clean")
    (receipt,) = (each for each in storied.kept() if each["stage"] == "clean")
    assert not {"run", "eventType"} & event.keys()
    assert moment(event) == datetime.fromisoformat(receipt["time"])
    assert ours(event["job"])["eventTimeBasis"] == "observed"
    location = event["job"]["facets"]["sourceCodeLocation"]
    assert location["url"] == "https://git.example.org/maps/sums.git"
    assert location["version"] == receipt["commit"]


def test_a_step_with_no_receipt_is_dated_by_its_commit_or_the_export(ran):
    ran.git("remote", "add", "origin", "https://git.example.org/sums")
    ran.tool("backfill", "clean")
    for event in events(ran):
        assert "run" not in event
        assert moment(event).timestamp() == int(ran.git("log", "-1", "--format=%ct"))
        assert ours(event["job"])["eventTimeBasis"] == "lock committed"
        assert "version" not in event["job"]["facets"]["sourceCodeLocation"]
    ran.edit("dvc.lock", "sort raw", "sort -s raw")
    before = datetime.now(UTC)
    [event] = events(ran, "clean")
    assert before <= moment(event) <= datetime.now(UTC)
    assert ours(event["job"])["eventTimeBasis"] == "export"


def test_source_date_epoch_dates_only_what_nothing_else_does(ran, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    ran.edit("dvc.lock", "sort raw", "sort -s raw")
    edited, committed, _ = events(ran)
    assert edited["eventTime"] == "2023-11-14T22:13:20.000000Z"
    assert ours(edited["job"])["eventTimeBasis"] == "SOURCE_DATE_EPOCH"
    assert moment(committed).timestamp() == int(ran.git("log", "-1", "--format=%ct"))


@pytest.mark.parametrize("given", ["2024-01-01", "1.7e9", "-5", "0", "1700000000000", "9" * 30])
def test_a_bad_source_date_epoch_is_named(folder, monkeypatch, given):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", given)
    with pytest.raises(LineageError, match=f"SOURCE_DATE_EPOCH is `{given}`"):
        events(synthetic.write(folder, {"a": ["raw"]}))


def test_custom_facets_have_a_prefix_and_a_name(storied):
    things = [
        each
        for event in events(storied)
        for each in (event["job"], event.get("run", {}), *event["inputs"], *event["outputs"])
    ]
    facets = [p for t in things for p in (t.get("facets", {}) | t.get("inputFacets", {})).items()]
    custom = {key for key, facet in facets if "/spec/facets/" not in facet["_schemaURL"]}
    assert custom == {f"dvcIsoLineage_{name}" for name in ("step", "former", "receipt", "links")}


def test_derived_namespaces_fit_marquez_and_stay_apart(folder):
    hosts = ["a b", "a_b", "a+20b", "a=b", "a;b", "å", "ä", "a,b", "x" * 1100, "x" * 1101]
    (event,) = events(synthetic.write(folder, {"a": [f"remote://{host}/f" for host in hosts]}))
    found = {each["namespace"] for each in event["inputs"]}
    assert len(found) == len(hosts)
    assert all(re.fullmatch(r"[a-zA-Z0-9_@+:/.-]{1,1024}", each) for each in found)
    assert events(folder, namespace="my maps")[0]["job"]["namespace"] == "my maps"


def test_the_oldest_commit_of_a_shallow_clone_dates_no_lock(ran):
    ran.commit()
    clone = ran.clone()
    assert {ours(event["job"])["eventTimeBasis"] for event in events(clone)} == {"export"}
    clone.edit("dvc.lock", "sort raw", "sort -s raw")
    clone.commit()
    bases = [ours(event["job"])["eventTimeBasis"] for event in events(clone)]
    assert bases == ["lock committed", "export", "export"]


@pytest.mark.parametrize(
    ("remote", "namespace"),
    [
        (f"https://bot:{SECRET}@git.example.org/maps/sums.git", "git.example.org/maps/sums"),
        (f"https://git.example.org/maps/sums?key={SECRET}", "git.example.org/maps/sums"),
        ("git@git.example.org:maps/sums.git", "git.example.org/maps/sums"),
        ("ssh://git@git.example.org:2222/maps/sums.git/", "git.example.org/maps/sums"),
        ("git@git.example.org:~maps/skógur", "git.example.org/+7Emaps/sk+C3+B3gur"),
        ("/srv/private/sums", "dvc"),
    ],
)
def test_the_namespace_is_the_same_in_every_clone(ran, remote, namespace):
    ran.git("remote", "add", "origin", remote)
    event = events(ran)[0]
    assert event["job"]["namespace"] == event["outputs"][0]["namespace"] == namespace
    assert SECRET not in json.dumps(event)
    assert "private" not in json.dumps(event)
    assert events(ran, namespace="mine")[0]["job"]["namespace"] == "mine"


@pytest.mark.parametrize(
    ("alias", "meaning"),
    [
        ("work:", "https://git.example.org/"),
        ("work://", "git@git.example.org:"),
        ("work/", f"https://bot:{SECRET}@git.example.org/"),
        ("work:", f"https://{SECRET}#1@git.example.org/"),
        ("work:", f"https://bot:{SECRET}/a?b@git.example.org/"),
        ("https://git.example.org/", f"https://{SECRET}.example.net/mirror/"),
        ("git@git.example.org:", f"/srv/{SECRET}/"),
    ],
)
def test_an_alias_or_a_mirror_changes_no_name(ran, alias, meaning):
    ran.git("config", f"url.{meaning}.insteadOf", alias)
    ran.git("remote", "add", "origin", f"{alias}maps/sums")
    ran.git("config", "--add", "remote.origin.url", "https://spare.example.org/sums")
    event = events(ran)[0]
    assert event["job"]["namespace"] == "git.example.org/maps/sums"
    assert SECRET not in json.dumps(event)


def test_an_alias_for_a_command_gives_no_address(ran):
    ran.git("config", f"url.ext::login {SECRET} .insteadOf", "work:")
    ran.git("remote", "add", "origin", "work:maps/sums")
    assert SECRET not in json.dumps(events(ran))


@pytest.mark.parametrize(("digits", "urls"), [(40, {f"swh:1:rev:{'a' * 40}"}), (64, set())])
def test_only_a_sha_1_commit_has_a_swhid(wired, digits, urls):
    for file in [*(wired / "metadata/receipts").glob("*.json")]:
        receipt = json.loads(file.read_text()) | {"commit": "a" * digits}
        file.unlink()
        file.with_name(store.file_name(receipt)).write_text(json.dumps(receipt))
    said = json.dumps(events(wired))
    assert "a" * digits in said
    assert set(re.findall(r"swh:[\w:]+", said)) == urls


def test_datasets_are_named_so_that_a_catalogue_joins_them(folder):
    uses = {"a": ["s3://bucket/raw/a.tif"], "b": ["tiles/1.tif"]}
    first, second = events(synthetic.write(folder, uses, {"a": "tiles"}))
    assert [(d["namespace"], d["name"]) for d in first["inputs"]] == [("s3://bucket", "raw/a.tif")]
    assert versions(second["inputs"]) == {
        "tiles": None,
        "tiles/1.tif": synthetic.entry("tiles/1.tif")["md5"],
    }

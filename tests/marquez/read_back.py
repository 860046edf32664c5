"""What Marquez makes of our events, read back through its API. `make test-marquez` runs this."""

import json
import shutil
import uuid

import yaml
from projects import Project

from dvc_iso_lineage import api
from dvc_iso_lineage.catalogue import events

# The copies of a fixture share their runs, and a run belongs to one job, so they share this too.
FOREST = "forest"


def send(project, marquez, **env):
    project.tool("export", "--format", "openlineage", "--send", **marquez.env, **env)


def shown(marquez, namespace, job):
    """Give the runs of each job, the versions of each dataset, and the graph around one job."""

    def listed(*path):
        return marquez.get("namespaces", namespace, *path)[path[-1]]

    def version(row):
        run = row["createdByRun"] or {}
        return row["facets"].get("version", {}).get("datasetVersion"), run.get("id")

    jobs, datasets = ([row["name"] for row in listed(kind)] for kind in ("jobs", "datasets"))
    nodes = marquez.get("lineage", nodeId=f"job:{namespace}:{job}")["graph"]
    edges = [(edge["origin"], edge["destination"]) for node in nodes for edge in node["outEdges"]]
    return {
        "runs": {
            name: [(run["id"], run["state"]) for run in listed("jobs", name, "runs")]
            for name in jobs
        },
        "versions": {
            name: [*map(version, listed("datasets", name, "versions"))] for name in datasets
        },
        "edges": {tuple(end.split(":", 2)[2] for end in edge) for edge in edges},
    }


def as_locked(project):
    """Give what `shown` must, for a project whose stages each ran once."""
    steps = project.graph()["steps"]
    read = {file["path"]: [(file["hash"], None)] for step in steps for file in step["inputs"]}
    runs = {step["id"]: step["receipt"] and step["receipt"]["id"] for step in steps}
    made = {f["path"]: [(f["hash"], runs[step["id"]])] for step in steps for f in step["outputs"]}
    return {
        "runs": {job: [(id, "COMPLETED")] if id else [] for job, id in runs.items()},
        "versions": read | made,
        "edges": {(file["path"], step["id"]) for step in steps for file in step["inputs"]}
        | {(step["id"], file["path"]) for step in steps for file in step["outputs"]},
    }


def test_the_forest_arrives_whole_and_sending_again_adds_nothing(forest, marquez):
    expected = as_locked(forest)
    assert [len(part) for part in expected.values()] == [9, 14, 27]
    for _ in range(2):
        send(forest, marquez, OPENLINEAGE_NAMESPACE=FOREST)
        assert shown(marquez, FOREST, "report") == expected


def test_steps_that_nobody_saw_run_are_jobs_without_runs(ran, marquez):
    ran.git("remote", "add", "origin", "git@git.example.org:~maps/a=b;c")
    send(ran, marquez)
    assert shown(marquez, "git.example.org/+7Emaps/a+3Db+3Bc", "report") == as_locked(ran)


def test_a_source_is_followed_into_another_project_through_marquez(
    forest, request, tmp_path, marquez, monkeypatch
):
    """Our own events have hashes, so these links are confirmed."""
    send(forest, marquez, OPENLINEAGE_NAMESPACE=FOREST)
    reader = Project(shutil.copytree(request.getfixturevalue("_wired").root, tmp_path / "reader"))
    dataset = {"namespace": FOREST, "name": "results/report.md"}
    reader.write(
        {"metadata/lineage.yaml": json.dumps({"sources": {"in.md": {"dataset": dataset}}})}
    )
    shutil.copy(forest / "results/report.md", reader / "in.md")
    reader.add_stage("quote: {cmd: cp in.md out.md, deps: [in.md], outs: [out.md]}").dvc("repro")
    # More events of one instant than a page holds.
    noise = {"eventTime": forest.receipts()[3]["time"], "job": {"namespace": "a", "name": "b"}}
    noise |= {"eventType": "START", "producer": "urn:a", "schemaURL": "urn:a#/RunEvent"}
    for _ in range(12):
        marquez.post(noise | {"run": {"runId": str(uuid.uuid4())}})
    monkeypatch.setattr(events, "PAGE", 4)
    monkeypatch.setenv("no_proxy", "*")
    done = api.follow(events=marquez.url, folder=reader.root)
    assert [(f.steps, f.status) for f in done.imports] == [(9, "confirmed")]
    assert "Every link between steps is confirmed" in reader.graph("out.md")["statement"]

    # The command line finds the same in the server's own pages, and so does the exported file.
    assert "Changed" not in reader.tool("follow", "--events", marquez.url, **marquez.env).stderr
    api.export("openlineage", output=tmp_path / "events", namespace=FOREST, folder=forest.root)
    assert api.follow(events=tmp_path / "events", folder=reader.root).changed_files == ()

    # What the reader sends joins the two projects in the server's graph.
    send(reader, marquez, OPENLINEAGE_NAMESPACE="reader")
    assert ("results/report.md", "quote") in shown(marquez, FOREST, "report")["edges"]


def test_a_live_run_arrives_whole_and_the_export_adds_nothing(forest, marquez):
    for folder in (".dvc/tmp", ".dvc/cache/runs", "metadata/receipts"):
        shutil.rmtree(forest / folder)
    forest.edit("metadata/lineage.yaml", "processor:", "send_events: true\nprocessor:")
    env = {"OPENLINEAGE_NAMESPACE": "live"}
    assert "OpenLineage" not in forest.run("dvc", "repro", "--force", **marquez.env, **env).stderr
    assert shown(marquez, "live", "report") == (expected := as_locked(forest))
    send(forest, marquez, **env)
    assert shown(marquez, "live", "report") == expected


def test_a_retry_under_an_orchestrator_is_one_job_and_keeps_the_graph(empty, marquez):
    stage = {"cmd": "test $READY && cp in out", "deps": ["in"], "outs": ["out"]}
    empty.write({"dvc.yaml": yaml.safe_dump({"stages": {"copy": stage}}), "in": "1\n"}).tool("init")
    empty.write({"metadata/lineage.yaml": "send_events: true\n"})
    task = str(uuid.uuid4())
    env = marquez.env | {"OPENLINEAGE_NAMESPACE": "retry"}
    env["OPENLINEAGE_PARENT_ID"] = f"retry/daily/{task}"
    edges = {("in", "daily.copy"), ("daily.copy", "out")}
    empty.run("dvc", "repro", status=255, **env)
    assert shown(marquez, "retry", "daily.copy")["edges"] == edges
    empty.run("dvc", "repro", READY="1", **env)
    failed, retry = (receipt["id"] for receipt in empty.kept())
    live = shown(marquez, "retry", "daily.copy")
    assert live["runs"].keys() == {"daily", "daily.copy"}
    assert live["runs"]["daily.copy"] == [(retry, "COMPLETED"), (failed, "FAILED")]
    facets = marquez.get("jobs", "runs", retry)["facets"]
    assert facets["dvcIsoLineage_receipt"]["retryOf"] == failed
    assert facets["parent"]["run"]["runId"] == task
    send(empty, marquez, OPENLINEAGE_NAMESPACE="retry")  # It has only the receipts to go by.
    assert shown(marquez, "retry", "daily.copy") == live

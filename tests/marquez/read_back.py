"""What Marquez makes of our events, read back through its API. `make test-marquez` runs this."""

import uuid

import pytest


@pytest.fixture
def namespace():
    return f"maps-{uuid.uuid4()}"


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
        "edges": {tuple(end.partition(f"{namespace}:")[2] for end in edge) for edge in edges},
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


def test_the_forest_arrives_whole_and_sending_again_adds_nothing(forest, marquez, namespace):
    expected = as_locked(forest)
    assert [len(part) for part in expected.values()] == [9, 14, 27]
    for _ in range(2):
        send(forest, marquez, OPENLINEAGE_NAMESPACE=namespace)
        assert shown(marquez, namespace, "report") == expected


def test_steps_that_nobody_saw_run_are_jobs_without_runs(ran, marquez):
    ran.git("remote", "add", "origin", "git@git.example.org:~maps/a=b;c")
    send(ran, marquez)
    assert shown(marquez, "git.example.org/+7Emaps/a+3Db+3Bc", "report") == as_locked(ran)

"""Git gains only the receipts that the lock cites, and branches merge."""

import shutil

import pytest
from projects import PIPELINE, ROOT


def factors(receipts):
    return [r["params"]["params.yaml"]["factor"] for r in receipts if r["stage"] == "scale"]


def test_abandoned_tries_and_identical_reruns_stay_in_the_clone(wired):
    wired.dvc("repro", "-f")
    assert wired.git("status", "--porcelain") == ""
    for factor in (3, 4, 3):
        wired.write({"params.yaml": f"factor: {factor}\n"}).dvc("repro")
    assert (factors(wired.receipts()), factors(wired.kept())) == ([2, 3], [2, 2, 3, 4])
    abandoned = [each["id"] for each in wired.kept() if each["stage"] == "scale"][-1]
    assert "since superseded" in wired.tool("trace", "--run", abandoned).stdout
    assert abandoned in wired.tool("export", "--format", "openlineage").stdout
    wired.write({"params.yaml": "factor: 2\n"}).dvc("repro")
    assert wired.git("status", "--porcelain") == ""


def test_a_committed_receipt_and_a_backfill_are_never_withdrawn(wired):
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    wired.commit()
    wired.tool("backfill", "scale")
    wired.write({"params.yaml": "factor: 4\n"}).dvc("repro")
    assert factors(wired.receipts()) == [2, 3, 3, 4]


def test_with_autostage_the_index_follows(wired):
    wired.dvc("config", "core.autostage", "true")
    for factor in (3, 4):
        wired.write({"params.yaml": f"factor: {factor}\n"}).dvc("repro")
    states = wired.git("status", "--porcelain", "metadata/receipts").splitlines()
    assert [line[:2] for line in states] == ["A "] * 2


@pytest.mark.parametrize(
    "change",
    ["sed -i s/Sort/Order/ dvc.yaml", "rm metadata/receipts/* .dvc/tmp/lineage-receipts/*/*"],
)
def test_the_xml_follows_what_the_lock_does_not_show(wired, change):
    before = wired.read("dvc.lock"), wired.read("metadata/lineage.xml")
    wired.dvc("repro")
    wired.run("sh", "-ec", f"{change}; dvc repro")
    assert wired.read("dvc.lock") == before[0]
    assert wired.read("metadata/lineage.xml") != before[1]
    assert "outdated-xml" not in {code for code, _ in wired.findings()}


def test_a_first_measured_run_reaches_the_xml_although_the_lock_stays(ran):
    ran.tool("init")
    ran.dvc("repro")
    ran.dvc("repro", "-fs", "clean")
    assert not ran.settled()
    ran.dvc("repro")
    assert "1 was measured" in ran.read("metadata/lineage.xml")


def test_generated_files_are_folded_and_the_xml_is_not(wired):
    files = wired.git("ls-files", "metadata").split()
    lines = wired.git("check-attr", "linguist-generated", *files).splitlines()
    shown = {line.split(":")[0] for line in lines if not line.endswith(": set")}
    assert shown == {
        f"metadata/{name}" for name in (".gitattributes", "lineage.xml", "lineage.yaml")
    }


@pytest.fixture
def branches(wired):
    """A fresh clone, in which `east` and the current branch have each changed their own stage."""
    for name in ("east", "west"):
        wired.add_stage(f"{name}: {{cmd: cp {name}.in {name}, deps: [{name}.in], outs: [{name}]}}")
        wired.write({f"{name}.in": "1\n"})
    wired.write({"metadata/mine.xml": "<a>\n1\n2\n3\n</a>\n"}).dvc("repro")
    wired.commit()
    clone = wired.clone()
    for name, line in (("east", "1"), ("west", "3")):
        clone.git("checkout", "-qb", name, "main")
        clone.edit("metadata/mine.xml", line, name)
        clone.write({f"{name}.in": "2\n"}).dvc("repro")
        clone.commit()
    return clone


def test_independent_branches_merge_without_a_conflict(branches):
    branches.git("merge", "--no-edit", "east")
    assert branches.read("metadata/mine.xml") == "<a>\neast\n2\nwest\n</a>\n"
    branches.dvc("repro")
    assert branches.settled()
    assert branches.findings() == set()


def test_init_mends_a_merge_that_had_no_driver(branches):
    branches.git("config", "--remove-section", "merge.dvc-iso-lineage")
    branches.git("merge", "east", status=1)
    branches.tool("init")
    branches.commit()
    branches.dvc("checkout")
    assert branches.settled()
    assert branches.findings() == set()


def test_a_project_of_format_1_runs_as_it_is_and_init_rewires_it(empty):
    shutil.copytree(ROOT / "tests/stored/1", empty.write(PIPELINE).root, dirs_exist_ok=True)
    anchor = "DVC orders the lineage stages by this file."
    empty.write({"metadata/.anchor": anchor, "metadata/.anchor.order": anchor})
    empty.write({"metadata/.gitattributes": "/dvc.lock -merge\n*.csv text\n"}).commit()
    stored = {file: file.read_bytes() for file in empty.root.glob("metadata/*/*.json")}
    assert "Run `dvc-iso-lineage init`" in empty.dvc("repro").stderr
    assert empty.settled()
    empty.tool("init")
    empty.dvc("repro")
    assert empty.settled()
    assert empty.verdict()["passed"]
    assert "order" not in empty.read("metadata/dvc.yaml") + empty.read("metadata/dvc.lock")
    assert not (empty / "metadata/.anchor.order").exists()
    assert empty.read("metadata/.gitattributes").startswith("*.csv text\n")
    assert {file: file.read_bytes() for file in stored} == stored

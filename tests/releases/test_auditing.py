"""What someone who has the repository can find out about a result that was handed over."""

import re
import shutil
from datetime import UTC, datetime

import pytest

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.finding import Code


def conclusion(project, path, **options):
    trail = api.trace_path(path, folder=project.root, **options)
    assert trail.accounted_for
    return trail.conclusion


def test_a_delivered_file_is_found_by_its_bytes(released):
    old, *_, new = (run["id"] for run in released.receipts() if run["stage"] == "report")
    said = conclusion(released.sh("cp ../1/data/files/report.json sent.json"), "sent.json")
    assert said.startswith(f"sent.json has the bytes of report.json from run {old} of report. ")
    first, second = (api.verify(released / f"../{n}").release.edition.commit[:12] for n in "12")
    assert f"Edition 1, from commit {first}, holds them, and is superseded by edition 2." in said
    assert "traceable through 3 steps to 1 source" in said
    said = conclusion(released, released / "../2/data/files/report.json")
    assert f"from run {new} of report. Edition 2, from commit {second}, holds them. " in said
    assert "has the bytes of tiles from run" in conclusion(released, "../1/data/files/tiles")
    assert "has the bytes of tiles/one from" in conclusion(released, "../2/data/files/tiles/one")
    assert "raw.txt is a source" in conclusion(released, "../2/data/files/raw.txt")
    # Only the receipts tell a shallow clone.
    assert old in conclusion(released.clone(), "../1/data/files/report.json")


def test_a_copy_is_not_blamed_for_a_later_run_upstream(released):
    released.sh("cp report.json ../sent; echo 'factor: 9' > params.yaml; dvc repro scale")
    assert "traceable through 3 steps" in conclusion(released, "../sent")


def test_other_bytes_are_still_an_orphan(released):
    for content in ("", '{"total": 1}\n'):
        trail = api.trace_path("sent", folder=released.write({"sent": content}).root)
        assert (trail.accounted_for, "orphan-output" in trail.conclusion) == (False, True)
        assert "Nor was a result or a source found with its bytes" in trail.conclusion


def test_bytes_that_were_made_again_have_the_trail_that_was_released(released):
    released.sh("echo '# A note' >> scale.sh; dvc repro").commit()
    trail = api.trace_path("../2/data/files/report.json", folder=released.root)
    commit = api.verify(released / "../2").release.edition.commit
    assert f"At {commit[:12]}, report.json is traceable" in trail.conclusion
    then = api.trace_path("report.json", rev=commit, folder=released.root)
    assert [b.step and b.step.software for b in trail.branches] == [
        b.step and b.step.software for b in then.branches
    ]


def test_a_result_with_no_receipt_is_found_in_gits_history(ran):
    ran.sh("cp scaled.txt ../sent; echo 'factor: 5' > params.yaml; dvc repro").commit()
    trail = api.trace_path("../sent", folder=ran.root)
    assert trail.conclusion.startswith("../sent has the bytes of scaled.txt. ")
    assert trail.branches[1].step.params == {"params.yaml": {"factor": 2}}


def test_a_revision_is_traced_as_it_was(released):
    trail = api.trace_path("report.json", rev="first", folder=released.root)
    assert [b.step.params for b in trail.branches if b.step][1] == {"params.yaml": {"factor": 2}}
    assert trail.conclusion.startswith("At first, report.json is traceable through 3 steps")
    assert trail.conclusion.endswith("The data along the trail was not read.")
    assert "is a source" in conclusion(released, "raw.txt", rev="first")
    for rev, said in (("first~2", "`tiles` is no output"), ("nowhere", "no revision")):
        with pytest.raises(LineageError, match=said):
            api.trace_path("tiles", rev=rev, folder=released.root)
    released.write({"report.json": '{"total": 1}'}).commit()
    assert not api.trace_path("report.json", rev="HEAD", folder=released.root).accounted_for


def test_a_clone_replays_from_the_sources_and_stays_as_it_was(released):
    clone = released.clone()
    before = sorted(clone.root.rglob("*"))
    said = clone.tool("replay", "report.json", "tiles").stdout
    assert said.endswith("Made again from the sources in 4 steps, with identical bytes.\n")
    assert sorted(clone.root.rglob("*")) == before
    with pytest.raises(LineageError, match=r"Nothing was run, as raw\.txt has"):
        api.replay("tiles", folder=clone.write({"raw.txt": "9\n"}).root)


def test_a_replay_names_the_first_step_that_differs(released):
    released.sh("echo 7 > scaled.txt; dvc commit -f scale")
    done = api.replay("report.json", folder=released.root)
    assert (done.reproduced, done.failed) == (("clean",), "scale")
    assert done.differences[0].startswith("scaled.txt has md5 ")


def test_a_replay_takes_no_intermediate_from_the_cache(released):
    released.sh("echo 'factor: 9' > params.yaml; dvc repro scale")
    done = api.replay("report.json", folder=released.root)
    assert (done.failed, done.differences[0][:34]) == (
        "report",
        "it was not run, as scaled.txt has ",
    )


def test_the_remote_is_asked_for_every_file_of_a_source(empty):
    def unkept():
        verdict = api.check(remote=True, folder=empty.root)
        remarks = (*verdict.findings, *verdict.not_checked)
        return {r.subject: getattr(r, "case", "?") for r in remarks if r.code == Code.UNKEPT_SOURCE}

    stage = "stages: {n: {cmd: cat in/* a b > n, deps: [in, a, b], outs: [n]}}"
    empty.write(
        {"dvc.yaml": stage, "in/x": "1", "in/y": "2", "a": "3", "b": "4", ".gitignore": "/b\n"}
    )
    empty.sh("dvc add in; dvc repro; git add -A")
    assert unkept() == {"in": "found", "a": "uncommitted", "b": "unversioned"}
    empty.sh("dvc remote add -d store ../store; git add -f b; dvc push in").commit()
    shutil.rmtree(empty / ".dvc/cache")
    assert unkept() == {}
    next(f for f in (empty / "../store").rglob("*/md5/*/*") if f.suffix != ".dir").unlink()
    assert unkept() == {"in": "found"}
    assert Code.UNKEPT_SOURCE not in {f.code for f in api.check(folder=empty.root).findings}
    empty.sh("dvc remote default --unset")
    assert unkept() == {"in": "?"}


def test_a_copy_is_told_with_the_disclosures_and_editions_of_other_branches(released):
    released.git("checkout", "-qb", "other")
    released.write({"report.json": '{"total": 20}'}).sh("dvc commit -f report; dvc repro").commit()
    api.disclose("unrecorded-change", "report", reason="Rounded", folder=released.root)
    released.commit()
    api.release("3", released / "../3", reason="Rounded", folder=released.root)
    released.commit()
    released.git("checkout", "-q", "main")
    said = conclusion(released, "../3/data/files/report.json")
    assert re.search(r"Edition 3, from commit \w+, holds them\.", said)
    assert "disclosed as: Rounded" in said
    assert "superseded by edition 3" in conclusion(released, "../2/data/files/report.json")


def test_the_newer_of_two_revisions_of_one_edition_supersedes_the_older():
    def edition(name, revises=None, dataset="a"):
        known = {"dataset": dataset, "dataset_identifier": dataset, "commit": "", "results": ()}
        time = datetime(2020, 1, int(name), tzinfo=UTC)
        return Edition(name=name, identifier=name, revises=revises, time=time, **known)

    every = [edition("1"), edition("2", "1"), edition("3", dataset="b"), edition("4", "1")]
    later = (Release.among(every, one).later for one in every)
    assert [one and one.name for one in later] == ["2", "4", None, None]


def test_replay_names_an_undeclared_table_that_has_changed(wired):
    wired.write({"t.csv": "1", "s.py": "open('o', 'w').write(open('t.csv').read() * 2)"})
    wired.add_stage("s: {cmd: python s.py, deps: [s.py], outs: [o]}").dvc("repro")
    with pytest.raises(LineageError, match=r"Nothing was run, as t\.csv has md5"):
        api.replay("o", folder=wired.write({"t.csv": "2"}).root)


def test_verify_points_to_the_release_inside_a_folder(released):
    with pytest.raises(LineageError, match=r"is not the folder of a release.*Name .*top/[12]"):
        api.verify(released.root.parent)

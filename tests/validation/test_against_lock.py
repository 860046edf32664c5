"""`validate --against-lock`, on projects that real DVC ran."""

import hashlib
import re

import pytest
from validation.edits import after, find, record, save, string

from dvc_iso_lineage.commands.emit import emit
from dvc_iso_lineage.commands.validate import validate

RAW = hashlib.md5(b"3\n1\n2\n").hexdigest()
CLEAN = hashlib.md5(b"1\n2\n3\n").hexdigest()


def rules(project, file="out.xml", **options):
    [result] = validate(project / file, against_lock=True, folder=project.root, **options)
    assert "dvc.lock" in result.checked
    return [problem.rule for problem in result.problems]


@pytest.mark.parametrize("dialect", ["19139", "19115-2", "19115-3"])
def test_a_file_is_current_until_the_lock_changes(ran, dialect):
    emit(output=ran / "out.xml", dialect=dialect, folder=ran.root)
    assert rules(ran) == rules(ran, profiles=["strict"]) == []
    ran.edit("dvc.lock", RAW, "0" * 32)
    assert rules(ran).count("outdated-stage") == rules(ran).count("outdated-source") == 1


def test_a_new_run_names_what_changed(ran):
    ran.tool("emit", "-o", "out.xml")
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    said = ran.tool("validate", "out.xml", "--against-lock", status=1).stdout
    assert "[outdated-stage] The stage scale is out of date." in said
    assert "dvc.lock has `scale: sh scale.sh 3" in said
    assert "out.xml: 2 errors (checked: ISO 19139, dvc.lock)" in said


@pytest.mark.parametrize(("hash", "rule"), [(RAW, "outdated-source"), (CLEAN, "outdated-stage")])
def test_a_hash_altered_only_in_a_citation(ran, hash, rule):
    emit(output=ran / "out.xml", dialect="19115-2", folder=ran.root)
    ran.edit("out.xml", f">{hash}<", f">{'0' * 32}<")
    assert rules(ran) == [rule]


def test_a_file_made_for_a_target(ran):
    emit(["scaled.txt"], output=ran / "out.xml", folder=ran.root)
    assert rules(ran) == ["missing-stage"]
    assert rules(ran, targets=["scaled.txt"]) == rules(ran, targets=["clean"]) == []


def test_a_record_of_the_config_covers_its_own_targets(ran):
    emit(["scaled.txt"], output=ran / "out.xml", folder=ran.root)
    config = "records: {part: {targets: [%s], output: out.xml}}"
    assert rules(ran.write({"metadata/lineage.yaml": config % "scaled.txt"})) == []
    assert rules(ran.write({"metadata/lineage.yaml": config % "report.json"})) == ["missing-stage"]


def test_a_stage_that_was_removed(ran):
    emit(output=ran / "out.xml", folder=ran.root)
    ran.write({"dvc.yaml": ran.read("dvc.yaml").partition("  report:")[0]})
    assert rules(ran) == ["not-in-lock"]


def test_a_record_may_have_steps_of_its_own(ran):
    by_hand = f"<LI_ProcessStep>{string('description', '[1] scan: by hand')}</LI_ProcessStep>"
    root = record()
    save(root, ran / "out.xml")
    assert rules(ran) == ["missing-stage"] * 3
    find(root, "lineage")[:] = [ran.xml()]
    after("processStep", f"<processStep>{by_hand}</processStep>")(root)
    save(root, ran / "out.xml")
    assert rules(ran) == []


def test_what_the_stage_writes_is_current(wired):
    assert rules(wired, "metadata/lineage.xml") == []


def test_secrets_stay_masked(ran):
    ran.edit("dvc.lock", "sort raw.txt", "sort --password=hunter2hunter2 raw.txt")
    emit(output=ran / "out.xml", folder=ran.root)
    assert rules(ran) == []
    ran.edit("dvc.lock", "sort --password", "sort -u --password")
    assert "hunter2" not in ran.tool("validate", "out.xml", "--against-lock", status=1).stdout


def test_without_a_lock_nothing_passes(folder):
    save(record(), folder / "out.xml")
    assert "dvc.lock" in folder.tool("validate", "out.xml", "--against-lock", status=2).stderr


@pytest.mark.parametrize("dialect", ["19139", "19115-2", "19115-3"])
@pytest.mark.parametrize(
    ("pattern", "edit", "rule"),
    [
        (r">\d{4}(-\d\d-\d\dT)", r">2001\1", "outdated-stage"),
        (r"(measured from )\d{4}", r"\g<1>2001", "outdated-stage"),
        (r"(Tools used: DVC )\d", r"\g<1>0", "outdated-stage"),
        (r"made in 3 steps", "made in 4 steps", "outdated-statement"),
        (r"Every link", "No link", "outdated-statement"),
        (r"\s+(?=[^<>]*</gco)", " ", None),
    ],
)
def test_edited_words_and_times(wired, dialect, pattern, edit, rule):
    emit(output=wired / "out.xml", dialect=dialect, folder=wired.root)
    text, count = re.subn(pattern, edit, wired.read("out.xml"))
    assert count
    assert set(rules(wired.write({"out.xml": text}))) == {rule} - {None}


def test_a_statement_that_cannot_be_told_is_said_to_be_unchecked(ran):
    emit(output=ran / "out.xml", folder=ran.root)
    ran.edit("out.xml", "as recorded by its", "by")
    assert "[unchecked-statement]" in ran.tool("validate", "out.xml", "--against-lock").stdout

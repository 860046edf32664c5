"""Git and DVC are asked, and their answers are heard."""

import json
import os
import shutil

import pytest
from projects import ENV

# Git's own switch for treating a repository as another user's.
FOREIGN = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
REASON = "dubious ownership"


def test_check_gives_gits_reason_for_what_it_could_not_check(ran):
    verdict = json.loads(ran.tool("check", "--format", "json", **FOREIGN).stdout)
    refused = {each["code"] for each in verdict["not_checked"] if REASON in each["reason"]}
    assert refused == {"undeclared-source"}
    assert "no Git repository" not in json.dumps(verdict)


@pytest.mark.parametrize("command", [["diff"], ["log", "clean.txt"]])
def test_a_command_that_needs_git_gives_its_reason(ran, command):
    assert REASON in ran.tool(*command, status=2, **FOREIGN).stderr


@pytest.mark.parametrize(
    "command", [["export", "--format", "openlineage"], ["backfill", "clean"], ["run", "true"]]
)
def test_a_command_that_can_do_without_git_warns(ran, command):
    assert REASON in ran.tool(*command, **FOREIGN).stderr


def test_a_refusal_stops_no_repro_and_is_told(wired):
    done = wired.write({"params.yaml": "factor: 5\n"}).dvc("repro", **FOREIGN)
    assert REASON in done.stderr
    assert "factor = 5" in wired.read("metadata/lineage.xml")


def test_a_missing_git_or_a_broken_link_is_not_a_missing_repository(ran):
    only_ours = ENV["PATH"].partition(":")[0]
    assert "`git` is not on PATH" in ran.tool("diff", status=2, PATH=only_ours).stderr
    shutil.rmtree(ran / ".git")
    assert "is not in a Git repository" in ran.tool("diff", status=2).stderr
    ran.write({".git": "gitdir: ../gone\n"})
    assert "Git says: not a git repository" in ran.tool("diff", status=2).stderr


def test_a_repository_with_no_commit_is_no_refusal(ran):
    shutil.rmtree(ran / ".git")
    ran.git("init", "-q")
    for command in (["check"], ["export", "--format", "openlineage"], ["run", "true"]):
        done = ran.tool(*command)
        assert "Git says" not in done.stdout + done.stderr


@pytest.mark.parametrize("level", ["--project", "--local"])
def test_metrics_are_found_in_a_cache_elsewhere(ran, level):
    shutil.move(ran / ".dvc/cache", ran / "../elsewhere")
    ran.dvc("cache", "dir", level, "../elsewhere")
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert "total  12 -> 18" in ran.tool("diff").stdout
    for name in ("clean.txt", "scaled.txt", "report.json"):
        (ran / name).unlink()
    assert ("missing-file", "clean.txt") in ran.findings()


@pytest.mark.parametrize("level", ["--project", "--local", "--global"])
def test_parsing_is_as_dvc_has_it(empty, tmp_path, level):
    home = {"DVC_GLOBAL_CONFIG_DIR": str(tmp_path / "home")}
    shutil.copytree(ENV["DVC_GLOBAL_CONFIG_DIR"], tmp_path / "home", ignore=lambda *_: ["site"])
    empty.dvc("config", level, "parsing.bool", "boolean_optional", **home)
    stage = "stages:\n  s:\n    cmd: echo ${options} > a\n    outs: [a]\n"
    empty.write({"dvc.yaml": stage, "params.yaml": "options: {fast: false}\n"}).dvc("repro", **home)
    empty.commit()
    assert "--no-fast" in empty.read("dvc.lock")
    for command in (["check"], ["diff", "HEAD..HEAD"]):
        assert "definition-changed" not in empty.tool(*command, **home).stdout


def test_a_users_git_config_changes_no_answer(wired):
    wired.git("config", "i18n.logOutputEncoding", "ISO-8859-1")
    wired.write({"params.yaml": "factor: 5\n"}).dvc("repro")
    wired.git("commit", "-qam", "Fünffach")
    assert "Fünffach" in wired.tool("log", "scaled.txt").stdout
    wired.git("config", "diff.autoRefreshIndex", "false")
    for name in ("dvc.lock", "metadata/lineage.xml"):
        os.utime(wired / name, (1, 1))
    assert "uncommitted-receipt" in {code for code, _ in wired.findings()}

"""The shell of examples/ci/github.yml, against a stand-in for `gh api` that keeps its comments."""

import json
import os
import shutil
import sys

import pytest
from projects import ENV, ROOT

from dvc_iso_lineage.files import yaml12

RECIPE = yaml12.load((ROOT / "examples/ci/github.yml").read_bytes(), "github.yml")
STEP = RECIPE["jobs"]["lineage"]["steps"][-1]
MARK, BOT = STEP["env"]["MARK"], "github-actions[bot]"

# Like `gh`, it gives one page of 30 unless told to paginate, and filters each page on its own.
GH = """\
import argparse, json, os, pathlib, subprocess, sys

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("path")
parser.add_argument("--method", default="GET")
parser.add_argument("--jq")
parser.add_argument("--field")
parser.add_argument("--paginate", action="store_true")
parser.add_argument("--silent", action="store_true")
given = parser.parse_args()
file = pathlib.Path("../comments.json")
comments = json.loads(file.read_text())
body = given.field and pathlib.Path(given.field.removeprefix("body=@")).read_text()
if given.method == "PATCH":
    by_path = {f"repos/maps/sums/issues/comments/{each['id']}": each for each in comments}
    by_path[given.path]["body"] = body
elif given.path != "repos/maps/sums/issues/7/comments":
    sys.exit("HTTP 404")
elif given.method == "POST":
    comments.append({"id": len(comments), "user": {"login": "github-actions[bot]"}, "body": body})
elif os.environ.get("LISTING_FAILS"):
    sys.exit("HTTP 502")
else:
    for start in range(0, len(comments) if given.paginate else 1, 30):
        page = json.dumps(comments[start : start + 30])
        subprocess.run(["jq", "-r", given.jq], input=page, text=True, check=True)
file.write_text(json.dumps(comments))
"""


def test_the_recipe_edits_only_its_own_comment(ran, tmp_path):
    if not shutil.which("jq"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("`jq` is not on PATH")

    def comment(id, login, body):
        return {"id": id, "user": login and {"login": login}, "body": body}

    def comments():
        return json.loads(ran.read("../comments.json"))

    def push(factor, **options):
        ran.write({"params.yaml": f"factor: {factor}\n"}).dvc("repro")
        ran.commit()
        env = STEP["env"] | {"NUMBER": "7", "PATH": f"{tmp_path / 'bin'}:{ENV['PATH']}"}
        env |= {"GITHUB_BASE_REF": "main", "GITHUB_REPOSITORY": "maps/sums"}
        summary = str(tmp_path / "summary.md")
        ran.run("bash", "-ec", STEP["run"], GITHUB_STEP_SUMMARY=summary, **env, **options)

    others = [comment(id, BOT, "Coverage is 90%.") for id in range(40)]
    others += [comment(40, "reviewer", f"{MARK}\nA copy"), comment(41, BOT, f"> {MARK}")]
    others += [comment(42, None, "From a deleted account")]
    ran.write({"../bin/gh": f"#!{sys.executable}\n{GH}", "../comments.json": json.dumps(others)})
    (tmp_path / "bin/gh").chmod(0o755)
    ran.git("update-ref", "refs/remotes/origin/main", "HEAD")

    push(3)
    *rest, ours = comments()
    assert rest == others
    assert ours["body"].startswith(f"{MARK}\n\n### ")
    assert "`2` → `3`" in ours["body"]

    later = [comment(44, BOT, "Coverage is 91%."), comment(45, "reviewer", ours["body"])]
    ran.write({"../comments.json": json.dumps([*others, ours, *later])})
    push(4)
    found = comments()
    assert "`2` → `4`" in found[43]["body"]
    assert found[:43] + found[44:] == others + later

    push(5, status=1, LISTING_FAILS="1")
    assert comments() == found

"""What holds for all the formats."""

import json
import sys
from functools import cache

import pytest
from exports import reading
from exports.reading import CASES, FORMATS, REASON, SECRET

from dvc_iso_lineage.commands.export import export
from dvc_iso_lineage.errors import LineageError

# The others spell a line break out, as the XML does.
EXACT = ("json", "openlineage", "stac", "ro-crate", "parquet")


@pytest.fixture(scope="module")
def texts(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("tables")
    return cache(lambda project, form: reading.texts(project, form, folder, program))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("form", FORMATS)
def test_awkward_text_stays_text(hostile, texts, form, case):
    found = texts(hostile, form)
    shown = CASES[case] if form in EXACT else CASES[case].replace("\n", "\\n")
    assert f"{case}@{shown}" in found
    assert f"out {shown}.txt" in found
    if form not in ("mermaid", "dot"):
        value = CASES[case] if form in ("json", "ro-crate") else json.dumps(CASES[case])
        assert any(each == value or each.endswith(f"{case} = {value}") for each in found)


@pytest.mark.parametrize("form", FORMATS)
def test_no_secret_gets_out(hostile, texts, form):
    assert SECRET in hostile.read("dvc.lock")
    whole = "" if form == "parquet" else export(form, folder=hostile.root)
    found = "\n".join(texts(hostile, form))
    assert "<i>***" in found
    assert SECRET not in found + whole


@pytest.mark.parametrize("form", FORMATS)
def test_findings_and_reasons_are_shown(storied, texts, form):
    found = " ".join(texts(storied, form))
    assert [each for each in ("stale-input", "never-run", REASON) if each not in found] == []


def test_equal_input_gives_equal_bytes(storied, tmp_path):
    """In other processes, as the order of a set changes with the hash seed."""
    script = f"""
import sys
from dvc_iso_lineage.api import export, export_tables
export_tables(sys.argv[1])
for form in {FORMATS[:-1]}:
    export(form, output=f"{{sys.argv[1]}}/{{form}}")
"""
    written = []
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        storied.run(sys.executable, "-c", script, tmp_path / seed, PYTHONHASHSEED=seed, TZ=zone)
        written.append({each.name: each.read_bytes() for each in (tmp_path / seed).iterdir()})
    assert len(written[0]) == 15
    assert written[0] == written[1]


# For the others, a target chooses a dataset: see test_deposits.py.
@pytest.mark.parametrize("form", FORMATS[:-3])
def test_a_target_limits_it_to_what_is_upstream(storied, form):
    text = export(form, ["clean.txt"], folder=storied.root)
    assert "raw.txt" in text
    assert "scaled.txt" not in text


def test_the_command_prints_or_writes(storied, tmp_path):
    printed = storied.tool("export", "--format", "mermaid")
    written = storied.tool("export", "--format", "mermaid", "-o", tmp_path / "new/graph.mmd")
    assert (tmp_path / "new/graph.mmd").read_text(encoding="utf-8") == printed.stdout
    assert (printed.stderr, written.stdout) == ("", "")
    assert "graph.mmd" in written.stderr


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--send"], "needs --format openlineage"),
        (["--into", "item.json"], "needs --format stac"),
        (["--format", "parquet"], "Name a folder"),
        (["--format", "parquet", "-o", "raw.txt"], "Name a folder"),
        (["-o", "metadata"], "is a folder"),
    ],
)
def test_misuse_gets_a_remedy(storied, arguments, remedy):
    assert remedy in storied.tool("export", *arguments, status=2).stderr


def test_an_unknown_format_is_refused(storied):
    with pytest.raises(LineageError, match="Use one of: json, html"):
        export("svg", folder=storied.root)


@pytest.mark.parametrize(
    ("missing", "arguments"),
    [("pyarrow", ["parquet", "-o", "tables"]), ("openlineage", ["openlineage", "--send"])],
)
def test_a_missing_extra_gives_the_command_that_installs_it(storied, missing, arguments):
    script = f"import sys; sys.modules['{missing}'] = None; import dvc_iso_lineage.__main__"
    done = storied.run(sys.executable, "-c", script, "export", "--format", *arguments, status=2)
    assert f"pip install 'dvc-iso-lineage[{arguments[0]}]'" in done.stderr

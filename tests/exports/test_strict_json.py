"""JSON has no number for NaN or infinity."""

import json

import pytest
from exports.reading import tables


def strictly(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"a bare {word}"))


def test_a_number_that_is_not_finite_is_text_everywhere(empty, tmp_path):
    stage = "{cmd: cp in m.json, deps: [in], params: [p], metrics: [m.json]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n"}).tool("init")
    for value, metric in (("1", "1"), ("[.nan, .inf, {low: -.inf}]", "NaN")):
        empty.commit()
        empty.write({"params.yaml": f"p: {value}\n", "in": f'{{"m": {metric}}}'}).dvc("repro")
    expected = ["NaN", "Infinity", {"low": "-Infinity"}]

    def printed(*command):
        return strictly(empty.tool(*command, "--format", "json", status=None).stdout)

    assert printed("export")["steps"][0]["params"]["params.yaml"]["p"] == expected
    assert printed("trace", "m.json")["tree"][1]["step"]["params"]["params.yaml"]["p"] == expected
    for found in (printed("diff"), printed("log", "m.json")["versions"][0]):
        assert (found["causes"][0]["new"], found["effects"][0]["new"]) == (expected, "NaN")
    assert printed("check")["summary"]["steps"] == 1
    assert strictly(empty.tool("export", "--format", "prov-json").stdout)["activity"]
    lines = empty.tool("export", "--format", "openlineage").stdout.splitlines()
    assert len([*map(strictly, lines)]) == 4
    (step,) = tables(empty, tmp_path / "tables")["steps"].to_pylist()
    assert strictly(step["params"][0]["value"]) == expected

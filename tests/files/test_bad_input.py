import math
import resource
import subprocess

import pytest
from projects import ENV, TOOL

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import InputError

HEAD = "schema: '2.0'\nstages:\n"
CYCLE = "  {0}: {{cmd: x, deps: [{{path: {1}}}], outs: [{{path: {2}}}]}}\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
GRID = {axis: [*range(10)] for axis in "abcdefghi"}
CONFIG = "metadata/lineage.yaml"


def capped(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    options = {"cwd": project.root, "env": ENV, "capture_output": True, "text": True}
    return subprocess.run([TOOL, "emit"], preexec_fn=cap, **options)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("dvc.lock", None, "dvc.lock: is missing"),
        ("dvc.lock", "", "dvc.lock: records no stage"),
        ("dvc.lock", f"{HEAD}<<<<<<< HEAD\n", "dvc.lock:3: has an unresolved merge conflict"),
        (
            "dvc.lock",
            f"{HEAD}  a: {{cmd: x}}\n  a: {{cmd: y}}\n",
            "dvc.lock:4: has the duplicate key",
        ),
        ("dvc.lock", f"{HEAD}  a:\n\tcmd: x\n", "dvc.lock:4: is not valid YAML"),
        ("dvc.lock", f"{HEAD}  a:\n    deps: []\n", "dvc.lock:3: `stages.a` lacks the key `cmd`"),
        (
            "dvc.lock",
            f"{HEAD}  a:\n    cmd: x\n    outs: 5\n",
            "dvc.lock:5: `stages.a.outs` should",
        ),
        ("dvc.lock", "schema: '9.0'\n", "dvc.lock:1: has the schema 9.0. Upgrade"),
        ("dvc.lock", "[]\n- 1", "dvc.lock:2: is not valid YAML"),
        (
            "dvc.lock",
            HEAD + CYCLE.format("clean", "x", "y") + CYCLE.format("scale", "y", "x"),
            "dvc.lock:3: has a cycle: clean -> scale -> clean",
        ),
        ("dvc.yaml", "stages: {a: {cmd: '${absent}'}}", "Could not find 'absent'"),
        ("dvc.yaml", "stages: {a: {foreach: [1]}}", "dvc.yaml: has a malformed template"),
        ("dvc.yaml", "stages: {a: {cmd: x, 1: y}}", "dvc.yaml:1: `stages.a.1` should be text"),
        (CONFIG, "title: &a x\ndialekt: &a y\n", "lineage.yaml: `dialekt` is not a known key"),
        (CONFIG, "identity: never\n", ":1: `identity` should be true or false, not text"),
        (CONFIG, "title: A\nobserve:false\ndialect: 19139\n", ":2: is not valid YAML"),
        (CONFIG, "read_extent: true\n", "known key. It belongs under `sources.NAME`."),
        (CONFIG, "record: {observe: false}\n", "known key. It belongs at the top level."),
        (
            CONFIG,
            "record: {keyword: a}\n",
            "`keywords`? If not, it belongs under `record.keywords`",
        ),
        (CONFIG, "dialect: 19139\ntitle:\xa0x\n", "no-break space"),
        (CONFIG, "&a : x\n", ":1: `None` is not a known key"),
        ("params.yaml", "factor: 1\nfactor: 2\n", "params.yaml:2: has the duplicate key"),
        (CONFIG, "# Mine.\ntitel: x\n", ":2: `titel` is not a known key. Did you mean `title`?"),
        (CONFIG, "sources:\n  a: {}\n  b:\n    license: x\n", ":4: `sources.b.license` is not"),
        (CONFIG, "dialect: 19115\n", ":1: `dialect` cannot be '19115'. Use one of: 19139"),
        (CONFIG, "severity:\n  unpined: error\n", ":2: `severity.unpined` cannot be"),
        (CONFIG, "deliverables: a.tif\n", ":1: `deliverables` should be a list, not text"),
        (CONFIG, 'deliverables: ["tiles\\01.tif"]', ":1: `deliverables.0` holds a NUL character"),
        (CONFIG, "mask:\n  patterns: ['(']\n", ":2: `mask.patterns.0` is not a regular"),
        (CONFIG, "# x\ntitle: Forêt\n".encode("cp1252"), ":2: is not UTF-8 text"),
    ],
)
def test_bad_input_gets_one_message_and_the_last_good_xml_stays(wired, file, content, message):
    before = wired.read("metadata/lineage.xml")
    if content is None:
        (wired / file).unlink()
    else:
        wired.write({file: content})
    done = wired.tool("emit", status=2)
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert wired.read("metadata/lineage.xml") == before


def test_a_project_of_dvc_0_is_named(folder):
    folder.write({"train.dvc": "md5: abc\ncmd: python train.py\nouts: [{path: model}]\n"})
    assert "train.dvc:2: is a stage of DVC 0.x" in folder.tool("emit", status=2).stderr


def test_a_folder_with_no_project_is_named(folder):
    assert "No dvc.lock with a stage was found" in folder.tool("check", status=2).stderr
    assert "Run `dvc init` first" in folder.tool("init", status=2).stderr


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("dvc.lock", lambda: BOMB, "aliases that expand"),
        ("params.yaml", lambda: BOMB, "aliases that expand"),
        (CONFIG, lambda: "[" * 1_000_000, "nested more than 64 deep"),
        ("dvc.lock", lambda: b"#" * (65 << 20), "larger than 64 MiB"),
        (
            "dvc.yaml",
            lambda: f"stages: {{a: {{cmd: x, matrix: {GRID}}}}}",
            "expands to over 200,000 stages",
        ),
    ],
)
def test_input_past_a_limit_is_refused_within_caps_on_memory_and_time(ran, file, content, message):
    done = capped(ran.write({file: content()}))
    assert (done.returncode, message in done.stderr) == (2, True)


def test_masking_a_long_command_stays_within_the_caps(folder):
    folder.write({"dvc.lock": f"s: {{cmd: '{'$(key=' * 30_000}'}}"})
    assert capped(folder).returncode == 0


def test_a_params_file_that_cannot_be_read_is_not_checked(empty):
    stages = "stages: {s: {cmd: touch out, params: [p.json: [k]], outs: [out]}}"
    empty.write({"dvc.yaml": stages, "p.json": '{"k": 1}'}).dvc("repro")
    done = empty.write({"p.json": '{"k": 1,'}).tool("emit", "-o", "-")
    assert "p.json:k = 1" in done.stdout
    assert "warning: p.json: cannot be read" in done.stderr
    assert "definition-changed" in {each["code"] for each in empty.verdict()["not_checked"]}


@pytest.mark.parametrize(
    ("folder", "change"),
    [
        ("receipts", lambda data: data.update(started="0001-01-01T00:00:00+23:00")),
        ("geodata", lambda data: data["found"].update(representations=["\0"])),
        ("geodata", lambda data: data["found"].update(bbox=[math.nan, 1, 2, 3])),
    ],
)
def test_a_stored_value_that_cannot_be_published_is_damage(forest, folder, change):
    forest.forge(f"metadata/{folder}", change)
    with pytest.raises(InputError, match="is damaged"):
        api.record_xml(folder=forest.root)


def test_a_history_with_too_many_outputs_is_survived(ran):
    def double(data):
        for each in data["results"]:
            each["outs"] *= 2

    ran.tool("init")
    ran.forge("metadata/history", double)
    assert len(api.load(folder=ran.root).steps) == 3


@pytest.mark.parametrize("dep", ['{path: " ", md5: a}', """{path: "s3://b/c", etag: '""'}"""])
def test_a_blank_name_or_hash_gives_valid_xml(ran, dep):
    ran.write({"dvc.lock": f"{HEAD}  clean: {{cmd: x, outs: [{dep}]}}\n"})
    assert b"LE_Source" in api.to_xml(dialect="19115-3", folder=ran.root)

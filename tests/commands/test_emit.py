import difflib
import json
import resource
import signal
import subprocess

import pytest
import xmlschema
from lxml import etree
from projects import ENV, TOOL

from dvc_iso_lineage import api
from dvc_iso_lineage.validation import bundle

DIALECTS = ["19139", "19115-2", "19115-3"]
CONFIG = """\
    title: Scaled readings
    processor: {organisation: Example Survey, email: data@example.org}
    sources:
      raw.txt:
        title: Field readings
        licence: CC-BY-4.0
        doi: 10.5555/example
        uuid: 0b5b0c0e-1111-4222-8333-444455556666
    """


def texts(root, path):
    return ["".join(each.itertext()).strip() for each in root.iterfind(path)]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_passes_a_second_validator(wired, dialect):
    root = wired.write({"metadata/lineage.yaml": CONFIG}).xml("--dialect", dialect)
    schema = xmlschema.XMLSchema(str(bundle.path(bundle.edition(root))), allow="local")
    assert list(schema.iter_errors(root)) == []
    root.find("{*}processStep/*").remove(root.find("{*}processStep/*/{*}description"))
    assert not schema.is_valid(root)


def test_19139_needs_no_other_namespace(wired):
    used = {etree.QName(each).namespace.rpartition("/")[2] for each in wired.xml().iter("*")}
    assert used == {"gmd", "gco"}


def test_a_step_names_its_inputs_software_parameters_and_outputs(ran):
    lines = texts(ran.xml(), "{*}processStep/*/{*}description")[1].splitlines()
    assert lines[:6] == [
        "[2] scale: sh scale.sh 2 < clean.txt > scaled.txt",
        "Input: clean.txt (md5 c0710d6b4f15dfa88f600b0e6b624077) from clean",
        "Software: scale.sh (md5 e0201d0c03bf8d65a053f14b3e1cdbc1)",
        "Parameter: params.yaml:factor = 2",
        "Output: scaled.txt (md5 3a0c4f5cc6bddae44d0086181394b1b4)",
        "Run: time, commit and tools not recorded",
    ]


def test_a_source_is_cited_by_its_hash_and_the_config(ran):
    root = ran.write({"metadata/lineage.yaml": CONFIG}).xml()
    (source,) = root.findall("{*}source")
    assert source.get("uuidref") == "0b5b0c0e-1111-4222-8333-444455556666"
    assert texts(source, "*/*/*/{*}title") == ["Field readings"]
    assert texts(source, ".//{*}code") == ["6aedf78b5040f95db16c33d40e836165", "10.5555/example"]
    assert texts(source, ".//{*}authority") == ["md5", "DOI"]
    assert texts(root, ".//{*}organisationName") == ["Example Survey"] * 3
    assert texts(root, "{*}statement")[0].startswith(
        "Scaled readings was made in 3 steps from at least 1 "
    )


def test_the_later_dialects_add_structure(wired):
    second, third = (wired.xml("--dialect", dialect) for dialect in DIALECTS[1:])
    assert texts(second, ".//{*}output//{*}code")[0] == "c0710d6b4f15dfa88f600b0e6b624077"
    assert texts(second, ".//{*}runTimeParameters") == ["params.yaml:factor = 2"]
    assert texts(third, ".//{*}LE_ProcessParameter/{*}value") == ["2"]
    assert len(third.findall(".//{*}timePosition")) == 3


@pytest.mark.parametrize(
    ("target", "cwd"), [("scale", "."), ("./scaled.txt", "."), ("../dvc.yaml:scale", "metadata")]
)
def test_a_target_limits_it_to_what_is_upstream(wired, target, cwd):
    xml = wired.tool("emit", target, "-o", "-", "-C", cwd).stdout
    assert "[2] scale" in xml
    assert "report" not in xml


def test_an_unknown_target_is_refused(ran):
    assert "Did you mean `scaled.txt`?" in ran.tool("emit", "scaled.text", status=2).stderr


def test_a_broken_link_is_published_and_warned_of(ran):
    ran.write({"raw.txt": "9\n"}).dvc("repro", "-s", "clean")
    done = ran.tool("emit", "-o", "-", "--dialect", "19115-2")
    assert "warning: stale-input: scale used clean.txt" in done.stderr
    root = etree.fromstring(done.stdout.encode())
    assert "a break in the trail: the step scale used another" in texts(root, "{*}statement")[0]
    used = texts(root.findall("{*}processStep")[1], "*/{*}source//{*}code")
    assert used == ["c0710d6b4f15dfa88f600b0e6b624077"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_parameter_changes_few_lines_and_none_about_another_stage(wired, dialect):
    before = wired.tool("emit", "-o", "-", "--dialect", dialect).stdout
    wired.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    after = wired.tool("emit", "-o", "-", "--dialect", dialect).stdout
    added = [
        line for line in difflib.ndiff(before.split("\n"), after.split("\n")) if line[0] == "+"
    ]
    assert 0 < len(added) <= 14
    assert not [line for line in added if "clean:" in line or "raw.txt" in line]
    assert "+ Parameter: params.yaml:factor = 3" in "".join(added)


def test_the_statement_stays_short_for_2000_stages(folder):
    entry = "s{0}:\n  cmd: make {0}\n  deps: [{{path: in{0}}}]\n  outs: [{{path: out{0}}}]\n"
    folder.write({"dvc.lock": "".join(map(entry.format, range(2000)))})
    (statement,) = texts(folder.xml(), "{*}statement")
    assert "2,000 steps from at least 2,000 sources" in statement
    assert len(statement) < 1000


def test_text_cannot_pose_as_markup_or_as_another_line(empty):
    name = 'a<b>&"\nOutput: forged'
    stage = {"cmd": "echo '\x1b]]><!--' > o", "deps": [name], "outs": ["o"], "desc": "x\ny"}
    empty.write({name: "1", "dvc.yaml": json.dumps({"stages": {"s": stage}})})
    empty.dvc("repro")
    for dialect in DIALECTS:
        lines = texts(empty.xml("--dialect", dialect), "{*}processStep/*/{*}description")[0]
        assert lines.startswith("[1] s: echo '\\x1b]]><!--' > o\nPurpose: x y\n")
        assert 'Input: a<b>&"\\nOutput: forged (md5' in lines


def test_emit_writes_no_receipt_and_spares_a_hand_written_file(ran):
    ran.write({"params.yaml": "factor: 3\n"}).dvc("repro")
    assert api.emit(folder=ran.root) == ran / "metadata/lineage.xml"
    assert ran.receipts() == []
    ran.write({"metadata/lineage.xml": "<mine/>"})
    assert "was not written by" in ran.tool("emit", status=2).stderr
    assert ran.read("metadata/lineage.xml") == "<mine/>"


@pytest.mark.parametrize("on_limit", [signal.SIG_IGN, signal.SIG_DFL], ids=["full", "killed"])
def test_a_write_that_cannot_finish_keeps_the_last_good_xml(wired, on_limit):
    before = wired.read("metadata/lineage.xml")
    # Python ignores the signal; the second case restores it, to die in the middle of the write.
    script = (
        f"import signal; signal.signal(signal.SIGXFSZ, signal.{on_limit.name}); "
        "from dvc_iso_lineage.cli.main import main; main()"
    )
    done = subprocess.run(
        ["python", "-B", "-c", script, "emit", "--dialect", "19115-3"],
        cwd=wired.root,
        env=ENV,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == (2 if on_limit == signal.SIG_IGN else -signal.SIGXFSZ)
    assert wired.read("metadata/lineage.xml") == before
    wired.run(TOOL, "emit")


@pytest.mark.parametrize(("target", "is_written"), [("mine.xml", True), ("0a" * 15, False)])
def test_a_link_is_written_through_unless_it_leads_into_the_cache(ran, target, is_written):
    (ran.write({target: "before"}) / "link.xml").symlink_to(target)
    ran.tool("emit", "-o", "link.xml")
    assert "LI_Lineage" in ran.read("link.xml")
    assert ("LI_Lineage" in ran.read(target)) == is_written


@pytest.mark.parametrize("command", [["emit"], ["export", "--format", "dot"]])
@pytest.mark.parametrize(
    "file", ["dvc.lock", "params.yaml", "raw.txt", "report.json", "metadata/lineage.yaml"]
)
def test_an_output_never_replaces_a_file_of_the_pipeline(wired, command, file):
    before = wired.read(file)
    assert "belongs to the pipeline" in wired.tool(*command, "-o", file, status=2).stderr
    assert wired.read(file) == before


def test_a_misspelt_source_in_the_config_is_warned_of(ran):
    ran.write({"metadata/lineage.yaml": "sources: {raws.txt: {title: A}, '*.txt': {licence: B}}"})
    warnings = [line for line in ran.tool("emit").stderr.splitlines() if "warning" in line]
    assert len(warnings) == 1
    assert "raws.txt, which no step uses" in warnings[0]

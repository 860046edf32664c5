"""Every stored file and published form holds only what docs/secrets.md lists."""

import re

import pyarrow.parquet
import pytest
from msgspec import structs
from projects import FRESH_RECORD, TOOL

from dvc_iso_lineage import api
from dvc_iso_lineage.exports import FORMATS
from dvc_iso_lineage.files import store
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.runs import ledger

PIPELINE = """\
    vars: [{spare: MARKunusedvariable}]
    stages:
      score:
        meta: {note: MARKstagemeta}
        cmd: sh score.sh
        deps: [in, score.sh]
        params: [rate]
        outs: [out]
        metrics: [cached.json, {open.json: {cache: false}}, {ignored.json: {cache: false}}]
    """
# The script spells none of the values that it writes.
SCRIPT = """\
    echo MARKprinted; mkdir out; echo 1 > out/MARKoutname
    for name in cached open ignored
    do echo "{\\"n\\": \\"MARK$name$(cat in/*)\\"}" > $name.json; done
    """
EXPECTED = {"MARKparameter", "MARKopen1"}


def marks(text):
    return set(re.findall(r"MARK[a-z]+\d?", text))


def stored(project):
    files = (file for file in (project / "metadata").rglob("*") if file.is_file())
    return marks("".join(file.read_text() for file in files))


def published(project):
    folder = project.root
    texts = [api.export(form, folder=folder) for form in FORMATS if form != "parquet"]
    tables = api.export_tables(project / "../tables", folder=folder)
    texts += [str(pyarrow.parquet.read_table(file).to_pylist()) for file in tables]
    texts += [api.to_xml(folder=folder).decode(), api.record_xml(folder=folder).decode()]
    return marks("".join(texts) + project.tool("trace", "out").stdout)


@pytest.fixture
def marked(empty):
    record = FRESH_RECORD.replace(
        "keep_fresh: true", "licence: MIT, period: {start: 2020, end: 2021}"
    )
    empty.write({"dvc.yaml": PIPELINE, "score.sh": SCRIPT, "metadata/lineage.yaml": record})
    empty.write({"params.yaml": "rate: MARKparameter\nother: MARKuntracked\n"})
    empty.write({"in/MARKinname": "1", ".gitignore": "ignored.json\n"})
    empty.sh("git switch -qc MARKbranch; dvc remote add -d store s3://MARKremote")
    empty.sh(f"{TOOL} init; dvc repro", SOMETHING="MARKenvironment")
    empty.git("add", "-A")
    empty.git("commit", "-m", "MARKmessage", GIT_AUTHOR_NAME="MARKauthor")
    return empty


def test_nothing_else_is_stored_or_published(marked):
    assert stored(marked) == published(marked) == EXPECTED


def test_a_file_that_only_this_clone_ignores_is_private_too(marked):
    marked.sh("git rm -q --cached open.json; echo open.json >> .git/info/exclude")
    marked.sh("echo 2 > in/MARKinname; dvc repro")
    assert "MARKopen2" not in stored(marked) | published(marked)


@pytest.mark.parametrize("is_shared", [True, False])
def test_the_values_in_an_older_receipt_go_no_further(marked, is_shared):
    [receipt] = store.read_all(Workspace(marked.root), "metadata/receipts", Receipt).values()
    older = structs.replace(receipt, metrics=receipt.metrics | {"cached.json": {"n": "MARKold"}})
    marked.sh("rm -r metadata/receipts .dvc/tmp/lineage-receipts")
    name = ledger.keep(marked.root, older)
    if is_shared:
        ledger.share(marked.root, older, name)
        marked.commit()
    assert published(marked) == EXPECTED
    marked.dvc("repro")
    assert marks(marked.read("metadata/lineage.xml")) == EXPECTED
    assert ("MARKold" in stored(marked)) == is_shared


def test_diff_reads_private_values_from_the_cache_or_says_that_it_cannot(marked):
    marked.sh("echo 2 > in/MARKinname; dvc repro").commit()
    assert {"MARKcached1", "MARKcached2"} <= marks(marked.tool("diff", "HEAD~", "HEAD").stdout)
    changes = api.diff("HEAD~", "HEAD", folder=marked.clone(option="--no-local").root)
    assert changes.partly_compared == ("cached.json", "ignored.json")
    assert [effect.path for effect in changes.effects if effect.metric] == ["open.json"]


def test_ignoring_a_file_after_its_run_takes_its_values_back(marked):
    marked.sh("echo 2 > in/MARKinname; dvc repro; git rm -q --cached open.json")
    assert "MARKopen2" in stored(marked)
    marked.sh("echo open.json >> .gitignore; dvc repro").commit()
    assert "MARKopen2" not in stored(marked) | published(marked)
    assert marked.clone().verdict()["passed"]


def test_a_link_to_an_ignored_file_is_private_too(marked):
    marked.add_stage("link: {cmd: ln -sf ignored.json l.json, metrics: [l.json: {cache: false}]}")
    marked.dvc("repro")
    assert (marked / "l.json").is_symlink()
    assert "MARKignored1" not in stored(marked)


def test_an_entry_of_records_with_no_targets_is_no_wider_than_the_record(marked):
    marked.edit("metadata/lineage.yaml", "identifier: a,", "identifier: a, targets: [out],")
    marked.sh("echo 'records: {main: {identifier: a}}' >> metadata/lineage.yaml")
    assert marks(api.record_xml(folder=marked.root).decode()) == {"MARKparameter"}

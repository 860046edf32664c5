"""Fuzz our readers. Usage, with atheris installed: readers.py TARGET [-max_total_time=SECONDS]

Any input must give a result or a `LineageError`. Turn each find into a test.
"""

import json
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dvc_iso_lineage"]):
    from dvc_iso_lineage.commands import documents
    from dvc_iso_lineage.errors import LineageError
    from dvc_iso_lineage.exports import json_graph
    from dvc_iso_lineage.exports.subject import Subject
    from dvc_iso_lineage.files import store, trees
    from dvc_iso_lineage.masking.masker import Masker
    from dvc_iso_lineage.model import layout
    from dvc_iso_lineage.model.config import Mask
    from dvc_iso_lineage.project import config, snapshots
    from dvc_iso_lineage.project.opening import Project
    from dvc_iso_lineage.project.targets import lineage_of

STORED = Path(__file__).parent.parent / "tests/stored/1"
FILES = {f.relative_to(STORED).as_posix(): f.read_bytes() for f in STORED.rglob("*") if f.is_file()}
FILES["params.yaml"] = b"factor: 2\nmore: &a {list: [1e3, .nan, ~, 0x1F]}\nagain: {<<: *a}\n"
FILES["raw.txt.dvc"] = (
    b"deps: [{path: a, repo: {url: u, rev_lock: r}}, {db: {query: q}}]\nmeta: {a: b}\n"
    b"outs: [{path: raw.txt, files: [{relpath: x, md5: a, size: 1}], desc: d}]\n"
)
RECEIPTS = [name for name in FILES if name.startswith(layout.RECEIPTS)]
TARGETS = {
    "lock": "dvc.lock",
    "pipeline": "dvc.yaml",
    "params": "params.yaml",
    "tracked": "raw.txt.dvc",
    "config": layout.CONFIG,
}


class Memory(trees.Revision):
    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__(STORED, files, None)
        self.read = files.get


def publish(changed: dict[str, bytes]) -> None:
    tree = Memory(FILES | changed)
    try:
        opened = Project(STORED, STORED, snapshots.read(tree, config.read(tree)))
        documents.lineage_xml(opened, lineage_of(opened), "19115-3")
        json_graph.render(Subject(opened, None, None, None))
    except LineageError as error:
        if "fault in dvc-iso-lineage" in str(error):
            raise


def receipt(data: bytes) -> None:
    """Give it its true name, or it would get no further than the check of that."""
    name = "x.json"
    with suppress(ValueError, RecursionError):
        name = store.file_name(json.loads(data))
    publish({f"{layout.RECEIPTS}/{name}": data})


def masking(data: bytes) -> None:
    text = data.decode(errors="replace")
    masked = Masker(Mask()).text(text)
    assert all(part in text for part in re.split(r"\*{3,}", masked))
    assert "Zq7xK2" not in Masker(Mask()).text(f"{text}\nfetch --password Zq7xK2") or "Zq7" in text


def main() -> None:
    target = sys.argv.pop(1)
    if target in TARGETS:
        file = TARGETS[target]
        test, seeds = (lambda data: publish({file: data})), [FILES[file]]
    elif target == "receipt":
        test, seeds = receipt, [FILES[name] for name in RECEIPTS]
    else:
        test, seeds = masking, [b"""curl -u a:b -H 'Token: "c"' https://d:e@f/?sig=g /home/h/"""]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-timeout=5", corpus], test)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

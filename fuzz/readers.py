"""Fuzz our readers. Usage, with atheris installed: readers.py TARGET [-max_total_time=SECONDS]

Any input must give a result or a `LineageError`. Turn each find into a test.
"""

import json
import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from unittest.mock import patch

import atheris
import yaml
from mutations import mutate

with atheris.instrument_imports(include=["dvc_iso_lineage"]):
    from dvc_iso_lineage.catalogue import events  # noqa: F401  It is loaded late otherwise.
    from dvc_iso_lineage.commands import check, emit, export, follow, record, trace, verify
    from dvc_iso_lineage.errors import InputError, LineageError
    from dvc_iso_lineage.exports.stac import merge  # noqa: F401  It is loaded late otherwise.
    from dvc_iso_lineage.files import store
    from dvc_iso_lineage.masking.masker import Masker
    from dvc_iso_lineage.model import layout
    from dvc_iso_lineage.model.config import Mask
    from dvc_iso_lineage.model.geodata import Box, Geodata, Resolution, Survey
    from dvc_iso_lineage.model.receipt import Basis, Receipt
    from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage
    from dvc_iso_lineage.project.dvcfiles import lock
    from dvc_iso_lineage.project.opening import Project
    from dvc_iso_lineage.releases.bag import MANIFEST, TAG_MANIFEST, Writer
    from dvc_iso_lineage.reports import releases
    from dvc_iso_lineage.runs import fetched, packages, toolchain, undeclared  # noqa: F401
    from dvc_iso_lineage.runs.observer import Observation, Observer
    from dvc_iso_lineage.runs.probe.sitecustomize import REPORT
    from dvc_iso_lineage.runs.receipts import Clerk

HERE = Path(__file__).parent
STORED = HERE.parent / "tests/stored"
PARAMS = b"factor: 2\nmore: &a {list: [1e3, .nan, ~, 0x1F]}\nagain: {<<: *a}\n"
TRACKED = (
    b"deps: [{path: a, repo: {url: u, rev_lock: r}}, {db: {query: q}}]\nmeta: {a: b}\n"
    b"outs: [{path: raw.txt, files: [{relpath: x, md5: a, size: 1}], desc: d}]\n"
)
PLACE = Geodata(
    crs=("EPSG:3035",),
    bbox=Box(5, 47, 15, 55),
    resolutions=(Resolution("m", 30), Resolution("scale", 25000)),
    formats=("GeoTIFF",),
    representations=("grid",),
    period=("2024-01-01", "2024-12-31"),
)
RESPONSE = b'<GetRecordByIdResponse xmlns="http://www.opengis.net/cat/csw/2.0.2">%b</GetRecordByIdResponse>'

# A test of one input, and the inputs to start from.
Target = tuple[Callable[[bytes], None], list[bytes]]


def attempt(*commands: Callable[[], object]) -> None:
    try:
        for command in commands:
            command()
    except LineageError as error:
        if "fault in dvc-iso-lineage" in str(error):
            raise


def publish(root: Path) -> None:
    forms = (partial(export.export, each, folder=root) for each in ("json", "prov", "html"))
    attempt(
        partial(emit.to_xml, dialect="19115-3", folder=root),
        *forms,
        partial(trace.trace_path, "clean.txt", folder=root),
        partial(check.check, folder=root),
    )


def describe(root: Path) -> None:
    attempt(
        *(partial(record.record_xml, dialect=each, folder=root) for each in ("19139", "19115-3")),
        *(partial(export.export, each, folder=root) for each in ("stac", "ro-crate")),
    )


def project(root: Path, stored: str = "2") -> Path:
    """Lay out a project that has a bilingual record, and facts about its data."""
    shutil.copytree(STORED / stored, root)
    (root / "params.yaml").write_bytes(PARAMS)
    if stored == "imports-1":
        dep = {"path": "clean.txt", "hash": "md5", "md5": "53c225db474ffb86c7e9459e87ebf56e"}
        stages = {"use": {"cmd": "use", "deps": [dep], "outs": [dep | {"path": "used.txt"}]}}
        (root / "dvc.lock").write_text(json.dumps({"schema": "2.0", "stages": stages}))
    else:
        shutil.copy(HERE / "record.yaml", root / layout.CONFIG)
        [data] = export.load("report.json", folder=root).steps[-1].outputs
        store.add(root, layout.GEODATA, [Survey(content=(data.hash,), found=PLACE)])
    return root


def file(path: str, use: Callable[[Path], None], root: Path) -> Target:
    (project(root) / "raw.txt.dvc").write_bytes(TRACKED)

    def test(data: bytes) -> None:
        (root / path).write_bytes(data)
        use(root)

    return test, [(root / path).read_bytes()]


def stored(folder: str, use: Callable[[Path], None], root: Path, version: str = "2") -> Target:
    files = sorted((project(root, version) / folder).iterdir())
    seeds = [file.read_bytes() for file in files]

    def test(data: bytes) -> None:
        name = "x.json"  # With any but its true name, it gets no further than the check of that.
        with suppress(ValueError, RecursionError):
            name = store.file_name(json.loads(data))
        shutil.rmtree(root / folder)
        (root / folder).mkdir()
        (root / folder / name).write_bytes(data)
        use(root)

    return test, seeds


def upstream_events(root: Path) -> Target:
    """Whatever `follow` takes from events must be fit to be published."""
    config = {"sources": {"raw.txt": {"dataset": {"namespace": "db", "name": "c"}}}}
    (project(root) / layout.CONFIG).write_text(json.dumps(config))

    def dataset(name: str) -> dict[str, object]:
        alias = {"identifiers": [{"namespace": "hive", "name": name}]}
        facets = {"version": {"datasetVersion": name * 32}, "symlinks": alias}
        return {"namespace": "db", "name": name, "facets": facets}

    runs = [("START", "a", "b"), ("COMPLETE", "a", "b"), ("FAIL", "a", "c"), ("COMPLETE", "b", "c")]
    seed = [
        {
            "eventType": kind,
            "eventTime": f"2020-01-0{day}T00:00:00Z",
            "run": {"runId": read + written},
            "job": {"namespace": "dbt", "name": written},
            "inputs": [dataset(read)],
            "outputs": [dataset(written)],
        }
        for day, (kind, read, written) in enumerate(runs, 1)
    ]

    def test(data: bytes) -> None:
        shutil.rmtree(root / layout.IMPORTS, ignore_errors=True)
        (root / "events").write_bytes(data)
        attempt(partial(follow.follow, events="events", folder=root))
        if (root / layout.IMPORTS).exists():
            emit.to_xml(dialect="19115-3", folder=root)
            trace.trace_path("clean.txt", folder=root)
            for form in ("json", "prov-json", "html", "openlineage", "dot"):
                export.export(form, folder=root)

    return test, [json.dumps(seed).encode(), "\n".join(map(json.dumps, seed)).encode()]


def into(command: Callable[..., bytes], seeds: list[bytes], root: Path) -> Target:
    """What a merge gives must be fit for the next merge, which changes nothing."""

    def merged(data: bytes) -> bytes:
        (root / "theirs").write_bytes(data)
        return command(into=root / "theirs", folder=root)

    def twice(data: bytes) -> None:
        once = merged(data)
        try:
            # lxml invents a prefix if the record has bound ours to another namespace.
            assert len({re.sub(rb"\bns\d+", b"ns", each) for each in (once, merged(once))}) == 1
        except LineageError as error:
            raise AssertionError(error) from error

    return (lambda data: attempt(partial(twice, data))), [*seeds, *map(merged, seeds)]


def records(wrapper: bytes, root: Path) -> Target:
    project(root)
    whole = [record.record_xml(dialect=each, folder=root) for each in ("19139", "19115-3")]
    whole.append((HERE.parent / "tests/validation/record.xml").read_bytes())
    bare = (re.sub(rb"\A(<\?.*?\?>|<!--.*?-->|\s)*", b"", each, flags=re.DOTALL) for each in whole)
    return into(record.record_xml, [wrapper % each for each in bare], root)


def item(root: Path) -> Target:
    ours = export.export("stac", folder=project(root))
    theirs = json.loads(ours) | {"properties": {"processing:lineage": "By hand."}, "links": []}
    seeds = [ours.encode(), json.dumps(theirs).encode()]
    return into(lambda **given: export.export("stac", **given).encode(), seeds, root)


def lock_in_blocks(_: Path) -> Target:
    def read(data: bytes) -> str:
        try:  # As text, since NaN does not equal itself.
            return repr(lock.read(data, "dvc.yaml", lambda _: "."))
        except InputError as error:
            return str(error)

    def test(data: bytes) -> None:
        with patch.object(lock, "load", lock._whole):
            plain = read(data)
        assert read(data) == plain

    return test, [each.read_bytes() for each in STORED.glob("*/dvc.lock")]


def masking(_: Path) -> Target:
    def test(data: bytes) -> None:
        text, mask = data.decode(errors="replace"), Masker(Mask())
        assert all(part in text for part in re.split(r"\*{3,}", mask.text(text)))
        assert "Zq7xK2" not in mask.text(f"{text}\nfetch --password Zq7xK2") or "Zq7" in text

    return test, [b"""curl -u a:b -H 'Token: "c"' https://d:e@f/?sig=g /home/h/"""]


def probe_report(root: Path) -> Target:
    """Whatever a stage appends to its report must leave it a receipt that can be stored."""
    project(root, "3")
    for name in ("table.csv", "tiles/a.tif", "lib.py"):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("1")
    stage = Definition("s", "dvc.yaml", "s", ".", ("python job.py",), (), ())
    entry = Stage("s", "dvc.yaml", stage.commands, (), (), {})

    def fail(warning: str) -> None:
        raise AssertionError(warning)

    run = Project(root, root, Snapshot({}, {"s": stage}), fail)
    with patch.object(toolchain, "_ask", lambda *_: "1.0"):  # No input may start a program.
        observer, clerk = Observer(run), Clerk(run)
    begun = clerk.begin(Basis.MEASURED, stage, exit_status=0)

    def test(data: bytes) -> None:
        observation = Observation(observer, stage, {}, root, True)
        (root / "made.txt").write_text("1")
        with open(observation.variables[REPORT], "ab") as file:
            file.write(data)
        observation.end()
        done = clerk.finish(observation.added_to(begun), entry, stage, observation.variables_in_use)
        name, content = store.file_of(done)
        stored = store.parse(content, name, Receipt)
        assert not any(used.path.startswith(("/", "../")) for used in stored.written)

    records = (
        "python\t|compiled\t|heard\t|tool\tPython\t3.12.1|container\timage@sha256:0|had\ttable.csv"
        "|had\tgone.csv|read\t__pycache__/lib.cpython-312.pyc|opened\tmade.txt|wrote\ttiles"
        "|url\thttps://a:b@example.org/c/key1?|url\t/vsis3/b/k|variable\tTOKEN\tkey1"
        "|url\t/vsicurl?url=http://example.org/d|command\tcurl 'https://example.org/e' > tiles/*"
        f"|program\t/absent/curl|module\t{yaml.__file__}|"
    )
    return test, [records.replace("|", "\0").encode()]


def bag(name: str, root: Path) -> Target:
    """Change one file of a release. A document gets new manifests, or it would not be read."""
    shutil.copytree(STORED / "release-1", root)
    seed = (root / name).read_bytes()
    payload = {
        str(f.relative_to(root)): f.read_bytes() for f in root.glob("data/**/*") if f.is_file()
    }

    def test(data: bytes) -> None:
        if name in payload:
            writer = Writer(root)
            for file, content in (payload | {name: data}).items():
                writer.add(file, content)
            writer.close({}, {"README.txt": ""})
        else:
            (root / name).write_bytes(data)
        with suppress(LineageError):
            done = verify.verify(root)
            assert name in payload or not done.passed or data == seed or name == TAG_MANIFEST
            assert "\x1b" not in releases.verification(done)
            releases.verification_as_json(done).encode(errors="backslashreplace")

    return test, [seed]


TARGETS: dict[str, Callable[[Path], Target]] = {
    "lock": partial(file, "dvc.lock", publish),
    "lock-text": lock_in_blocks,
    "pipeline": partial(file, "dvc.yaml", publish),
    "params": partial(file, "params.yaml", publish),
    "tracked": partial(file, "raw.txt.dvc", publish),
    "config": partial(file, layout.CONFIG, describe),
    "receipt": partial(stored, layout.RECEIPTS, publish),
    "history": partial(stored, layout.HISTORY, publish),
    "imports": partial(stored, layout.IMPORTS, publish, version="imports-1"),
    "events": upstream_events,
    "geodata": partial(stored, layout.GEODATA, describe),
    "record": partial(records, b"%b"),
    "csw": partial(records, RESPONSE),
    "stac": item,
    "masking": masking,
    "probe": probe_report,
    "bag": partial(bag, MANIFEST),
    "bag-tags": partial(bag, TAG_MANIFEST),
    "bag-declaration": partial(bag, "bagit.txt"),
    "bag-summary": partial(bag, "data/release.json"),
    "bag-lineage": partial(bag, "data/lineage.json"),
}


def main() -> None:
    logging.disable()
    target = sys.argv.pop(1)
    with tempfile.TemporaryDirectory() as folder:
        test, seeds = TARGETS[target](Path(folder, "project"))
        (corpus := Path(folder, "corpus")).mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        # These read text, whose layout a change of structure would destroy.
        as_text = ("lock-text", "masking", "probe", "bag", "bag-tags", "bag-declaration")
        how = {} if target in as_text else {"custom_mutator": mutate}
        options = ["-timeout=25", "-len_control=0", f"-max_len={2 * max(map(len, seeds)) + 4096}"]
        atheris.Setup([*sys.argv, *options, str(corpus)], test, **how)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

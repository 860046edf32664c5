"""`diff --data` and `log --where`, on versions that DVC and Git have stored."""

import json
import re
import shutil
import sys

import numpy as np
import pytest
import rasterio
import shapely
import zarr
from markdown_it import MarkdownIt
from projects import ROOT, Project
from pyogrio import raw

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model.changes import Cells, DataChange, Layer, Row
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.reports import changes, markdown
from dvc_iso_lineage.reports.data import indented

pytestmark = pytest.mark.filterwarnings("ignore")

PIPELINE = """\
    stages:
      make:
        cmd: cp -r ../version${number}/. .
        outs:
          [tanks.csv, logins.csv, tiles, cube.zarr, plots.gpkg, plots.shp, plots.shx, plots.dbf,
           plots.prj, notes.md, broken.tif, {open.csv: {cache: false}}, {open: {cache: false}}]
    """
MARKUP = "</code> | [a](http://example.org) @all `b`\n# \x1b[2J"
PASSWORD = "Zq7xK2pw9"


def copy(project, folder):
    return Project(shutil.copytree(project.root, folder / "project", symlinks=True))


def tile(path, value, **options):
    path.parent.mkdir(exist_ok=True)
    with rasterio.open(path, "w", "GTiff", 4, 4, 1, dtype="uint8", **options) as file:
        file.write(np.full((1, 4, 4), value, "uint8"))


def write_version(project, number):
    """The second version changes the tank 007, and the third only the tank 008."""
    is_later = number > 1
    level = f"tank,level\n007,{41.75 + is_later}\n008,{3.5 + (number > 2)}\n"
    login = f'2,"{MARKUP}",{PASSWORD},https://me:{PASSWORD}x@example.org\n' * is_later
    files = {
        "tanks.csv": level,
        "open.csv": f"{level}009,0\n",
        "open/tanks.csv": f"{level}010,0\n",
        "logins.csv": f"id,<b>,password,url\n1,a,{PASSWORD}{number},b\n{login}",
        "notes.md": f"{number}",
        "broken.tif": f"II{number}",
    }
    project.write({f"../version{number}/{name}": text.encode() for name, text in files.items()})
    folder = project.root.parent / f"version{number}"
    tile(folder / "tiles/up.tif", 1 + is_later), tile(folder / "tiles/far/up.tif", 1 + 3 * is_later)
    tile(folder / "tiles/packed.tif", 1, compress="lzw" if is_later else None)
    tile(folder / f"tiles/only{number}.tif", 1), tile(folder / "tiles/kept.tif", 9)
    cube = zarr.create_array(folder / "cube.zarr", shape=(4,), chunks=(2,), dtype="i4")
    cube[:] = [1, 2, 3, 3 + number]
    shapes, names = shapely.to_wkb(shapely.points([0, 1], [0, 1])), np.array([*"ab"], object)
    options = {"geometry_type": "Point", "crs": "EPSG:4326"}
    raw.write(folder / "plots.gpkg", shapes, [names], ["name"], **options)
    raw.write(
        folder / "plots.shp", shapes, [names, np.array([1, number])], ["name", "n"], **options
    )
    (folder / "plots.cpg").unlink()


@pytest.fixture(scope="module")
def shared(_empty, tmp_path_factory):
    project = copy(_empty, tmp_path_factory.mktemp("stored")).write({"dvc.yaml": PIPELINE})
    project.dvc("remote", "add", "--default", "store", project.root.parent / "store")
    for number in (1, 2, 3):
        write_version(project, number)
        project.write({"params.yaml": f"number: {number}\n"}).sh("dvc repro; dvc push").commit()
    return project


@pytest.fixture
def stored(shared, tmp_path):
    return copy(shared, tmp_path)


def compared(project, old="HEAD~2", new="HEAD~", **options):
    return api.diff(old, new, data=True, folder=project.root, **options)


def data(result):
    return {effect.path: effect.data for effect in result.effects}


def verdicts(result):
    return {path: change.same_data for path, change in data(result).items()}


def cached(project, revision, path):
    digest = next(
        e.new
        for e in api.diff(f"{revision}~", revision, folder=project.root).effects
        if e.path == path
    )
    return project / f".dvc/cache/files/md5/{digest[:2]}/{digest[2:]}"


def test_each_kind_of_output_is_compared_and_nothing_is_written(shared):
    def state():
        return {file: file.stat().st_mtime_ns for file in shared.root.rglob("*")}

    before, steps = state(), []
    result = compared(shared, progress=lambda *step: steps.append(step))
    assert state() == before
    differing = "tanks.csv logins.csv tiles cube.zarr plots.dbf open.csv open".split()
    others = {"plots.gpkg": True, "notes.md": None, "broken.tif": None}
    assert verdicts(result) == dict.fromkeys(differing, False) | others
    bar = [count for count, total in steps if total == max(total for _, total in steps)]
    assert len(bar) > 5
    assert sum(bar) == max(total for _, total in steps)
    text = changes.text(result)
    for line in (
        "changed tank=007: level 41.75 -> 42.75",
        "compared as a part of plots.shp",
        "changed name=b: n 1 -> 2",
        "added tiles/only2.tif",
        "3 files have other bytes: 2 with other data, 1 with the same data, and 0 not compared",
        "in all, 32 of 32 cells changed, by 3 at most and 2 on average",
        "1 of 4 cells changed",
        "parameter  number  1 -> 2",
        "1 has the same data in other bytes. The data of 2 was not compared",
    ):
        assert line in text
    assert "/tmp" not in text


def test_for_one_path_only_its_data_is_compared_and_comes_first(shared):
    result = compared(shared, path="plots.gpkg")
    assert [path for path, change in data(result).items() if change] == ["plots.gpkg"]
    assert changes.text(result).startswith("plots.gpkg")
    assert data(compared(shared, path="plots.shp"))["plots.dbf"].same_data is False


def test_values_appear_only_when_asked_for_and_secrets_never(shared):
    for form in ("text", "markdown", "json"):
        plain = shared.tool("diff", "HEAD~2", "HEAD~", "--format", form).stdout
        assert not re.search(r"41\.75|same.data", plain)
    result = compared(shared)
    for text in (
        repr(result),
        *(f(result) for f in (changes.text, markdown.comment, changes.json)),
    ):
        assert "41.75" in text
        assert PASSWORD not in text
    assert "--data" in shared.tool("diff", "--key", "tank", status=2).stderr


def test_a_masked_index_can_be_printed():
    cells = Cells(9, 1, window={"password": [48151623, 48151624]})
    change = Masker(Mask())(DataChange("a.nc", False, (Layer("a", cells=cells),)))
    assert "within the indexes password ***" in [*indented(change, "a.nc", 0)][-1]


def test_values_stay_text(shared):
    result = compared(shared)
    assert "\x1b" not in changes.text(result)
    assert "\n#" not in changes.text(result)
    html = MarkdownIt("commonmark").enable("table").render(markdown.comment(result))
    section = html.partition("What changed in the data")[2].partition("<pre>")[0]
    assert {*re.findall(r"<(\w+)", section)} == {"ul", "li", "code"}
    assert not re.search("@all|example", re.sub("<code>.*?</code>", "", section))
    effects = json.loads(changes.json(result))["effects"]
    (layer,) = next(e for e in effects if e["path"] == "logins.csv")["data"]["layers"]
    assert layer["rows"]["examples"][1]["new"]["<b>"] == MARKUP


def test_a_clone_compares_what_git_has_and_says_how_to_fetch_the_rest(stored):
    clone = stored.clone(option="--no-single-branch")
    result = compared(clone)
    assert {path for path, same in verdicts(result).items() if same is not None} == {
        "open",
        "open.csv",
    }
    assert data(result)["notes.md"].fetch is None
    (version, *_) = api.log("tanks.csv", where={"tank": "007"}, folder=clone.root)
    assert "not compared" in changes.log_text([version])
    (clone / "below").mkdir()
    result = api.diff("HEAD~2", "HEAD~", data=True, folder=clone / "below")
    for path in ("tiles", "plots.dbf"):
        clone.dvc(*data(result)[path].fetch.words[1:], cwd="below")
        assert verdicts(compared(clone))[path] is False


def test_the_workspace_serves_only_if_it_has_the_locked_bytes(stored):
    cached(stored, "HEAD", "tanks.csv").unlink(), cached(stored, "HEAD", "tiles").unlink()
    assert {verdicts(compared(stored, "HEAD~", None))[p] for p in ("tanks.csv", "tiles")} == {False}
    shutil.copy(cached(stored, "HEAD~", "tanks.csv"), stored / "tanks.csv")
    change = data(compared(stored, "HEAD~", None))["tanks.csv"]
    assert (change.same_data, str(change.fetch)) == (None, "`dvc fetch tanks.csv`")


def test_a_damaged_or_partial_cache_is_never_the_same_data(stored):
    file = cached(stored, "HEAD~", "tanks.csv")
    file.chmod(0o644)
    file.write_bytes(b"tank,level\n007,41.75\n008,3.5\n")
    file.chmod(0o444)
    listing = json.loads(cached(stored, "HEAD~", "cube.zarr").read_text())
    chunk = next(row["md5"] for row in listing if row["relpath"] == "c/1")
    (stored / f".dvc/cache/files/md5/{chunk[:2]}/{chunk[2:]}").unlink()
    result = verdicts(compared(stored))
    assert result["tanks.csv"] is None
    assert result["cube.zarr"] is None


def test_git_may_have_changed_line_endings_but_not_the_data(stored):
    for edit, expected in (((b"\n", b"\r\n"), False), ((b"009", b"900"), None)):
        for path in ("open.csv", "open/tanks.csv"):
            (stored / path).write_bytes((stored / path).read_bytes().replace(*edit))
        stored.commit()
        change = data(compared(stored, "HEAD~3", "HEAD"))["open.csv"]
        assert (change.same_data, change.fetch) == (expected, None)
    assert verdicts(compared(stored, "HEAD~3", "HEAD"))["open"] is False


def test_a_missing_extra_is_named(shared, monkeypatch):
    monkeypatch.delitem(sys.modules, "dvc_iso_lineage.diff.data.delimited", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(LineageError, match=r"pip install 'dvc-iso-lineage\[parquet\]'"):
        compared(shared)


@pytest.mark.parametrize("path", ["tanks.csv", "open.csv", "open/tanks.csv"])
def test_log_lists_only_the_versions_that_changed_the_row(path, shared):
    moved, first = api.log(path, where={"tank": "007"}, folder=shared.root)
    before, after = {"tank": "007", "level": "41.75"}, {"tank": "007", "level": "42.75"}
    assert moved.data.layers[0].rows.examples == (Row(before, after),)
    assert [(cause.name, cause.old, cause.new) for cause in moved.changes.causes] == [
        ("number", 1, 2)
    ]
    assert first.data.layers[0].rows.examples == (Row(None, before),)


def test_log_follows_a_feature_whose_attributes_are_another_output(shared):
    done = shared.tool("log", "plots.shp", "--where", "name=b", "--limit=2")
    assert re.findall(r"n \d -> \d", done.stdout) == ["n 2 -> 3", "n 1 -> 2"]
    done = shared.tool("log", "logins.csv", "--where=id=1", "--format=json")
    assert len(json.loads(done.stdout)["versions"]) == 3
    assert PASSWORD not in done.stdout


@pytest.mark.parametrize(
    ("path", "where", "message"),
    [
        ("tanks.csv", "tank=7", "has such a row"),
        ("tanks.csv", "tnak=007", "never had the column `tnak`. It had level and tank"),
        ("tanks.csv", "tank", "COLUMN=VALUE"),
        ("tiles", "a=1", "is a directory"),
        ("tiles/up.tif", "a=1", "is not a table"),
        ("plots.dbf", "name=a", "accompanies"),
        ("none.csv", "a=1", "No stage ever made"),
    ],
)
def test_log_says_why_it_finds_no_row(path, where, message, shared):
    assert message in shared.tool("log", path, "--where", where, status=2).stderr


def test_the_sensor_example_shows_real_output(empty):
    shutil.copytree(ROOT / "examples/sensor-series", empty.root, dirs_exist_ok=True)
    empty.sh("dvc-iso-lineage init").commit()
    empty.sh("dvc repro").commit()
    empty.sh("cp data/calibration-corrected.csv data/calibration.csv; dvc repro")
    (shown,) = re.findall(r"(?s)```text\n\$ (.*?)\n(.*?)```", empty.read("README.md"))
    printed = empty.tool(*shown[0].split()[1:]).stdout
    assert re.sub("commit .*", "", printed) == re.sub("commit .*", "", shown[1])
    assert len(api.log("daily.csv", where={"sensor": "park"}, folder=empty.root)) == 1

"""Real commands under the observer, without DVC around them."""

import ctypes
import hashlib
import os
import platform
import shutil
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import numpy
import pytest
import rasterio
from projects import ENV

from dvc_iso_lineage.files import store
from dvc_iso_lineage.model.config import Config, Tools
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.model.snapshot import Definition, Snapshot, Stage
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import fetched, inotify, observer, undeclared, wrapper
from dvc_iso_lineage.runs.receipts import Clerk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports opens")
IS_SANDBOXED = sys.platform != "linux" or "Seccomp:\t0" not in open("/proc/self/status").read()  # noqa: SIM115
needs_fanotify = pytest.mark.skipif(IS_SANDBOXED, reason="a sandbox may forbid fanotify")
FROM_C = "import rasterio\nrasterio.open('de' + 'm.tif').read()\n"


@pytest.fixture
def run(folder):
    """Give a function that runs a command as a stage's, and returns its masked receipt."""

    def run(command, deps=(), outs=(), config=None, preexec_fn=None, **env):
        stage = Definition("s", "dvc.yaml", "s", ".", (command,), (*deps,), (*outs,))
        snapshot = Snapshot({}, {"s": stage}, config=config or Config())
        project = Project(folder.root, folder.root, snapshot, pytest.fail)
        clerk, given = (
            Clerk(project),
            {**ENV, "PYTHONDONTWRITEBYTECODE": "", "no_proxy": "*", **env},
        )
        begun, options = (
            clerk.begin(Basis.MEASURED, stage),
            {"shell": True, "preexec_fn": preexec_fn},
        )
        receipt, variables = wrapper.measure(
            project, begun, [command], stage, folder.root, given, **options
        )
        assert receipt.exit_status == 0
        entry = Stage("s", "dvc.yaml", (command,), (), (), {})
        return clerk.finish(receipt, entry, stage, variables)

    return run


@pytest.fixture
def python(folder, run):
    def python(code, deps=(), **options):
        folder.write({"job.py": code})
        return run("python job.py", deps=("job.py", *deps), **options)

    return python


def sights(entries):
    return {entry.path: entry.undeclared for entry in entries}


def raster(path):
    size = {"width": 2, "height": 2, "count": 1, "dtype": "uint8"}
    with rasterio.open(path, "w", **size, transform=rasterio.Affine.scale(2)) as file:
        file.write(numpy.ones((1, 2, 2), "uint8"))


def program(folder, name, said="GDAL 3.13.3"):
    folder.write({name: f'#!/bin/sh\necho "{said}"\n'})
    (folder / name).chmod(0o755)
    return f"{os.path.normpath((folder / name).parent)}{os.pathsep}{ENV['PATH']}"


@contextmanager
def bystander(folder, names):
    loop = f"echo; while :; do cat {names} > /dev/null; sleep 0.01; done"
    with subprocess.Popen(["sh", "-c", loop], cwd=folder.root, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        yield
        other.kill()


@pytest.fixture
def address(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (tmp_path / "served").mkdir()
    handler = partial(Handler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


# Files


def test_a_table_and_a_module_are_seen_also_from_bytecode(folder, python):
    folder.write({"lib/units.py": "", "a b\n.csv": "1", "declared/x.csv": "", "unread.csv": ""})
    code = "import lib.units; open('a b\\n.csv'); open('declared/x.csv'); open('extra.csv', 'w')"
    for _ in range(2):
        receipt = python(code, deps=["declared"])
        assert sights(receipt.read) == {"a b\n.csv": "seen", "lib/units.py": "seen"}
        assert sights(receipt.written) == {"extra.csv": "seen"}
        assert receipt.is_fully_observed
    assert (folder / "lib/__pycache__").exists()
    assert receipt.read[0].digest == hashlib.md5(b"1").hexdigest()


def test_what_a_run_made_itself_is_no_input(folder, python):
    folder.write({"old.log": "earlier\n", "state.txt": "1"})
    receipt = python(
        """\
        import contextlib, os, tempfile
        os.listdir(".")
        with contextlib.suppress(OSError):
            open("cache.txt")
        open("cache.txt", "w").write("1"), open("cache.txt").read()
        with tempfile.NamedTemporaryFile(dir=".") as scratch:
            open(scratch.name).read()
        open("old.log", "a").write("more")
        os.makedirs("new/deep"), open("new/deep/a.part", "w")
        os.rename("new/deep/a.part", "new/deep/a")
        open("new/out", "w")
        count = open("state.txt").read()
        open("state.txt", "w").write(count + "1")
        """,
        outs=["new/out"],
    )
    assert [(entry.path, entry.hash) for entry in receipt.read] == [("state.txt", None)]
    assert [*sights(receipt.written)] == ["cache.txt", "new/deep/a", "old.log", "state.txt"]
    assert receipt.is_fully_observed


def test_an_input_that_the_run_used_up_is_still_told(folder, python, run):
    folder.write({"moved.csv": "", "replaced.csv": "", "linked.csv": "", "eaten.csv": ""})
    receipt = python(
        """\
        import os
        open("moved.csv"), os.rename("moved.csv", "done.csv")
        open("replaced.csv"), open("new", "w"), os.replace("new", "replaced.csv")
        os.link("linked.csv", "link"), open("link"), os.remove("link")
        """
    )
    unhashed = [entry.path for entry in receipt.read if not entry.hash]
    assert unhashed == ["linked.csv", "moved.csv", "replaced.csv"]
    assert run("cat eaten.csv; rm eaten.csv").coverage.gaps == ("unattributed",)


def test_a_cache_that_is_named_after_the_project_does_not_give_its_path_away(folder, python):
    receipt = python("import os; open('main-' + os.getcwd().replace('/', '-') + '-job', 'w')")
    assert [*sights(receipt.written)] == ["main-***-job"]


def test_what_gits_status_reads_is_only_counted(folder, python):
    folder.write({"README.md": "", "a.csv": ""}).git("init", "-q")
    folder.commit()
    folder.write({"README.md": "edited", "a.csv": "edited"})
    receipt = python("import pyproj, scmrepo.git\nscmrepo.git.Git('.').status(), open('a.csv')")
    assert (sights(receipt.read), receipt.coverage.unattributed) == ({"a.csv": "seen"}, 1)


def without_privilege():
    """Without CAP_SYS_ADMIN, fanotify treats root as any user."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(24, 21, 0, 0, 0) == 0


@needs_fanotify
@pytest.mark.parametrize("preexec_fn", [None, without_privilege])
def test_compiled_code_is_seen_and_a_bystander_is_not(folder, python, preexec_fn):
    raster(folder / "dem.tif")
    with bystander(folder.write({"diary.txt": "", "named.csv": ""}), "diary.txt named.csv"):
        receipt = python(FROM_C + "if False: open('named.csv')", preexec_fn=preexec_fn)
    assert sights(receipt.read) == {"dem.tif": "seen"}
    assert (receipt.coverage.gaps, receipt.coverage.unattributed) == (("unattributed",), 2)
    assert receipt.packages["rasterio"] == version("rasterio")
    assert receipt.packages["attrs"] == version("attrs")  # It is imported as `attr`.
    assert "dvc-iso-lineage" not in receipt.packages


@needs_fanotify
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_worker_reports_before_its_pool_kills_it(folder, python, method):
    raster(folder / "dem.tif")
    receipt = python(
        f"""\
        import multiprocessing
        def total(name):
            import rasterio
            return rasterio.open(name + ".tif").read().sum()
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                pool.map(total, ["dem"])
        """
    )
    assert sights(receipt.read) == {"dem.tif": "seen"}
    assert "rasterio" in receipt.tools


@needs_fanotify
def test_a_file_behind_a_link_has_the_links_name(folder, python, tmp_path):
    for name in (tmp_path / "far.tif", folder / "near.tif", folder / "picked.tif"):
        raster(name)
    (folder / "split").mkdir()
    links = {
        "dem.tif": tmp_path / "far.tif",
        "latest.tif": "near.tif",
        "split/a.tif": "../picked.tif",
    }
    for link, target in links.items():
        (folder / link).symlink_to(target)
    code = FROM_C + "rasterio.open('latest.tif'), rasterio.open('split/a.tif')"
    receipt = python(code, deps=["latest.tif", "split"])
    assert sights(receipt.read) == {"dem.tif": "seen"}
    assert receipt.is_fully_observed


def test_a_shell_stage_has_the_files_that_it_names_and_that_were_opened(folder, run):
    script = (
        "# notes.md\ncat d.* table.csv $PWD/deep/x.csv t_$n.txt\nif false; then cat never.csv; fi\n"
    )
    names = "d.shp d.dbf table.csv deep/x.csv other/x.csv t_1.txt never.csv notes.md".split()
    folder.write(dict.fromkeys(names, "") | {"job.sh": script})
    command = "n=1 sh job.sh > extra.txt"
    receipt = run(command, deps=["d.shp"])
    exact = ["d.dbf", "deep/x.csv", "job.sh", "table.csv"]
    assert sights(receipt.read) == dict.fromkeys(sorted([*exact, "t_1.txt"]), "inferred")
    assert sights(receipt.written) == {"extra.txt": "inferred"}
    # Beside a bystander, a wildcard is no longer enough.
    with bystander(folder.write({"t_diary.txt": ""}), "t_diary.txt notes.md other/x.csv"):
        receipt = run(f"{command}; sleep 0.2", deps=["d.shp"])
    assert [*sights(receipt.read)] == exact
    assert receipt.coverage.unattributed == 4


def test_many_files_are_one_entry(folder, python):
    tiles = {f"{name}/{n}.bin": str(n) for name in ("all", "some", "most") for n in range(150)}
    folder.write(tiles | {"all/README": "", "few/a.csv": "", "few/b.csv": ""})
    receipt = python(
        """\
        for name, count in ("all", 150), ("some", 12), ("most", 120):
            for n in range(count):
                open(f"{name}/{n}.bin").close()
        open("few/a.csv"), open("few/b.csv")
        """
    )
    assert [(e.path, e.hash.kind, e.nfiles, len(e.files)) for e in receipt.read] == [
        ("all", "directory md5", 151, 0),
        ("few/a.csv", "md5", None, 0),
        ("few/b.csv", "md5", None, 0),
        ("most", "listing md5", 120, 0),
        ("some", "listing md5", 12, 12),
    ]
    assert len(store.file_of(receipt)[1]) < 5000


def test_a_list_that_was_cut_says_so(folder, python, monkeypatch):
    monkeypatch.setattr(undeclared, "MAX_ENTRIES", 3)
    monkeypatch.setattr(undeclared, "MAX_HASHED", 4)
    folder.write({f"{n}.csv": "x" * 5 * n for n in range(6)})
    receipt = python("for n in range(6): open(f'{n}.csv')")
    assert receipt.coverage.gaps == ("too many",)
    assert [(bool(entry.hash), entry.size) for entry in receipt.read[:2]] == [(True, 0), (False, 5)]


def test_too_many_folders_are_a_gap(folder, python, monkeypatch):
    monkeypatch.setattr(inotify, "MAX_WATCHES", 2)
    folder.write({f"{name}/x.csv": "" for name in "abc"})
    receipt = python("open('c/x.csv')")
    assert (sights(receipt.read), receipt.coverage.gaps) == ({"c/x.csv": "seen"}, ("too many",))


def test_environments_and_dvcs_own_files_are_no_inputs(folder, python):
    names = [
        "env/pyvenv.cfg",
        "env/lib/x.csv",
        "dvc.lock",
        "a.dvc",
        ".dvc/config",
        "metadata/lineage.xml",
    ]
    folder.write(dict.fromkeys(names, ""))
    receipt = python(f"for name in {names}: open(name)")
    assert (receipt.read, receipt.is_fully_observed) == ((), True)


def test_a_small_file_that_may_hold_a_secret_gets_no_hash(folder, python):
    folder.git("init", "-q")
    private = {".env": "A=1", "db.json": '{"password": "Fake4x9"}', "users.csv": "a,password"}
    files = private | {
        "bäre.txt": "Fake4",
        "ignored.csv": "a,1",
        "tokens.py": "",
        "plain.json": "{}",
    }
    folder.write(files | {".gitignore": "bäre.txt\nignored.csv\nsession\n"})
    receipt = python(f"for name in {[*files]}: open(name)\nopen('session', 'w').write('Fake4')")
    assert receipt.coverage.unhashed == (*private,)
    hashed = {entry.path: bool(entry.hash or entry.size) for entry in receipt.read}
    assert hashed == {"bäre.txt": False, "ignored.csv": True, "plain.json": True, "tokens.py": True}
    assert [(entry.path, entry.hash, entry.size) for entry in receipt.written] == [
        ("session", None, None)
    ]


def test_a_folder_of_secrets_gets_no_hash_and_data_with_such_a_name_does(folder, python):
    names = ["env/rain.csv", "tokens.csv", *(f"secrets/{n}.txt" for n in range(11))]
    folder.write(dict.fromkeys(names, "a,1"))
    hashed = {entry.path: bool(entry.hash) for entry in python(f"[*map(open, {names})]").read}
    assert hashed == {"env/rain.csv": True, "secrets": False, "tokens.csv": True}


# Addresses


@pytest.mark.parametrize(
    "code",
    [
        "import urllib.request as r\nfetch = lambda url: r.urlopen(url).read()",
        "from requests import get as fetch",
        "from httpx import get as fetch",
        "import fsspec\nfetch = fsspec.filesystem('http').cat",
        "import rasterio\nfetch = lambda url: rasterio.open(url).read()",
    ],
    ids=["urllib", "requests", "httpx", "fsspec", "gdal"],
)
def test_what_was_fetched_is_seen_without_its_keys(python, address, tmp_path, code):
    (tmp_path / "served/Fake-hunter2").mkdir()
    raster(tmp_path / "served/Fake-hunter2/dem.tif")
    code += f"""
import contextlib, os
os.environ["MAP_PASSWORD"] = "Fake-" + "hunter2"
fetch("{address}/" + os.environ["MAP_PASSWORD"] + "/dem.tif?k=" + "Fake4")
with contextlib.suppress(Exception):
    fetch("{address}/absent.tif")
"""
    receipt = python(code)
    assert [entry.path.rpartition(address[-5:])[2] for entry in receipt.read] == [
        "/***/dem.tif?***"
    ]
    assert receipt.read[0].undeclared == "seen"


def test_an_address_in_a_command_is_seen_only_if_it_was_given_to_a_fetcher(folder, run):
    path = program(folder, "../tools/curl", "curl 8.1.0")
    command = "curl https://example.org/a.zip && curl -T a https://example.org/up; echo https://example.org/cite"
    assert sights(run(command, PATH=path).read) == {
        "https://example.org/a.zip": "seen",
        "https://example.org/cite": "inferred",
        "https://example.org/up": "inferred",
    }
    assert run("curl https://example.org/a", deps=["https://example.org/a"], PATH=path).read == ()


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("https://me:Fake4@example.org/a#b", "https://example.org/a"),
        ("/vsis3/bucket/a.tif", "s3://bucket/a.tif"),
        ("/vsizip//vsicurl/https://example.org/a.zip", "https://example.org/a.zip"),
        ("/vsicurl?url=https%3A%2F%2Fexample.org%2Fa%3Fk%3D1", "https://example.org/a?***"),
        (f"https://example.org/csv/{'0f' * 16}/world", "https://example.org/csv/***/world"),
        ("http://169.254.169.254/latest/meta-data", ""),
    ],
)
def test_an_address_is_cleaned(given, stored):
    assert fetched.cleaned(given) == stored


def test_tiles_are_one_address():
    tiles = (f"https://example.org/t/{x}/{y}.png" for x in range(12) for y in range(3))
    entries = fetched.entries([*tiles, "https://example.org/a.csv"], (), (), set())
    assert [entry.path for entry in entries] == [
        "https://example.org/a.csv",
        "https://example.org/t",
    ]


# Programs


def test_only_a_program_that_ran_has_its_version(folder, run):
    program(folder, "../new/gdalinfo"), program(folder, "../new/gdalwarp")
    program(folder, "../old/gdalinfo", "GDAL 3.6.2"), program(folder, "../old/jq", "jq-1.6")
    path = program(folder, "../old/gdalwarp", "GDAL 3.6.2")
    folder.write(
        {"Makefile": "all:\n\t@sh inner.sh\n", "inner.sh": "gdalwarp\nfalse && jq || true\n"}
    )
    receipt = run("make", PATH=path)
    assert (receipt.tools["GDAL (command line)"], "jq" in receipt.tools) == ("3.6.2", False)
    assert {"make", "gdalwarp"} <= {*receipt.programs}
    assert "GDAL (command line)" not in run("PATH=../new:$PATH gdalwarp", PATH=path).tools
    started = "import subprocess as s; s.run('gdal' + 'warp', env={'PATH': '../new'})"
    assert run(f'python -c "{started}"', PATH=path).tools["GDAL (command line)"] == "3.13.3"


def test_a_scheduler_is_a_gap(folder, run):
    assert run("sbatch job", PATH=program(folder, "../tools/sbatch")).coverage.gaps == (
        "elsewhere",
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_has_the_packages_that_it_loaded(folder, run):
    folder.write({"job.R": "library(splines)\nif (FALSE) grid::unit(1)\n"})
    tools = run("Rscript job.R").tools
    assert (tools["splines (R)"], "grid (R)" in tools) == (tools["Rscript"], False)


# Layers that are not there


def killed_for_fanotify():
    """Install the strictest filter that a sandbox could have."""
    number = {"x86_64": 300, "aarch64": 262}[platform.machine()]
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x80000000), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc = ctypes.CDLL(None)
    assert libc.prctl(38, 1, 0, 0, 0) == 0
    assert libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0


def test_without_fanotify_compiled_reads_are_inferred_or_counted(folder, python):
    raster(folder / "dem.tif"), raster(folder / "named.tif")
    receipt = python(FROM_C + "rasterio.open('named.tif')", preexec_fn=killed_for_fanotify)
    assert sights(receipt.read) == {"named.tif": "inferred"}
    assert receipt.coverage.gaps == ("inferred", "unattributed")


def test_without_inotify_nothing_is_claimed_of_other_programs(folder, run, python, monkeypatch):
    monkeypatch.setattr(observer, "Inotify", lambda _: os.open("/absent", 0))
    path = program(folder.write({"a.csv": ""}), "../tools/jq", "jq-1.6")
    receipt = run("jq a.csv > b.csv", PATH=path)
    assert (receipt.read, sights(receipt.written)) == ((), {"b.csv": "inferred"})
    assert (receipt.coverage.gaps, receipt.tools["jq"]) == (("unwatched",), "1.6")
    assert "jq" not in run("true || jq", PATH=path).tools
    assert sights(python("open('a.csv')").read) == {"a.csv": "seen"}


def test_without_the_probe_a_module_is_inferred(folder, run):
    folder.write({"job.py": "import helper", "helper.py": ""})
    for _ in range(2):
        assert sights(run("python -E job.py", deps=["job.py"]).read) == {"helper.py": "inferred"}


def test_one_key_turns_it_off(folder, python):
    config = Config(observe=False, tools=Tools(libraries=("yaml",)))
    folder.write({"a.csv": ""})
    code = "import sys, yaml; open('a.csv'); assert '_lineage_observer' not in sys.modules"
    receipt = python(code, config=config)
    assert (receipt.read, receipt.coverage, receipt.packages) == ((), None, {})
    assert {"Python", "yaml"} <= receipt.tools.keys()


def test_a_python_behaves_as_it_does_alone(folder, run):
    folder.write(
        {
            "job.py": """\
            import http.client, inspect, os, threading, pyproj
            print(os.open("job.py", os.O_RDONLY), len(os.listdir("/proc/self/task")))
            print(inspect.signature(http.client.HTTPConnection.getresponse))
            print(threading.active_count())
            if not (child := os.fork()):
                os._exit(7)
            print(os.waitpid(child, 0)[1])
            os.closerange(3, 1000)
            os.dup2(os.open("job.py", os.O_RDONLY), 200)
            for _ in range(600):
                open("job.py").close()
            print(os.read(200, 6))
            """
        }
    )
    run("python -W error job.py > said 2>&1")
    assert folder.read("said") == folder.run("python", "-W", "error", "job.py").stdout

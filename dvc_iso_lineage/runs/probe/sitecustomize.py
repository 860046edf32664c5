"""Report a Python's version and libraries. This runs in the user's Python, not in ours.

It starts the observer, and notes at exit which libraries were loaded. It must never fail, print or
take long, in any Python from 2.7 on. So it has its types in comments and imports next to nothing.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# The file that every Python of one run appends to, and further libraries to look for.
REPORT, MORE = "LINEAGE_TOOLS_FILE", "LINEAGE_LIBRARIES"

_SAME_NAME = """cartopy dask duckdb fiona geopandas h5py laspy netCDF4 numpy pandas pdal polars
    pyarrow pyogrio pyproj rasterio rasterstats rioxarray scipy shapely torch xarray zarr """
# The name that each module is installed under.
LIBRARIES = {name: name for name in (_SAME_NAME + os.environ.get(MORE, "")).split()}
LIBRARIES.update({"osgeo.gdal": "GDAL", "sklearn": "scikit-learn"})

# Each of these may carry a GDAL, PROJ or GEOS of its own.
NATIVE = {
    "rasterio": {
        "GDAL": lambda module: module.__gdal_version__,
        "PROJ": lambda module: module.__proj_version__,
        "PROJ data": lambda module: proj_data(module._env.get_proj_data_search_paths()),
    },
    "pyogrio": {"GDAL": lambda module: module.__gdal_version_string__},
    "fiona": {"GDAL": lambda module: module.__gdal_version__},
    "pyproj": {
        "PROJ": lambda module: module.proj_version_str,
        "PROJ data": lambda module: proj_data(module.datadir.get_data_dir().split(os.pathsep)),
    },
    "shapely": {"GEOS": lambda module: module.geos_version_string},
}  # type: dict[str, dict[str, Callable[[Any], Any]]]


def proj_data(folders):
    # type: (list[str]) -> str | None
    """Read the versions of the grids and of the EPSG registry from the first proj.db."""
    import sqlite3

    for file in (os.path.join(folder, "proj.db") for folder in folders):
        if os.path.isfile(file):
            database = sqlite3.connect(file)
            try:
                rows = dict(database.execute("select key, value from metadata"))
            finally:
                database.close()
            return "%s with EPSG %s" % (rows["PROJ_DATA.VERSION"], rows["EPSG.VERSION"])
    return None


def _line(name, version, of):
    # type: (str, Callable[[Any], Any], Any) -> str
    try:
        number = version(of)
        return "tool\t%s\t%s\0" % (name, number) if number else ""
    except Exception:
        return ""


def _installed(name):
    # type: (str) -> str
    from importlib import metadata

    return metadata.version(LIBRARIES[name])


def _loaded(name):
    # type: (str) -> Any
    # Asking the module itself could run its __getattr__, which may print a warning.
    return vars(sys.modules[name]).get("__version__") or _installed(name)


def loaded():
    # type: () -> str
    lines = ""
    for name in (library for library in LIBRARIES if sys.modules.get(library)):
        lines += _line(LIBRARIES[name], _loaded, name)
        for native, version in NATIVE.get(name, {}).items():
            lines += _line("%s (%s)" % (native, name), version, sys.modules[name])
    return lines


def _append(file, records):
    # type: (str, str) -> None
    """Append in one write, as many processes share the file. Once the run is over, it is gone."""
    handle = os.open(file, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
    try:
        encode = getattr(os, "fsencode", str)  # type: Any
        content = encode(records)
        written = os.write(handle, content)
        if written < len(content):  # The disk is full. A later record must not complete this one.
            os.ftruncate(handle, os.lseek(handle, 0, os.SEEK_CUR) - written)
    finally:
        os.close(handle)


def _report(file, records, _this=None):
    # type: (str, Callable[[], str], object) -> None
    try:
        _append(file, records())
    except Exception:
        pass


def _python():
    # type: () -> str
    return "tool\tPython\t%s\0" % sys.version.split()[0]


def _observe(file):
    # type: (str) -> None
    """The report begins with a plan, unless observing is off. An empty record ends that."""
    try:
        with open(file, "rb") as report:
            plan = report.read(2**20).partition(b"\0\0")[0]
        if plan.startswith(b"root\t") and hasattr(sys, "addaudithook"):
            import atexit

            observer = __import__("_lineage_observer").Observer
            started = observer(plan, lambda records: _append(file, records), loaded)
            atexit.register(started.end)
            started.start()
    except Exception:
        pass


def _watch():
    # type: () -> None
    this = sys.modules.pop("sitecustomize")
    # The `run` wrapper is a Python too, but not one of the stage's tools.
    started_as = getattr(sys, "orig_argv", ())[1:3]
    is_wrapper = any(word.endswith(("dvc-iso-lineage", "dvc_iso_lineage")) for word in started_as)
    if REPORT in os.environ and not is_wrapper:
        import atexit

        _report(os.environ[REPORT], _python)  # Now, in case it ends without its exit handlers.
        # Python 2 empties a module once nothing refers to it.
        atexit.register(_report, os.environ[REPORT], loaded, this)
        _observe(os.environ[REPORT])
    # Step aside for the sitecustomize that this one hides.
    ours = os.path.join("dvc_iso_lineage", "runs", "probe")
    sys.path[:] = [folder for folder in sys.path if not folder.endswith(ours)]
    first, _, rest = os.environ.get("PYTHONPATH", "").partition(os.pathsep)
    if first.endswith(ours):  # The program and its children get the variable as the user set it.
        os.environ["PYTHONPATH"] = rest
        if not rest:
            del os.environ["PYTHONPATH"]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = this
        if "sitecustomize" not in (getattr(error, "name", None) or str(error)):
            raise


if __name__ == "sitecustomize":
    _watch()

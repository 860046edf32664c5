"""Report a Python's version and libraries. This runs in the user's Python, not in ours.

On PYTHONPATH, it notes at exit which libraries were loaded. As a script, it notes which
are installed. It uses the standard library alone, and must never make the program fail.
"""

from __future__ import annotations

import atexit
import contextlib
import importlib
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow every Python that the command starts.
if TYPE_CHECKING:
    from typing import Any

REPORTS = "LINEAGE_TOOLS_FOLDER"

_SAME_NAME = """cartopy dask duckdb fiona geopandas h5py laspy netCDF4 numpy pandas pdal polars
    pyarrow pyogrio pyproj rasterio rasterstats rioxarray scipy shapely torch xarray zarr"""
# By module, the name that each is installed under.
LIBRARIES = {name: name for name in _SAME_NAME.split()}
LIBRARIES.update({"osgeo.gdal": "GDAL", "sklearn": "scikit-learn"})

# Each of these may carry a GDAL, PROJ or GEOS of its own.
NATIVE: dict[str, dict[str, Any]] = {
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
}


def proj_data(folders: list[str]) -> str | None:
    """Read the versions of the grids and of the EPSG registry from the first proj.db."""
    import pathlib
    import sqlite3

    for folder in folders:
        file = pathlib.Path(folder, "proj.db").absolute()
        if file.is_file():
            with contextlib.closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as db:
                found = dict(db.execute("select key, value from metadata"))
            return f"{found['PROJ_DATA.VERSION']} with EPSG {found['EPSG.VERSION']}"
    return None


def loaded() -> dict[str, Any]:
    tools = {"Python": sys.version.split()[0]}
    for name in LIBRARIES.keys() & sys.modules.keys():
        with contextlib.suppress(Exception):
            tools[LIBRARIES[name]] = sys.modules[name].__version__
        for native, version in NATIVE.get(name, {}).items():
            with contextlib.suppress(Exception):
                tools[f"{native} ({name})"] = version(sys.modules[name])
    return tools


def installed() -> dict[str, Any]:
    from importlib import metadata

    tools = {}
    for module, name in LIBRARIES.items():
        with contextlib.suppress(Exception):
            tools[name] = metadata.version(name)
            if module in NATIVE:
                importlib.import_module(module)
    return {**tools, **loaded()}


def lines(tools: dict[str, Any]) -> str:
    return "".join(f"{name}\t{version}\n" for name, version in tools.items() if version)


def report(file: str) -> None:
    with contextlib.suppress(Exception), open(file, "a", encoding="utf-8") as stream:
        stream.write(lines(loaded()))


def watch() -> None:
    if REPORTS in os.environ:
        file = os.path.join(os.environ[REPORTS], str(os.getpid()))
        report(file)  # In case it ends without its exit handlers.
        atexit.register(report, file)
    # Step aside for the sitecustomize that this one hides.
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
    this = sys.modules.pop("sitecustomize")
    try:
        importlib.import_module("sitecustomize")
    except ModuleNotFoundError:
        sys.modules["sitecustomize"] = this


if __name__ == "__main__":
    sys.stdout.write(lines(installed()))
elif __name__ == "sitecustomize":
    watch()

"""Rasters, NetCDF and Zarr, held to what NumPy finds in the whole arrays."""

import json
import re
import shutil
import subprocess

import netCDF4
import numpy as np
import pytest
import rasterio
import zarr

from dvc_iso_lineage.diff.data import cells, rasters
from dvc_iso_lineage.model.changes import Cells

pytestmark = pytest.mark.filterwarnings("ignore")

PLACE = rasterio.Affine(100, 0, 4_000_000, 0, -100, 3_000_000)
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}
RAMP = np.arange(-800, 800).reshape(40, 40).astype("i2")


def raster(path, values, then=None, **options):
    values = values.reshape(-1, *values.shape[-2:])
    count, height, width = values.shape
    profile = {"driver": "GTiff", "crs": "EPSG:3035", "transform": PLACE, "dtype": values.dtype}
    with rasterio.open(
        path, "w", width=width, height=height, count=count, **profile | options
    ) as f:
        f.write(values)
        if then:
            then(f)
    return path


def netcdf(path, values, attrs=(), about=(), lat=50.0, form="NETCDF4", **options):
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.setncatts(dict(about))
        for name, size in zip(("time", "lat", "lon"), values.shape, strict=True):
            file.createDimension(name, size)
        file.createVariable("lat", "f8", ("lat",))[:] = lat + np.arange(values.shape[1])
        heat = file.createVariable("heat", values.dtype, ("time", "lat", "lon"), **options)
        heat.set_auto_maskandscale(False)
        heat[:] = values
        heat.setncatts(dict(attrs))
    return path


def store(path, values, version=3, attrs=None, **options):
    group = zarr.open_group(path, mode="w", zarr_format=version, attributes=attrs)
    kind = str if values.dtype.kind == "U" else values.dtype
    group.create_array("heat", shape=values.shape, dtype=kind, **options)[...] = values
    return path


def changed(values, at, by):
    copy = values.copy()
    copy[at] += by
    return copy


def differing(change):
    (layer,) = (layer for layer in change.layers if layer.differs)
    assert change.same_data is False
    return layer


@pytest.mark.parametrize("seed", range(30))
def test_random_edits_are_what_numpy_finds(seed, versions, compare, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(cells, "BLOCK", int(random.choice([50, 700, 10_000])))
    monkeypatch.setattr(cells, "LARGEST_BLOCK", int(random.choice([90, 10_000])))
    shape = (*map(int, random.integers(1, (4, 50, 50))),)
    old = random.integers(0, 9, shape).astype(random.choice(["u1", "i2", "f4", "f8"]))
    new = old.copy()
    for _ in range(3):
        patch = tuple(slice(start := random.integers(size), start + 6) for size in shape)
        new[patch] = random.integers(0, 9, new[patch].shape)
    paths = versions(["a.tif", "a.nc", "a.zarr"][seed % 3])
    for path, values in zip(paths, (old, new), strict=True):
        chunk = (*map(int, random.integers(1, np.add(shape, 1))),)
        if path.suffix == ".tif":
            layout = {"interleave": random.choice(["band", "pixel"])} if seed % 2 else TILES
            raster(path, values, nodata=8, compress="lzw", **layout)
        elif path.suffix == ".nc":
            netcdf(path, values, fill_value=8, chunksizes=chunk)
        else:
            store(path, values, 2 + seed % 2, fill_value=8, chunks=np.maximum(chunk, 9).tolist())

    counted = differing(compare(*paths)).cells
    sizes = abs(new.astype(float) - old)[(old != new) & (old != 8) & (new != 8)]
    assert (counted.total, counted.changed) == (old.size, sizes.size)
    assert (counted.largest, counted.mean) == (sizes.max(), pytest.approx(sizes.mean()))
    assert counted.to_nodata == ((old != 8) & (new == 8)).sum()
    assert counted.from_nodata == ((old == 8) & (new != 8)).sum()
    window = [[places.min(), places.max()] for places in np.nonzero(old != new)]
    assert [*counted.window.values()][-2:] == window[-2:]


@pytest.mark.skipif(not shutil.which("gdalcompare.py"), reason="needs GDAL's Python scripts")
def test_gdalcompare_agrees(versions, compare):
    old, new = versions("a.tif")
    raster(old, RAMP), raster(new, changed(RAMP, np.s_[3:30:2, 5:9], 7))
    said = subprocess.run(["gdalcompare.py", old, new], capture_output=True, text=True).stdout
    counted = differing(compare(old, new)).cells
    theirs = re.findall(r"(?:Pixels Differing|Maximum Pixel Difference): ([\d.]+)", said)
    assert [counted.changed, counted.largest] == [*map(float, theirs)]


def test_the_box_holds_the_edges_of_the_changed_cells(versions, compare):
    old, new = versions("a.tif")
    bands = np.stack([RAMP] * 3)
    raster(old, bands), raster(new, changed(bands, np.s_[1, 10:12, 20:25], -3))
    window = {"band": [2, 2], "row": [10, 11], "column": [20, 24]}
    box = {"x": [4_002_000, 4_002_500], "y": [2_998_800, 2_999_000]}
    assert differing(compare(old, new)).cells == Cells(4800, 10, 0, 0, 3, 3, window, box)


@pytest.mark.parametrize(
    "options",
    [{"compress": "deflate", "zlevel": 9}, {"predictor": 2}, TILES, {"endianness": "big"}],
)
def test_another_way_to_store_cells_is_the_same_data(options, versions, compare):
    old, new = versions("a.tif")
    raster(old, RAMP, compress="deflate", zlevel=1)
    raster(new, RAMP, lambda f: f.update_tags(made="today"), **{"compress": "deflate"} | options)
    change = compare(old, new)
    assert (change.same_data, change.metadata) == (True, ("made",))


@pytest.mark.parametrize(
    ("values", "options", "told", "counts"),
    [
        (RAMP, {"nodata": 5}, {"nodata": "5.0"}, (0, 1)),
        (RAMP.view("u2"), {}, {"type": "uint16"}, (800, 0)),
        (RAMP, {"then": lambda f: setattr(f, "scales", [2])}, {"scale": 2}, (1599, 0)),
        (RAMP, {"then": lambda f: setattr(f, "units", ["m"])}, {"unit": "m"}, (0, 0)),
        (RAMP, {"then": lambda f: f.write_mask(RAMP < 790)}, {}, (0, 10)),
        (RAMP.byteswap(), {"endianness": "big"}, {}, ((RAMP.byteswap() != RAMP).sum(), 0)),
        (RAMP.cumsum(1, "i2"), {"predictor": 2}, {}, (1559, 0)),
        (RAMP, {"crs": "EPSG:3857"}, {"reference system": "EPSG:3857"}, None),
        (RAMP.reshape(20, 80), {}, {"size": "80 x 20"}, None),
        (
            RAMP,
            {"transform": rasterio.Affine(100, 0, 4_000_100, 0, -100, 3_000_000)},
            {"geotransform": "4000100.0, 100.0, 0.0, 3000000.0, 0.0, -100.0"},
            None,
        ),
    ],
)
def test_equal_bytes_under_another_header_differ(values, options, told, counts, versions, compare):
    old, new = versions("a.tif")
    raster(old, RAMP, compress="lzw"), raster(new, values, compress="lzw", **options)
    layer = differing(compare(old, new))
    assert (layer.new, layer.is_other_grid) == (told, counts is None)
    assert (layer.cells and (layer.cells.changed, layer.cells.to_nodata)) == counts


def test_only_tiles_with_other_bytes_are_decoded(versions, compare, monkeypatch):
    old, new = versions("a.tif")
    empty = np.zeros((64, 64), "u1")
    for path, values in ((old, empty), (new, changed(empty, (40, 40), 1))):
        raster(path, changed(values, (0, 0), 1), compress="lzw", sparse_ok=True, **TILES)
    blocks, read = [], rasters._read
    monkeypatch.setattr(cells, "BLOCK", 1)
    monkeypatch.setattr(rasters, "_read", lambda *a: blocks.append(a[-1][1:]) or read(*a))
    assert differing(compare(old, new)).cells.changed == 1
    assert blocks == [np.s_[32:48, 32:48]] * 2


@pytest.mark.parametrize(
    ("kind", "before", "after", "counts"),
    [
        ("f4", [np.nan, 0.1], [-np.nan, 0.3], (1, 0, pytest.approx(0.2))),
        ("f4", [1, 0.0], [np.nan, -0.0], (1, 1, 0)),
        ("f8", [np.inf, 1], [np.inf, np.nextafter(1, 2)], (1, 0, 2**-52)),
        ("f8", [np.inf, 1], [-np.inf, 1], (1, 0, np.inf)),
        ("u1", [255, 0], [0, 1], (2, 0, 255)),
        ("i8", [2**62, 0], [2**62 + 1, 0], (1, 0, 1)),
        ("c8", [1j, 0], [3j, 0], (1, 0, 2)),
    ],
)
def test_numbers_are_compared_exactly(kind, before, after, counts, versions, compare):
    old, new = versions("a.tif")
    raster(old, np.array([before], kind)), raster(new, np.array([after], kind))
    counted = differing(compare(old, new)).cells
    assert (counted.changed, counted.to_nodata, counted.largest) == counts


def test_an_ascii_grid_keeps_all_its_digits(versions, compare):
    for path, value in zip(paths := versions("a.asc"), ("1.00000001", "1.00000002"), strict=True):
        path.write_text(f"ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n{value} 2\n")
    assert differing(compare(*paths)).cells.changed == 1


def test_a_second_page_and_a_world_file_count(versions, compare):
    old, new = versions("a.tif")
    for path, by in ((old, 0), (new, 1)):
        raster(path, RAMP), raster(path, RAMP + by, append_subdataset=True)
    assert differing(compare(old, new)).name == "page 2"
    for path, left in ((old, 5), (new, 6)):
        raster(path, RAMP, crs=None, transform=None)
        path.with_suffix(".tfw").write_text(f"1\n0\n0\n-1\n{left}\n0\n")
    assert differing(compare(old, new)).is_other_grid


def test_the_names_of_classes_are_not_read_so_nothing_is_called_the_same(versions, compare):
    for path, name in zip(paths := versions("a.tif"), ("wood", "moor"), strict=True):
        names = f"<CategoryNames><Category>{name}</Category></CategoryNames>"
        band = f'<PAMDataset><PAMRasterBand band="1">{names}</PAMRasterBand></PAMDataset>'
        raster(path, RAMP).with_suffix(".tif.aux.xml").write_text(band)
    assert compare(*paths).same_data is None


CUBE = RAMP.reshape(4, 20, 20)


def test_netcdf_written_again_is_the_same_data(versions, compare):
    old, new = versions("a.nc")
    netcdf(old, CUBE, about={"history": "Monday"}, form="NETCDF3_CLASSIC")
    netcdf(new, CUBE.astype(">i2"), about={"history": "Friday"}, zlib=True, endian="big")
    change = compare(old, new)
    assert (change.same_data, change.metadata) == (True, ("history",))


def test_a_variable_is_unpacked_and_placed_by_its_coordinates(versions, compare):
    old, new = versions("a.nc")
    packing = {"scale_factor": 0.25, "add_offset": 273}
    netcdf(old, CUBE, packing), netcdf(new, changed(CUBE, np.s_[2, 3:5, 7], 2), packing)
    window = {"time": [2, 2], "lat": [3, 4], "lon": [7, 7]}
    expected = Cells(1600, 2, 0, 0, 0.5, 0.5, window, {"lat": [53, 54]})
    assert differing(compare(old, new)).cells == expected


@pytest.mark.parametrize(
    ("options", "name", "is_other_grid"),
    [
        ({"attrs": {"units": "K"}}, "units", False),
        ({"attrs": {"add_offset": 1}}, "add_offset", False),
        ({"lat": 50.5}, "lat", True),
        ({"about": {"crs": "EPSG:4258"}}, "crs", True),
        ({"values": CUBE[:3]}, "shape", True),
    ],
)
def test_what_gives_a_variable_its_meaning_counts(options, name, is_other_grid, versions, compare):
    old, new = versions("a.nc")
    netcdf(old, CUBE), netcdf(new, **{"values": CUBE} | options)
    change = compare(old, new)
    heat = next(layer for layer in change.layers if layer.name == "heat")
    assert (change.same_data, [*heat.new], heat.is_other_grid) == (False, [name], is_other_grid)


def test_every_kind_of_variable_in_every_group_is_compared(versions, compare):
    for number, path in enumerate(paths := versions("a.nc")):
        with netCDF4.Dataset(path, "w") as file:
            group = file.createGroup("deep")
            group.createDimension("n", 2), group.createDimension("none", None)
            group.createVariable("empty", "f4", ("none",))
            group.createVariable(f"only{number}", "f4")
            group.createVariable("scalar", "f4")[...] = number
            group.createVariable("text", str, ("n",))[:] = np.array(["a", f"b{number}"], object)
            group.createVariable("letters", "S1", ("n",))[:] = ["a", str(number)]
            ragged = group.createVariable("ragged", file.createVLType("i4", "list"), ("n",))
            ragged[0], ragged[1] = np.arange(3), changed(np.arange(5000), 2500, number)
            pair = np.dtype([("a", "f4"), ("b", "i4")])
            pairs = group.createVariable("pairs", file.createCompoundType(pair, "pair"), ("n",))
            pairs[:] = np.array([(np.nan, 1), (2, number)], pair)
    change = compare(*paths)
    assert (change.removed, change.added) == (("deep/only0",), ("deep/only1",))
    counts = {layer.name[5:]: layer.cells.changed for layer in change.layers}
    assert counts == {"empty": 0, "scalar": 1, "text": 1, "letters": 1, "ragged": 1, "pairs": 1}


def test_hdf5_may_hold_what_netcdf_cannot_see(versions, compare):
    change = compare(*(netcdf(path, CUBE) for path in versions("a.h5")))
    assert (change.same_data, len(change.not_compared)) == (None, 1)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    "values", [np.array([1, 2, 1, 3], "M8[ns]"), np.array([*"abac"]), np.array([0, 0, 0, 1], bool)]
)
def test_zarr_holds_more_than_numbers(version, values, versions, compare):
    old, new = versions("a.zarr")
    store(old, values[:2], version), store(new, values[2:], version)
    assert differing(compare(old, new)).cells.window == {"dim_0": [1, 1]}


def test_a_store_is_the_same_only_if_all_of_it_was_read(versions, compare):
    old, new = versions("a.zarr")
    store(old, CUBE, 2, chunks=(1, 20, 20)), store(new, CUBE, 3, chunks=(4, 10, 10))
    assert compare(old, new).same_data
    (new / "notes.csv").write_text("a\n1\n")
    assert compare(old, new).same_data is None
    store(new, CUBE, attrs={"proj:code": "EPSG:3035"})
    assert differing(compare(old, new)).is_other_grid
    meta = json.loads((old / "heat/.zarray").read_text())
    (old / "heat/.zarray").write_text(json.dumps(meta | {"filters": [{"id": "pickle"}]}))
    with pytest.raises(ValueError, match="codec"):
        compare(old, new)


@pytest.mark.parametrize(
    ("write", "name"), [(raster, "a.tif"), (netcdf, "a.nc"), (store, "a.zarr")]
)
def test_a_file_that_was_cut_short_gives_a_reason(write, name, versions, compare):
    old, new = (write(path, CUBE) for path in versions(name))
    file = new if new.is_file() else new / "heat/c/0/0/0"
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(ValueError, match=r"\w"):
        compare(old, new)

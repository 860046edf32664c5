"""The place and the period of NetCDF, HDF5 and Zarr files."""

import json

import netCDF4
import numpy as np
import pytest
import zarr
from pyproj import CRS, Transformer

from dvc_iso_lineage.geodata.cf import variables as view
from dvc_iso_lineage.geodata.formats import netcdf
from dvc_iso_lineage.geodata.formats import zarr as zarr_format
from dvc_iso_lineage.model.geodata import combined

EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}
DAYS = {"units": "days since 2020-01-01"}
UTM, LAEA = CRS(32633), CRS(3035)
# The grid in UTM that `on_map` writes.
EDGES = (400e3, 5000e3, 420e3, 5010e3)
X, Y = np.arange(401e3, 420e3, 2e3), np.arange(5009e3, 5000e3, -2e3)


def write_netcdf(path, variables, attrs):
    with netCDF4.Dataset(path, "w") as root:
        root.setncatts(attrs)
        for name, (dims, values, given) in variables.items():
            folder, _, name = name.rpartition("/")
            group, values = root.createGroup(folder) if folder else root, np.asarray(values)
            for dim, size in zip(dims.split(), values.shape, strict=True):
                if dim not in group.dimensions:
                    group.createDimension(dim, size)
            stored = group.createVariable(name, values.dtype, dims.split())
            stored[...] = values
            stored.setncatts(given)


def write_zarr(path, variables, attrs, version):
    root = zarr.open_group(path, mode="w", zarr_format=version, attributes=attrs)
    for name, (dims, values, given) in variables.items():
        names = {"dimension_names": dims.split() or None} if version == 3 else {}
        given = given | ({} if names else {"_ARRAY_DIMENSIONS": dims.split()})
        root.create_array(name, data=np.asarray(values), attributes=given, **names)


def survey(path):
    parts = (zarr_format if path.is_dir() else netcdf).read(str(path), None, lambda _: None)
    return combined(parts) if parts else None


@pytest.fixture
def read(tmp_path, request):
    def written(variables, **attrs):
        if version := getattr(request, "param", None):
            write_zarr(tmp_path / "a", variables, attrs, version)
        else:
            write_netcdf(tmp_path / "a", variables, attrs)
        return survey(tmp_path / "a")

    return written


in_each_format = pytest.mark.parametrize("read", [None, 2, 3], indirect=True)


def on_globe(lon=(10.5, 11.5, 12.5), lat=(41.5, 40.5)):
    data = ("lat lon", np.zeros((len(lat), len(lon))), {})
    return {"lon": ("lon", lon, EAST), "lat": ("lat", lat, NORTH), "v": data}


def on_map(mapping, x=X, y=Y, units="m", name="crs"):
    return {
        "x": ("x", x, {"units": units}),
        "y": ("y", y, {"units": units}),
        "crs": ("", 0, mapping),
        "v": ("y x", np.zeros((len(y), len(x))), {"grid_mapping": name}),
        "area": ("y x", np.zeros((len(y), len(x))), {}),
    }


def curvilinear(lon, lat):
    return {"lon": ("y x", lon, EAST), "lat": ("y x", lat, NORTH)}


def to_degrees(crs):
    return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)


def footprint(crs, edges):
    x, y = np.meshgrid(np.linspace(*edges[::2], 201), np.linspace(*edges[1::2], 201))
    lon, lat = to_degrees(crs).transform(x, y)
    return pytest.approx((lon.min(), lat.min(), lon.max(), lat.max()), abs=0.002)


@in_each_format
def test_bare_degrees_have_a_box_but_no_system(read):
    found = read(on_globe(lon=[0.0, 1.0, 2.0]))
    assert (found.crs, found.bbox) == ((), (-0.5, 40, 2.5, 42))
    assert (found.resolutions, found.representations) == ((("deg", 1),), ("grid",))


@pytest.mark.parametrize(
    ("lon", "lat", "box"),
    [
        (np.arange(0, 360, 2.5), np.arange(90, -91, -2.5), (-180, -90, 180, 90)),
        ([345, 355], [1, 3], (-20, 0, 0, 4)),
        ([175, 185], [1, 3], (170, 0, -170, 4)),
        ([175, -175, -165], [1, 3], (170, 0, -160, 4)),
        ([5, 15, 345, 355], [1, 3], (-20, 0, 20, 4)),
        ([1, 2, 3], [1, 2, 9, 30], (0.5, 0.5, 3.5, 40.5)),
        ([1e5, 2e5], [1e5, 2e5], None),
        ([0, 0, 0], [1, 3], None),
    ],
)
def test_axes_in_degrees(read, lon, lat, box):
    found = read(on_globe(lon, lat))
    assert (found.bbox, found.unplaced) == (box, not box)


def test_single_precision_does_not_show_in_the_resolution(read):
    axis = np.arange(60.05, 61, 0.1).astype("f4")
    assert read(on_globe(axis + np.float32(100), axis)).resolutions == (("deg", 0.1),)


def test_bounds_give_the_edges(read):
    given = on_globe() | {
        "lat": ("lat", [41.5, 40.5], NORTH | {"bounds": "edges", "actual_range": [-90, 90]}),
        "edges": ("lat two", [[45, 41], [41, 40.25]], NORTH),
    }
    assert read(given).bbox == (10, 40.25, 13, 45)


@in_each_format
def test_a_map_in_kilometres_wins_over_its_helpers_and_its_geotransform(read):
    mapping = {"crs_wkt": UTM.to_wkt(), "GeoTransform": "0 1 0 0 0 -1"}
    helpers = curvilinear(*to_degrees(UTM).transform(*np.meshgrid(X, Y)))
    found = read(on_map(mapping, X / 1000, Y / 1000, "km") | helpers)
    assert (found.crs, found.resolutions) == (("EPSG:32633",), (("m", 2000),))
    assert found.bbox == footprint(UTM, EDGES)


def test_extended_grid_mapping(read):
    given = on_map({"spatial_ref": UTM.to_wkt()}, name="wgs: lat lon crs: x y")
    assert read(given | {"wgs": ("", 0, CRS(4326).to_cf())}).bbox == footprint(UTM, EDGES)


@pytest.mark.parametrize("origin", [(4321, 3210), (4321e3, 3210e3)])
def test_parameters_with_axes_in_kilometres(read, origin):
    mapping = LAEA.to_cf() | dict(zip(("false_easting", "false_northing"), origin, strict=True))
    del mapping["crs_wkt"]
    found = read(on_map(mapping, [4050, 4150], [3025, 3075], "km"))
    assert found.bbox == footprint(LAEA, (4000e3, 3000e3, 4200e3, 3100e3))


def test_geostationary_axes_in_radians(read):
    height = 35786023
    mapping = {"grid_mapping_name": "geostationary", "perspective_point_height": height}
    mapping |= {"longitude_of_projection_origin": -75, "sweep_angle_axis": "x"}
    satellite = {"sub_lon": ("", -75.0, EAST), "sub_lat": ("", 0.0, NORTH)}
    found = read(on_map(mapping, [0.015, 0.025], [0.055, 0.065], "rad") | satellite)
    crs = CRS(f"+proj=geos +h={height} +lon_0=-75 +sweep=x +datum=WGS84")
    assert found.bbox == footprint(crs, np.array([0.01, 0.05, 0.03, 0.07]) * height)


def test_rotated_pole(read):
    mapping = {"grid_mapping_name": "rotated_latitude_longitude"}
    mapping |= {"grid_north_pole_latitude": 40, "grid_north_pole_longitude": -170}
    found = read(on_map(mapping, [-0.5, 0.5], [-0.5, 0.5], "degrees"))
    assert found.bbox == pytest.approx((8.411, 48.99, 11.589, 51), abs=0.003)


def test_a_geotransform_stands_in_for_what_is_missing(read):
    mapping = {"crs_wkt": UTM.to_wkt(), "GeoTransform": "400000 2000 0 5010000 0 -2000"}
    assert read(on_map(mapping, y=Y[:1])).bbox == footprint(UTM, (400e3, 5008e3, *EDGES[2:]))
    given = on_map(mapping)
    assert read({"crs": given["crs"], "v": given["v"]}).bbox == footprint(UTM, EDGES)


@pytest.mark.parametrize("read", [2], indirect=True)
def test_the_system_that_gdal_writes_in_zarr(read):
    data = ("Y X", np.zeros((5, 10)), {"_CRS": {"wkt": UTM.to_wkt()}})
    assert read({"X": ("X", X, {}), "Y": ("Y", Y, {}), "v": data}).bbox == footprint(UTM, EDGES)


def test_the_system_that_gdal_writes_beside_zarr(tmp_path):
    write_zarr(tmp_path, on_map({}, name=""), {}, 2)
    (tmp_path / "pam.aux.xml").write_text(f"<Array><SRS>{UTM.to_wkt()}</SRS></Array>", "utf-8")
    assert survey(tmp_path).bbox == footprint(UTM, EDGES)


def test_a_grid_mapping_that_no_variable_names(read):
    mapping = {"crs_wkt": UTM.to_wkt()}
    assert read(on_map(mapping, name="")).bbox == footprint(UTM, EDGES)
    assert read(on_globe() | {"crs": ("", 0, CRS(4326).to_cf())}).crs == ()


def test_a_map_with_no_system_is_placed_only_by_its_helpers(read):
    assert read(on_map({})).why == ("has no usable reference system",)
    helpers = curvilinear(*to_degrees(UTM).transform(*np.meshgrid(X, Y)))
    assert read(on_map({}) | helpers).bbox == footprint(UTM, EDGES)


@in_each_format
def test_a_packed_curvilinear_grid_across_the_antimeridian(read, monkeypatch):
    monkeypatch.setattr(view, "BLOCK", 4)
    lon, lat = np.meshgrid([172.5, 177.5, -177.5, -172.5], [10, 30, 50, 70, -999])
    packed = ("y x", lat, NORTH | {"scale_factor": 0.1, "add_offset": 10, "missing_value": -999})
    assert read(curvilinear(lon, lat) | {"lat": packed}).bbox == (170, 10, -170, 18)


def test_curvilinear_grids_around_the_world(read):
    lon, lat = np.meshgrid(np.arange(0, 360, 5.0), [-5.0, 5.0])
    assert read(curvilinear(lon, lat)).bbox == (-180, -10, 180, 10)
    axis, polar = np.arange(-975e3, 1000e3, 50e3), to_degrees(CRS(3413))
    found = read(curvilinear(*polar.transform(*np.meshgrid(axis, axis))))
    assert found.bbox == pytest.approx((-180, polar.transform(1e6, 1e6)[1], 180, 90), abs=0.01)


def test_a_mesh_in_radians_ends_at_its_corners(read):
    given = {}
    for name, corners in (("longitude", [10, 14, 12]), ("latitude", [40, 40, 43])):
        attrs = {"standard_name": name, "units": "radian", "bounds": f"{name}_corners"}
        given[f"c{name}"] = ("cell", np.radians([np.mean(corners)]), attrs)
        given[f"{name}_corners"] = ("cell three", np.radians([corners]), {})
    assert read(given).bbox == (10, 40, 14, 43)


@pytest.mark.parametrize(
    ("dims", "lon", "lat", "box"),
    [
        ("", 5.0, 50.0, (5, 50, 5, 50)),
        ("station", [-4, 350, np.nan], [50, 55, 0], (-10, 50, -4, 55)),
        ("track obs", [[1, 2], [7, 9]], [[3, 4], [5, 6]], (1, 3, 9, 6)),
    ],
)
def test_points(read, dims, lon, lat, box):
    found = read({"lon": (dims, lon, EAST), "lat": (dims, lat, NORTH)}, featureType="trajectory")
    assert (found.bbox, found.representations) == (box, ("vector",))


@in_each_format
def test_groups(read):
    groups = {"a": on_globe(), "b": on_globe([21, 23], [1, 3])}
    given = {f"{group}/{name}": each for group in groups for name, each in groups[group].items()}
    assert read(given).bbox == (10, 0, 24, 42)


def test_dimensions_without_names(read):
    given = {"Longitude": ("phony_dim_0", [1, 3], {}), "Latitude": ("phony_dim_0", [5, 7], {})}
    assert read(given).bbox == (1, 5, 3, 7)
    assert read(given | {"v": ("phony_dim_0 phony_dim_1", np.eye(2), {})}).bbox == (0, 4, 4, 8)


def test_what_is_not_geodata(read):
    assert read({"time": ("time", [0, 1], {"units": "days since 2020-01-01"})}) is None
    assert read({"x": ("row", [0.2, 7], {}), "y": ("row", [3, 9], {})}) is None
    assert (
        read({"x": ("x", [0, 1], {}), "y": ("y", [0, 1], {}), "v": ("y x", np.eye(2), {})}) is None
    )


def test_geodata_without_coordinates_is_unplaced(read):
    assert "HDF-EOS" in read({"HDFEOS/GRIDS/a/v": ("y x", np.eye(2), {})}).why[0]
    assert read({"v": ("lat lon", np.eye(2), {})}).unplaced
    assert read({"v": ("y x", np.eye(2), {})}, geospatial_lat_min=3).unplaced


@pytest.mark.parametrize(
    ("units", "calendar", "bounds", "period"),
    [
        ("days since 2020-03-01", "standard", None, ("2020-03-01", "2020-04-29")),
        ("days since 2020-01-01", "360_day", None, ("2020-01-01", "2020-02-29")),
        ("days since 2020-01-02", "noleap", None, ("2020-01-02", "2020-03-02")),
        ("days since 1900-01-01", "julian", None, ("1900-01-13", "1900-03-13")),
        ("days since 2019-01-01", "standard", [[0, 31], [31, 365]], ("2019-01-01", "2019-12-31")),
        ("days since 2019-01-01", "360_day", [[0, 30], [30, 360]], ("2019-01-01", "2019-12-31")),
        ("nanoseconds since 2019-01-01", "standard", None, ("2019-01-01", "2019-01-01")),
        ("days since 2020-03-01", "utc", None, ("2020-03-01", "2020-04-29")),
        ("days since 2020-03-01", "tai", None, ("2020-03-01", "2020-04-29")),
        ("days since 2016-01-01", "utc", [[0, 31], [31, 400]], ("2016-01-01", "2017-02-03")),
        # With the leap second of 2016, the first moment is still in the old year.
        ("days since 2016-12-01", "utc", [[31, 32], [32, 33]], ("2016-12-31", "2017-01-02")),
        ("months since 2019-01-01", "standard", None, None),
        ("days since launch", "standard", None, None),
        ("days since 2019-01-01", "none", None, None),
        ("days", "standard", None, None),
    ],
)
def test_period(read, units, calendar, bounds, period):
    given = {"time": ("time", [0, 59], {"units": units, "calendar": calendar, "bounds": "ends"})}
    found = read(on_globe() | given | ({"ends": ("time two", bounds, {})} if bounds else {}))
    assert (found.period, found.bbox) == (period, (10, 40, 13, 42))
    assert bool(found.undated) == (not period)


@pytest.mark.parametrize(
    "given",
    [
        {"year": ("year", [1960, 1961], {})},
        {"time_counter": ("time_counter", [5, 6], {})},
        {"z": ("z", [5, 6], {"calendar": "noleap"})},
        {"valid_time": ("", 5, {})},
        {"time": ("lat lon", np.zeros((2, 3)), {})},
        {"time": ("time", [np.nan], DAYS)},
        {"obs_time": ("obs", [5, 6], DAYS)},
        {"time": ("time", [0, 1], DAYS), "time2": ("time2", [5, 6], {})},
        {"time": ("time", [0, 1], DAYS), "later/time": ("obs", [5, 6], {})},
        {"rain": ("Time lat lon", np.zeros((2, 2, 3)), {})},
        {"time": ("", 19600101.5, {"units": "day as %Y%m%d.%f"})},
        {
            "reftime": ("", 0, {"units": "days since 1960-01-01", "axis": "T"}),
            "lead": ("lead", [1, 90], {"standard_name": "forecast_period"}),
        },
    ],
)
def test_times_that_are_not_dates_leave_the_period_unknown(read, given):
    dated = read(on_globe() | {"time": ("time", [0], {"units": "days since 2020-01-01"})})
    assert combined([dated, read(on_globe())]).period == ("2020-01-01", "2020-01-01")
    assert combined([dated, read(on_globe() | given)]).period is None


def test_data_about_time_is_no_time_axis(read):
    data = {name: ("lat lon", np.ones((2, 3)), {}) for name in ("t", "travel_time", "year")}
    assert not read(on_globe() | data).undated
    data["time"] = ("", 0, DAYS | {"bounds": "ends"})
    data["ends"] = ("two", [0, 2], {"standard_name": "time"})
    data["time_of_peak"] = ("lat lon", np.ones((2, 3)), DAYS)
    assert read(on_globe() | data).period == ("2020-01-01", "2020-01-02")


DEGREES = {"proj:code": "EPSG:4326"}
CELLS = {"spatial:dimensions": ["y", "x"], "spatial:transform": [1, 0, 10, 0, -1, 42]}
BOUNDS = {"spatial:dimensions": ["y", "x"], "spatial:bbox": [10, 40, 13, 42]}


@pytest.mark.parametrize("read", [2, 3], indirect=True)
@pytest.mark.parametrize(
    ("group", "own", "box"),
    [
        ({}, CELLS | DEGREES, (10, 40, 13, 42)),
        ({}, CELLS | {"proj:wkt2": CRS(4326).to_wkt()}, (10, 40, 13, 42)),
        (
            {},
            CELLS | {"proj:code": None, "proj:projjson": CRS(4326).to_json_dict()},
            (10, 40, 13, 42),
        ),
        (CELLS | DEGREES, {}, (10, 40, 13, 42)),
        ({"proj:wkt2": UTM.to_wkt()}, CELLS | DEGREES, (10, 40, 13, 42)),
        (DEGREES, CELLS | {"spatial:dimensions": ["x", "y"]}, (10, 39, 12, 42)),
        (DEGREES, CELLS | {"spatial:registration": "node"}, (9.5, 40.5, 12.5, 42.5)),
        (DEGREES | BOUNDS, {}, (10, 40, 13, 42)),
        (DEGREES | BOUNDS, {"spatial:registration": "node"}, (9.25, 39, 13.75, 43)),
        (DEGREES | CELLS | {"spatial:shape": [20, 30]}, {}, None),
        (DEGREES, CELLS | {"spatial:transform_type": "rpc"}, None),
        (DEGREES, CELLS | {"spatial:transform": [1, 2]}, None),
        ({}, CELLS, None),
    ],
)
def test_geozarr(read, group, own, box):
    given = {"v": ("y x band", np.zeros((2, 3, 5)), own), "mix": ("band other", np.eye(5), {})}
    geodata = read(given, **group)
    assert (geodata.bbox, geodata.unplaced) == (box, not box)


@pytest.mark.parametrize("read", [3], indirect=True)
def test_a_geozarr_pyramid(read):
    layout = [
        {"asset": "0", "spatial:transform": [0.5, 0, 10, 0, -0.5, 42]},
        {"asset": "1", "derived_from": "0", "spatial:transform": [1, 0, 10, 0, -1, 42]},
        {"asset": "2", "derived_from": "1"},
    ]
    levels = {f"{n}/v": ("y x", np.eye(4 >> n), {}) for n in range(3)}
    about = DEGREES | {"spatial:dimensions": ["y", "x"], "multiscales": {"layout": layout}}
    geodata = read(levels, **about)
    assert (geodata.bbox, geodata.resolutions) == ((10, 40, 12, 42), (("deg", 0.5), ("deg", 1)))


@in_each_format
def test_a_forecast_is_dated_by_its_valid_time(read):
    days = {"units": "days since 2020-01-01"}
    given = {
        "time": ("time", [0], days | {"standard_name": "forecast_reference_time"}),
        "valid_time": ("step", [2, 4], days),
        "first_frost": ("lat lon", np.full((2, 3), 300), days),
    }
    assert read(on_globe() | given).period == ("2020-01-03", "2020-01-05")


@pytest.mark.parametrize(
    ("version", "name", "key", "codec"),
    [
        (2, ".zarray", "filters", {"id": "pickle"}),
        (3, "zarr.json", "codecs", {"name": "numcodecs.pickle"}),
        (
            3,
            "zarr.json",
            "codecs",
            {"name": "sharding_indexed", "configuration": {"codecs": ["a"]}},
        ),
    ],
)
def test_only_plain_codecs_are_run(tmp_path, version, name, key, codec):
    write_zarr(tmp_path, on_globe(), {}, version)
    path = tmp_path / "lon" / name
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: [codec]}))
    assert survey(tmp_path).why == ("has coordinates in a codec that is not read",)


def test_damaged_files(tmp_path):
    (tmp_path / "a.nc").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(99))
    with pytest.raises(netcdf.ERRORS):
        survey(tmp_path / "a.nc")
    write_zarr(tmp_path / "a.zarr", on_globe(), {}, 3)
    (tmp_path / "a.zarr/v/zarr.json").write_text("[1]")
    with pytest.raises(zarr_format.ERRORS):
        survey(tmp_path / "a.zarr")

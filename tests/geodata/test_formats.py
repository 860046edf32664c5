"""What real GDAL makes of files in each format."""

import gzip
import io
import json
import sqlite3
import struct
import tarfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import laspy
import numpy as np
import pyarrow
import pytest
import rasterio
import rasterio.shutil
import shapely
from pyarrow import parquet
from pyogrio import raw
from pyproj import CRS, Transformer

from dvc_iso_lineage.geodata import content, files, formats
from dvc_iso_lineage.model.geodata import Box, Geodata, around

pytestmark = pytest.mark.filterwarnings("ignore")


def grid(path, crs, bounds, count=1, driver="GTiff", **options):
    transform = bounds and rasterio.transform.from_bounds(*bounds, 10, 10)
    with rasterio.open(path, "w", driver, 10, 10, count, crs, transform, "uint8", **options) as out:
        out.write(np.ones((count, 10, 10), "uint8"))
    return path


def points(path, crs, places, **options):
    shapes = np.array([struct.pack("<BIdd", 1, 1, *place) for place in places], object)
    raw.write(path, shapes, [], [], geometry_type="Point", crs=crs, **options)
    return path


def geojson(path, geometry, **members):
    feature = {"type": "Feature", "properties": {}, "geometry": geometry}
    path.write_text(json.dumps({"type": "FeatureCollection", **members, "features": [feature]}))
    return path


def read(*paths):
    [dataset] = datasets(*paths)
    return files.read(dataset)


def datasets(*paths):
    """The first is a file or a folder, and the others are its sidecars."""
    inside = sorted(paths[0].rglob("*")) or paths
    return [*files.datasets([str(path) for path in inside], str(paths[0]))]


def test_a_geotiff(tmp_path):
    found = read(grid(tmp_path / "a b!#.TIF", "EPSG:32630", (400e3, 5000e3, 400.3e3, 5000.3e3)))
    assert (found.crs, found.formats) == (("EPSG:32630",), ("GeoTIFF",))
    assert (found.resolutions, found.representations) == ((("m", 30),), ("grid",))
    assert found.bbox == pytest.approx((-4.272, 45.146, -4.268, 45.149), abs=0.001)


def test_the_box_holds_an_edge_that_bulges(tmp_path):
    box = read(grid(tmp_path / "a.tif", "EPSG:3035", (2.5e6, 1.5e6, 6.5e6, 5.5e6))).bbox
    to_degrees = Transformer.from_crs(3035, 4326, always_xy=True).transform
    assert box.north >= to_degrees(4321e3, 5.5e6)[1] > to_degrees(2.5e6, 5.5e6)[1] + 3


@pytest.mark.parametrize(
    ("crs", "bounds", "box"),
    [
        ("EPSG:4326", (-180, -90, 180, 90), (-180, -90, 180, 90)),
        ("EPSG:4326", (-0.125, -90.125, 359.875, 90.125), (-180, -90, 180, 90)),
        ("EPSG:4326", (170, -20, 190, -10), (170, -20, -170, -10)),
        ("EPSG:4326", (170, 60, 180, 90), (170, 60, 180, 90)),
        ("EPSG:4326", (180, 0, 200, 10), (-180, 0, -160, 10)),
        ("EPSG:4326", (100, 0, 300, 10), (100, 0, -60, 10)),
        ("EPSG:4326", (-170, 0, 170, 10), (-170, 0, 170, 10)),
        ("EPSG:3857", (-20037508.34, -20037508.34, 20037508.34, 20037508.34), (-180, -85, 180, 85)),
        ("EPSG:32660", (600e3, 0, 1000e3, 100e3), (177.9, 0, -178.5, 0.9)),
        ("EPSG:3413", (-1e6, -1.1e6, 1.2e6, 1e6), (-180, 75, 180, 90)),
        ("EPSG:3031", (-1e3, -1e6, 1e6, 1e6), (-180, -90, 180, -77)),
        ("EPSG:3031", (0, 0, 1e6, 1e6), (0, -90, 90, -77)),
        ("+proj=geos +h=35785831", (-5.6e6, -5.6e6, 5.6e6, 5.6e6), (-81.3, -81.3, 81.3, 81.3)),
        ("ESRI:54009", (-18041e3, -9021e3, 18041e3, 9021e3), (-180, -90, 180, 90)),
    ],
)
def test_the_antimeridian_and_the_poles(tmp_path, crs, bounds, box):
    assert read(grid(tmp_path / "a.tif", crs, bounds)).bbox == pytest.approx(box, abs=0.11)


def test_a_system_with_no_code_is_given_as_wkt(tmp_path):
    crs = "+proj=laea +lat_0=12 +lon_0=34 +datum=WGS84 +units=ft"
    found = read(grid(tmp_path / "a.tif", crs, (0, 0, 1000, 1000)))
    assert found.crs[0].startswith("PROJCRS[")
    assert (found.bbox[:2], found.resolutions) == ((34, 12), (("m", 30.48),))


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: grid(folder / "a.tif", None, (1, 2, 3, 4)),
        lambda folder: grid(folder / "a.tif", 'LOCAL_CS["site",UNIT["metre",1]]', (1, 2, 3, 4)),
        lambda folder: points(folder / "a.gpkg", None, [(1, 2)]),
        lambda folder: points(folder / "a.shp", "EPSG:4326", [(1, 2)]),  # Its .prj is not given.
        lambda folder: geojson(folder / "a.json", {"type": "Point", "coordinates": [4e5, 5e6]}),
    ],
)
def test_no_reference_system_gives_no_box(tmp_path, make):
    found = read(make(tmp_path))
    assert (found.crs, found.bbox, found.unplaced) == ((), None, True)


def test_a_picture_is_not_geodata(tmp_path):
    assert read(grid(tmp_path / "a.tif", None, None)) == Geodata()


@pytest.mark.parametrize("variables", [1, 2])
@pytest.mark.parametrize("form", ["NC", "NC4"])
def test_netcdf(tmp_path, variables, form):
    source = grid(tmp_path / "a.tif", "EPSG:4326", (10, 40, 20, 50), variables)
    rasterio.shutil.copy(source, tmp_path / "a.nc", driver="netCDF", FORMAT=form)
    found = read(tmp_path / "a.nc")
    assert (found.crs, found.bbox) == (("EPSG:4326",), (10, 40, 20, 50))
    assert (found.resolutions, found.formats) == ((("deg", 1),), ("NetCDF",))


def test_netcdf_in_degrees_with_no_datum_has_a_box_only(tmp_path):
    source, path = grid(tmp_path / "a.tif", "EPSG:4326", (10, 40, 20, 50)), tmp_path / "a.nc"
    rasterio.shutil.copy(source, path, driver="netCDF")
    path.write_bytes(path.read_bytes().replace(b"grid_mapping", b"grid_comment"))
    found = read(path)
    assert (found.crs, found.bbox) == ((), (10, 40, 20, 50))


def test_a_geopackage_of_layers_and_tiles(tmp_path):
    path = grid(tmp_path / "a.gpkg", "EPSG:4326", (0, 0, 1, 1), driver="GPKG")
    points(path, "EPSG:4326", [(5, 6)], layer="one")
    points(path, "EPSG:3857", [(-111319.49, 0)], layer="two")
    points(path, "EPSG:4326", [], layer="empty")
    found = read(path)
    assert (found.crs, found.bbox) == (("EPSG:3857", "EPSG:4326"), (-1, 0, 5, 6))
    assert found.representations == ("grid", "vector")


def test_nothing_is_written_beside_the_data(tmp_path):
    package = grid(tmp_path / "a.gpkg", "EPSG:4326", (0, 0, 1, 1), driver="GPKG")
    with closing(sqlite3.connect(points(package, "EPSG:4326", [(1, 2)], layer="b"))) as database:
        database.execute("PRAGMA journal_mode=WAL")
    shapes = points(tmp_path / "a.shp", "EPSG:27700", [(4e5, 3e5)])
    (tmp_path / "a.shx").unlink()
    indexed = points(tmp_path / "b.shp", "EPSG:27700", [(4e5, 3e5)])

    def state():
        return {path: path.stat().st_mtime_ns for path in (tmp_path, *tmp_path.iterdir())}

    before = state()
    assert read(package).bbox == (0, 0, 1, 2)
    assert read(shapes, tmp_path / "a.prj").crs == ("EPSG:27700",)
    assert read(indexed, tmp_path / "b.shx", tmp_path / "b.prj").crs == ("EPSG:27700",)
    assert state() == before


def square(west, east):
    return [[[west, -18], [east, -18], [east, -16], [west, -16], [west, -18]]]


@pytest.mark.parametrize(
    ("kind", "coordinates", "box"),
    [
        ("MultiPolygon", [square(177, 180), square(-180, -178)], (177, -18, -178, -16)),
        ("Polygon", square(-170, 170), (-170, -18, 170, -16)),
        ("MultiPoint", [[179, 1, 5], [-179, 2, 5]], (179, 1, -179, 2)),
        ("MultiPoint", [[-120, 1], [0, 2], [140, 3], [60, 3]], (-120, 1, 140, 3)),
    ],
)
def test_features_across_the_antimeridian(tmp_path, kind, coordinates, box):
    path = geojson(tmp_path / "a.geojson", {"type": kind, "coordinates": coordinates})
    assert read(path).bbox == box


def test_boxes_on_both_sides_of_the_antimeridian_join_across_it():
    assert around([Box(170, 0, 175, 1), Box(-175, -1, -170, 0)]) == (170, -1, -170, 1)
    assert around([Box(170, 0, -170, 1), Box(-175, 0, 175, 1)]) == (-180, 0, 180, 1)


def test_what_would_send_gdal_elsewhere_is_not_opened(tmp_path):
    link = {"type": "link", "properties": {"href": "elsewhere.wkt"}}
    with pytest.raises(ValueError, match="is a link"):
        read(geojson(tmp_path / "a.geojson", None, crs=link))
    source = points(tmp_path / "real.gpkg", "EPSG:4326", [(1, 2)])
    layer = f'<OGRVRTLayer name="real"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
    for name in ("b.shp", "b.gpkg", "b.tif", "b"):
        (tmp_path / name).write_text(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
        assert read(tmp_path / name).why == ("is a VRT of features, which is not read",)
    for name in ("b.geojson", "b.kml", "b.gml"):
        (tmp_path / name).write_text(f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
        with pytest.raises(ValueError, match=r"format|GeoJSON"):
            read(tmp_path / name)


def test_json_is_geodata_only_if_it_is_features(tmp_path):
    feature = {"geometry": {"coordinates": [[0, 0]] * 2000 + [[1, 2]], "type": "LineString"}}
    feature |= {"properties": {}, "type": "Feature"}
    (file := tmp_path / "a.json").write_text(json.dumps(feature))
    assert read(file).bbox == (0, 0, 1, 2)
    file.write_text(json.dumps(feature | {"stac_version": "1.1.0"}))
    assert read(file) == Geodata()
    for other in ({"type": "total", "value": 1}, {"area": feature}):
        file.write_text(json.dumps(other))
        assert datasets(file) == []


@pytest.mark.parametrize("crs", ["+proj=utm +zone=30 +ellps=intl", "+proj=longlat +ellps=GRS80"])
def test_an_unknown_datum_gets_no_code(tmp_path, crs):
    shapes = points(tmp_path / "a.shp", CRS(crs).to_wkt(), [(1, 2)])
    for paths in ([grid(tmp_path / "a.tif", crs, (1, 2, 3, 4))], [shapes, tmp_path / "a.prj"]):
        assert "CRS[" in read(*paths).crs[0]


@pytest.mark.parametrize("code", [4326, 4258, 4269, 3035, 3857, 27700, 23030, 25832, 2154, 31467])
def test_an_esri_prj_gets_its_code(tmp_path, code):
    (tmp_path / "b.prj").write_text(CRS(code).to_wkt("WKT1_ESRI"))
    (tmp_path / "b.asc").write_text("ncols 1\nnrows 1\nxllcorner 1\nyllcorner 2\ncellsize 1\n5\n")
    shapes = points(tmp_path / "a.shp", f"EPSG:{code}", [(1, 2)])
    for path in (shapes, tmp_path / "b.asc"):
        assert read(path, path.with_suffix(".prj")).crs == (f"EPSG:{code}",)


@pytest.mark.parametrize(("name", "driver"), [("a.img", "HFA"), ("a.jp2", "JP2OpenJPEG")])
def test_other_grids(tmp_path, name, driver):
    found = read(grid(tmp_path / name, "EPSG:4326", (1, 2, 3, 4), driver=driver))
    assert (found.crs, found.bbox) == (("EPSG:4326",), (1, 2, 3, 4))


def test_flatgeobuf(tmp_path):
    assert read(points(tmp_path / "a.fgb", "EPSG:4326", [(1, 2), (3, 4)])).bbox == (1, 2, 3, 4)


def test_geodata_that_is_not_read_is_recognised():
    assert all(map(formats.unread_by_name, ["a.GRIB", "a.tif.gz", "a.nc.tar.gz", "a.kmz"]))
    assert not any(map(formats.unread_by_name, ["a.csv", "a.csv.gz", "a.zip", "las", "a.tif"]))


def shapes(path, crs, wkt, **options):
    wkb = shapely.to_wkb(shapely.from_wkt([wkt]))
    raw.write(path, wkb, [], [], geometry_type="Unknown", crs=crs, **options)
    return path


@pytest.mark.parametrize(
    ("crs", "wkt", "box"),
    [
        # On this map, 90 degrees east is to the right of the South Pole, and 0 is above it.
        ("EPSG:3031", "MULTIPOINT (-2e6 0, 0 2e6, 2e6 0)", (-90, -71.744, 90, -71.744)),
        ("EPSG:3031", "LINESTRING (2e6 0, 0 2e6)", (0, -77.037, 90, -71.744)),
        ("EPSG:3031", "POLYGON ((0 0, 2e6 0, 0 2e6, 0 0))", (0, -90, 90, -71.744)),
        (
            "EPSG:3031",
            "POLYGON ((-2e6 0, 0 -2e6, 2e6 0, 0 2e6, -2e6 0))",
            (-180, -90, 180, -71.744),
        ),
        ("EPSG:3031", "LINESTRING (-2e6 0, 0 -2e6, 2e6 0)", (90, -77.037, -90, -71.744)),
        ("EPSG:4326", "LINESTRING (170 1, 180.0000001 2)", (170, 1, 180, 2)),
        ("EPSG:4326", "LINESTRING (100 1, 290 2)", (100, 1, -70, 2)),
        ("EPSG:4326", "LINESTRING (-0.5 1, 359.49999 2)", (-180, 1, 180, 2)),
        ("EPSG:4326", "POINT (180 1)", (180, 1, 180, 1)),
        (
            "EPSG:4326",
            "POLYGON ((-180 -90, 180 -90, 180 90, -180 90, -180 -90))",
            (-180, -90, 180, 90),
        ),
        ("EPSG:4326", "GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOINT (1 2, 3 4))", (1, 2, 3, 4)),
        ("EPSG:4326", "MULTIPOINT (1 2, 3 96)", None),
        ("EPSG:32633", "LINESTRING (0 0, 1e30 0)", None),
    ],
)
def test_the_box_is_that_of_the_features(tmp_path, crs, wkt, box):
    found = read(shapes(tmp_path / "a.gpkg", crs, wkt))
    assert (found.bbox, found.unplaced) == (box and pytest.approx(box, abs=0.002), not box)


def test_a_curve_counts_between_its_points(tmp_path):
    arc = struct.pack("<BII6d", 1, 8, 3, -1, 0, 0.6, 0.8, 1, 0)
    raw.write(
        tmp_path / "a.gpkg",
        np.array([arc], object),
        [],
        [],
        geometry_type="Unknown",
        crs="EPSG:4326",
    )
    assert read(tmp_path / "a.gpkg").bbox == pytest.approx((-1, 0, 1, 1), abs=0.002)


@pytest.mark.parametrize(
    ("crs", "bounds", "box"),
    [
        ("EPSG:4326", (-180.0000001, 0, -170, 10), (-180, 0, -170, 10)),
        ("EPSG:4326", (0, 76, 10, 96), None),
        ("EPSG:3857", (19e6, 0, 21e6, 1e6), (170.68, 0, -171.354, 8.947)),
        # From 160 to 170 degrees of the equator, at 20 to 30 north. Its east is off the map.
        (
            "+proj=sinu +R=6371007.181",
            (17791208, 2223901, 18903159, 3335852),
            (170.268, 20, 180, 27.266),
        ),
    ],
)
def test_a_grid_at_the_edge_of_the_world(tmp_path, crs, bounds, box):
    found = read(grid(tmp_path / "a.tif", crs, bounds)).bbox
    assert found == (box and pytest.approx(box, abs=0.002))


@pytest.mark.parametrize(
    ("name", "driver"), [("a.dat", "ENVI"), ("a", "ENVI"), ("a.bil", "EHdr"), ("a.png", "PNG")]
)
def test_a_grid_that_its_sidecars_place(tmp_path, name, driver):
    grid(tmp_path / name, "EPSG:4326", (1, 2, 3, 4), driver=driver)
    assert read(tmp_path).bbox == (1, 2, 3, 4)
    assert [dataset for dataset in datasets(tmp_path / name) if dataset.form] == []


@pytest.mark.parametrize(
    ("name", "driver"), [("a.kml", "KML"), ("a.gml", "GML"), ("a.gdb", "OpenFileGDB")]
)
def test_other_vector_formats(tmp_path, name, driver):
    path = points(tmp_path / name, "EPSG:4326", [(1, 52), (3, 54)], driver=driver)
    before = sorted(tmp_path.rglob("*"))
    assert read(path).bbox == pytest.approx((1, 52, 3, 54), abs=2e-4)
    assert sorted(tmp_path.rglob("*")) == before


def test_a_zip_is_read_whole_or_gives_no_box(tmp_path):
    points(tmp_path / "a.shp", "EPSG:4326", [(1, 2), (3, 4)])
    with zipfile.ZipFile(archive := tmp_path / "all.zip", "w") as writer:
        for part in tmp_path.glob("a.*"):
            writer.write(part, f"in a folder/{part.name}")
        writer.writestr("__MACOSX/._a.shp", "")
    assert (read(archive).bbox, read(archive).formats) == ((1, 2, 3, 4), ("ESRI Shapefile",))
    with zipfile.ZipFile(archive, "a") as writer:
        writer.writestr("b.tif", "")
    assert read(archive).why == ("holds a format that is not read in a zip (.tif)",)


def test_a_vrt_is_placed_without_its_sources(tmp_path):
    source = grid(tmp_path / "a.tif", "EPSG:4326", (1, 2, 3, 4))
    rasterio.shutil.copy(source, tmp_path / "a.vrt", driver="VRT")
    source.unlink()
    assert read(tmp_path / "a.vrt").bbox == (1, 2, 3, 4)


def test_a_point_cloud(tmp_path):
    cloud = laspy.create(point_format=6)
    cloud.header.add_crs(CRS(4326))
    cloud.x, cloud.y, cloud.z = [1, 3], [2, 4], [0, 0]
    cloud.write(tmp_path / "a.las")
    assert read(tmp_path / "a.las").bbox == (1, 2, 3, 4)


@pytest.mark.parametrize(
    ("column", "about", "box"),
    [
        ([shapely.Point(1, 2).wkb, None], {"encoding": "WKB", "bbox": [0, 0, 9, 9]}, (1, 2, 1, 2)),
        ([shapely.Point(1, 2).wkb], {"encoding": "WKB", "crs": None}, None),
        (
            [None, [{"x": 1.0, "y": 2.0}, {"x": 3.0, "y": 4.0}]],
            {"encoding": "linestring"},
            (1, 2, 3, 4),
        ),
    ],
)
def test_geoparquet(tmp_path, column, about, box):
    table, file = pyarrow.table({"g": column}), tmp_path / ("a.parquet" if box else "part-0")
    parquet.write_table(table, file)
    assert datasets(file) == []
    geo = json.dumps({"primary_column": "g", "columns": {"g": about}})
    parquet.write_table(table.replace_schema_metadata({"geo": geo}), file)
    assert read(file).bbox == box


class Wkb(pyarrow.ExtensionType):
    """pyarrow writes this as one of Parquet's own types for geometry."""

    def __init__(self, about):
        self.about = about
        super().__init__(pyarrow.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps(self.about).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, _, text):
        return cls(json.loads(text))


@pytest.mark.parametrize("store_schema", [False, True])
@pytest.mark.parametrize(
    ("about", "wkt", "box"),
    [
        ({"crs": "OGC:CRS84"}, "LINESTRING (1 2, 3 4)", (1, 2, 3, 4)),
        ({"crs": "EPSG:4326"}, "POINT (1 2)", (1, 2, 1, 2)),
        ({"crs": "srid:32633"}, "POINT (500000 0)", (15, 0, 15, 0)),
        ({"crs": "projjson:ours"}, "POINT (500000 0)", (9, 0, 9, 0)),
        ({"crs": CRS(32633).to_json_dict()}, "POINT (500000 0)", (15, 0, 15, 0)),
        ({"crs": "OGC:CRS84", "edges": "spherical"}, "POINT (1 2)", (1, 2, 1, 2)),
        ({"crs": "OGC:CRS84", "edges": "spherical"}, "LINESTRING (0 60, 90 60)", None),
        ({"crs": "projjson:absent"}, "POINT (1 2)", None),
        ({}, "POINT (1 2)", None),
    ],
)
def test_parquet_with_its_own_geometry(tmp_path, about, wkt, box, store_schema):
    column = Wkb(about).wrap_array(pyarrow.array([shapely.from_wkt(wkt).wkb, None]))
    table = pyarrow.table({"n": [1, 2], "g": column})
    with parquet.ParquetWriter(tmp_path / "a", table.schema, store_schema=store_schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"ours": CRS(32632).to_json()})
    geodata = read(tmp_path / "a")
    assert (geodata.bbox, geodata.unplaced) == (box, not box)


def test_every_column_of_geometry_counts(tmp_path):
    def column(x, y):
        return Wkb({"crs": "OGC:CRS84"}).wrap_array(pyarrow.array([shapely.Point(x, y).wkb]))

    nested = pyarrow.StructArray.from_arrays([column(0, 2), [7]], ["g", "n"])
    listed = pyarrow.ListArray.from_arrays([0, 1], column(1, 5))
    table = pyarrow.table({"s": nested, "l": listed, "xy": [{"x": 3.0, "y": 2.0}]})
    about = {"ARROW:extension:name": "geoarrow.point", "ARROW:extension:metadata": '{"crs": 4326}'}
    schema = table.schema.set(2, table.field("xy").with_metadata(about))
    parquet.write_table(pyarrow.table(table.columns, schema=schema), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").bbox == (0, 2, 3, 5)


@pytest.mark.parametrize("name", ["b", "b.2020-01", "b.dat", "b.txt", "b.grd", "b.las"])
@pytest.mark.parametrize(
    "suffix", ["tif", "img", "jp2", "nc", "gpkg", "fgb", "geojson", "kml", "gml"]
)
def test_geodata_is_told_by_its_content(tmp_path, name, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "nc":
        netcdf(path, lat=[52.5, 53.5], lon=[1.5, 2.5])
    elif driver := {"tif": "GTiff", "img": "HFA", "jp2": "JP2OpenJPEG"}.get(suffix):
        grid(path, "EPSG:4326", (1, 52, 3, 54), driver=driver)
    else:
        points(path, "EPSG:4326", [(1, 52), (3, 54)], driver="KML" if suffix == "kml" else None)
    expected = read(path)
    assert expected.bbox == pytest.approx((1, 52, 3, 54), abs=2e-4)
    assert read(path.rename(tmp_path / name)) == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.txt", {"driver": "AAIGrid"}),
        ("a.band1", {"driver": "ENVI"}),
        ("a.band1", {"PROFILE": "BASELINE"}),
        ("a", {"BIGTIFF": "YES", "ENDIANNESS": "BIG"}),
    ],
)
def test_a_grid_under_another_name_keeps_its_sidecars(tmp_path, name, options):
    grid(tmp_path / name, "EPSG:4326", (1, 2, 3, 4), **options)
    (tmp_path / "a.meta").write_text("Notes.")
    assert read(tmp_path).bbox == (1, 2, 3, 4)
    listed = [path for path in files.sidecars(str(tmp_path / name)) if Path(path).exists()]
    assert read(tmp_path / name, *listed).bbox == (1, 2, 3, 4)


POINT = b'{"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}}\n'


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, stored in members.items():
            archive.writestr(zipfile.ZipInfo(name), stored)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("gfs.t00z.f003", b"GRIB\0\0\0\2"),
        ("a.jsonl", POINT * 2),
        ("a.json", POINT * 2),
        ("a.geojson", POINT * 2),
        ("a.xml", b'<?xml version="1.0"?>\n<gpx version="1.1"/>'),
        ("a.gz", gzip.compress(b"CDF\1", mtime=0)),
        ("a.xyz", b"1 2 3\n2 2 3\n"),
        ("a.csv", b'id;"Latitude";"Longitude"\r\n'),
        ("a.csv.gz", gzip.compress(b"lon,lat\n", mtime=0)),
        *(("a.json", POINT.decode().encode(way)) for way in ("utf-16", "utf-16-be", "utf-32")),
        ("a.zst", pyarrow.compress(b"II*\0", "zstd", asbytes=True)),
        ("a.7z", b"7z\xbc\xaf\x27\x1c"),
        ("a.gz", gzip.compress(b"PAR1", mtime=0)),
        ("cut.gz", b"\x1f\x8b"),
        ("a.zip", zipped({"b.zip": zipped({"a.tif": b""})})),
        ("a.zip", zipped({"a.png": b"\x89PNG", "a.pgw": b""})),
        ("a.zip", zipped({"a.txt": b"ncols 1\nnrows 1\nxllcorner 1\n"})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_told_by_its_content(tmp_path, name, stored):
    (tmp_path / name).write_bytes(stored)
    assert "a format that is not read" in read(tmp_path / name).why[0]


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("a.zip", b"PK\3\4"),
        ("a.parquet", b"PAR1" + bytes(20)),
        ("a.db", b"SQLite format 3\0" + bytes(99)),
        ("a.gml", '<FeatureCollection xmlns="http://www.opengis.net/gml"/>'.encode("utf-16")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_looked_into_is_not_passed_over(tmp_path, name, stored):
    (tmp_path / name).write_bytes(stored)
    with pytest.raises(ValueError, match=r"zip file|Parquet|database|format"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["a.tif", "a.dat"])
def test_a_geotiff_that_is_cut_short_is_never_taken_for_a_picture(tmp_path, name):
    # An update moves the directory and its tags to the end of the file.
    with rasterio.open(path := grid(tmp_path / name, None, None), "r+") as file:
        file.crs, file.transform = "EPSG:4326", rasterio.transform.from_bounds(1, 2, 3, 4, 10, 10)
    whole = path.read_bytes()
    for size in range(4, len(whole), 20):
        path.write_bytes(whole[:size])
        with suppress(ValueError):
            assert read(path) != Geodata()
        assert datasets(path)


def test_a_tar_that_is_too_long_to_list_may_hold_geodata(tmp_path, monkeypatch):
    (notes := tmp_path / "notes.txt").write_text("a" * 999)
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        tar.add(notes, notes.name)
    assert datasets(tmp_path / "a.tgz") == []
    monkeypatch.setattr(content, "_MAX_UNPACKED", 999)
    assert read(tmp_path / "a.tgz").unplaced


@pytest.mark.parametrize(
    ("name", "driver", "world"),
    [("a.bmp", "BMP", "a.bpw"), ("a.gif", "GIF", "a.wld"), ("a.tif", "GTiff", "a.tifw")],
)
def test_a_picture_with_a_world_file_is_geodata(tmp_path, name, driver, world):
    grid(tmp_path / name, None, None, driver=driver)
    (tmp_path / world).write_text("1\n0\n0\n-1\n5\n50\n")
    assert read(tmp_path).why == ("has no usable reference system",)


def test_an_archive_is_told_by_its_members(tmp_path):
    source = netcdf(tmp_path / "forecast", lat=[1, 2], lon=[1, 2])
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as tar, zipfile.ZipFile(tmp_path / "b", "w") as b:
        tar.add(source, source.name)
        b.write(source, source.name)
    assert all(read(tmp_path / name).undated for name in ("a.tgz", "b"))


def test_other_data_is_not_taken_for_geodata(tmp_path):
    grid(tmp_path / "slide.svs", None, None)
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("CREATE TABLE runs (n)")
    for name, stored in {
        "empty": b"",
        "notes": b"GRIB and CDF are formats.",
        "posts.jsonl": b'{"geo": {"type": "Point", "coordinates": [1, 2]}}\n' * 2,
        "record.xml": b'<MD_Metadata xmlns:gml="http://www.opengis.net/gml"/>',
        "a.csv.gz": gzip.compress(b"a,b\n"),
        "a.csv.zst": pyarrow.compress(b"a,b\n", "zstd", asbytes=True),
        "tables.zip": zipped({"a.csv.gz": gzip.compress(b"a,b\n"), "a.png": b"\x89PNG"}),
        "wide.json": '{"type": "total"}'.encode("utf-16"),
        "counts.bin": struct.pack("<3i", 60, 0, 0),
        "sizes.csv": b"long,flat,latency\nlon,lat,1\n",
    }.items():
        (tmp_path / name).write_bytes(stored)
    assert datasets(tmp_path) == []


def netcdf(path, **axes):
    """Write a classic file with one variable, whose dimensions are in the order given."""

    def text(value):
        return struct.pack(">I", len(value)) + value.encode() + b"\0" * (-len(value) % 4)

    def numbers(*values):
        return struct.pack(f">{len(values)}I", *values)

    units = {"lat": "degrees_north", "lon": "degrees_east", "t": "K"}
    cells = [1] * (len(axes["lat"]) * len(axes["lon"]))
    head = b"CDF\1" + numbers(0, 10, 2) + b"".join(text(k) + numbers(len(axes[k])) for k in axes)
    head, body = head + numbers(0, 0, 11, 3), b""
    for (name, values), ids in zip((axes | {"t": cells}).items(), ([0], [1], [0, 1]), strict=True):
        head += text(name) + numbers(len(ids), *ids, 12, 1) + text("units") + numbers(2)
        head += text(units[name]) + numbers(6, 8 * len(values), 512 + len(body))
        body += np.array(values, ">f8").tobytes()
    path.write_bytes(head.ljust(512, b"\0") + body)
    return path


@pytest.mark.parametrize("west", [10, 110])
def test_netcdf_in_either_order_of_dimensions(tmp_path, west):
    lon, lat = [west + 0.5, west + 1.5, west + 2.5], [40.5, 41.5, 42.5]
    assert read(netcdf(tmp_path / "a.nc", lat=lat, lon=lon)).bbox == (west, 40, west + 3, 43)
    assert read(netcdf(tmp_path / "b.nc", lon=lon, lat=lat)).bbox == (west, 40, west + 3, 43)


def test_the_cause_of_a_missing_box_is_kept(tmp_path):
    assert "no geotransform" in read(grid(tmp_path / "a.tif", "EPSG:4326", None)).why[0]


def test_mapinfo_is_told_from_a_table_with_tabs(tmp_path):
    (tmp_path / "counts.tab").write_text("a\tb\n")
    assert datasets(tmp_path) == []
    points(tmp_path / "a.tab", "EPSG:4326", [(1, 2)], driver="MapInfo File")
    assert read(tmp_path).why == ("is in a format that is not read (MapInfo)",)

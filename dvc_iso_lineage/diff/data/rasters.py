"""Read a raster as one grid of bands, rows and columns."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, product
from typing import IO, Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import CRSError, RasterioError
from rasterio.windows import Window

from dvc_iso_lineage.diff.data.contents import CRS, Contents, Grid, Index, Spans, Table
from dvc_iso_lineage.geodata import sniffing
from dvc_iso_lineage.geodata.formats import Format

ERRORS = (RasterioError, CRSError)

# GDAL would keep up to a twentieth of the machine's memory, and we read each block once.
_CACHE = 2**25
# A tile in one of these is decoded with nothing but the file's structure. JPEG shares tables.
_SELF_CONTAINED = (None, "DEFLATE", "LZW", "ZSTD", "LZMA", "PACKBITS")


@contextmanager
def opened(path: str, form: Format) -> Iterator[Contents]:
    # GDAL would round the numbers of an ASCII grid to single precision.
    settings = {"GDAL_CACHEMAX": _CACHE, "AAIGRID_DATATYPE": "Float64"}
    with rasterio.Env(**settings), open(path, "rb") as file, ExitStack() as stack:
        rasterio.CRS.from_epsg(4326)  # Without PROJ's database, no file would seem to have a CRS.
        whole = stack.enter_context(rasterio.open(path, driver=form.driver))
        layers: dict[str, Grid | Table] = {"": _grid(whole, file)}
        pages = (name for key, name in whole.tags(ns="SUBDATASETS").items() if "_NAME" in key)
        for number, name in [*enumerate(pages, 1)][1:]:
            page = stack.enter_context(rasterio.open(name, driver=form.driver))
            layers[f"page {number}"] = _grid(page, file)
        tags = {f"{key} of band {n}": v for n in whole.indexes for key, v in whole.tags(n).items()}
        # rasterio reads neither an attribute table nor the names of classes.
        has_table = form.driver == "HFA" or any(
            sniffing.holds(sidecar, rb"<(?:GDALRasterAttributeTable|CategoryNames)")
            for sidecar in whole.files[1:]
        )
        yield Contents(layers, whole.tags() | tags, ("table",) if has_table else ())


def _grid(raster: Any, file: IO[bytes]) -> Grid:
    of_bands = {
        "type": raster.dtypes,
        "nodata": [*map(repr, raster.nodatavals)],
        "scale": raster.scales,
        "offset": raster.offsets,
        "unit": raster.units,
        "description": raster.descriptions,
    }
    properties = {key: row[0] if len({*row}) == 1 else [*row] for key, row in of_bands.items()}
    if raster.colorinterp[0] == ColorInterp.palette:
        properties["colour"] = {str(n): [*colour] for n, colour in raster.colormap(1).items()}
    points, crs_of_points = raster.gcps
    crs = raster.crs or crs_of_points
    placing = {
        "size": f"{raster.width} x {raster.height}",
        "bands": raster.count,
        "geotransform": ", ".join(map(repr, raster.transform.to_gdal())),
        CRS: crs.to_wkt(version="WKT2_2019") if crs else None,
        "control points": [[p.row, p.col, p.x, p.y, p.z] for p in points] or None,
        "sensor model": raster.tags(ns="RPC") or None,
    }
    is_masked = raster.mask_flag_enums[0] == [MaskFlags.per_dataset]
    structure = raster.tags(ns="IMAGE_STRUCTURE")
    has_tiles = raster.driver == "GTiff" and structure.get("COMPRESSION") in _SELF_CONTAINED
    file.seek(0)  # A TIFF starts with its byte order.
    layout = file.read(2), structure, raster.tags(1, ns="IMAGE_STRUCTURE"), raster.block_shapes
    is_by_band = structure.get("INTERLEAVE") != "PIXEL"
    return Grid(
        properties,
        placing,
        (raster.count, raster.height, raster.width),
        (1 if is_by_band else raster.count, *raster.block_shapes[0]),
        partial(_read, raster, is_masked),
        partial(_locate, raster),
        lambda block: np.array([raster.scales, raster.offsets])[:, block[0], None, None],
        (lambda block: chain([layout], _tiles(raster, file, block, is_by_band)))
        if has_tiles and not is_masked
        else None,
    )


def _read(raster: Any, is_masked: bool, block: Index) -> tuple[Any, Any]:
    bands, window = raster.indexes[block[0]], Window.from_slices(*block[1:])
    values = raster.read(bands, window=window)
    is_nodata = values != values
    for at, nodata in enumerate(raster.nodatavals[block[0]]):
        if nodata is not None:
            is_nodata[at] |= values[at] == nodata
    if is_masked:
        is_nodata |= raster.read_masks(1, window=window) == 0
    return values, is_nodata


def _tiles(raster: Any, file: IO[bytes], block: Index, is_by_band: bool) -> Iterator[bytes]:
    rows, columns = (
        range(part.start // size, (part.stop - 1) // size + 1)
        for part, size in zip(block[1:], raster.block_shapes[0], strict=True)
    )
    for band, y, x in product(raster.indexes[block[0]] if is_by_band else [1], rows, columns):
        # A sparse tile has neither tag.
        offset, size = (
            int(raster.get_tag_item(f"BLOCK_{tag}_{x}_{y}", "TIFF", band) or 0)
            for tag in ("OFFSET", "SIZE")
        )
        file.seek(offset)
        yield file.read(size)


def _locate(raster: Any, block: Index) -> tuple[Spans, Spans]:
    """As in GDAL, bands count from 1, and rows and columns from 0."""
    bands, rows, columns = block
    window = {"band": [bands.start + 1, bands.stop]} if raster.count > 1 else {}
    window |= {"row": [rows.start, rows.stop - 1], "column": [columns.start, columns.stop - 1]}
    if raster.transform.is_identity:  # GDAL returns the identity if there is no geotransform.
        return window, {}
    corners = product((columns.start, columns.stop), (rows.start, rows.stop))
    xs, ys = zip(*(raster.transform * corner for corner in corners), strict=True)
    return window, {"x": [min(xs), max(xs)], "y": [min(ys), max(ys)]}

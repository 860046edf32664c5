"""What a reader gives of one version of a file: its grids and tables, to be read in pieces."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

Index = tuple[slice, ...]
Spans = dict[str, list[Any]]
# Among a layer's properties, the ending of a key whose value is compared as a reference system.
CRS = "reference system"


class Grid(NamedTuple):
    # What gives the values their meaning, such as their type and unit.
    properties: dict[str, Any]
    # What places the cells. Two grids are compared only if they agree in this.
    placing: dict[str, Any]
    shape: tuple[int, ...]
    # The shape of the pieces in which it is stored.
    chunk: tuple[int, ...]
    # Gives the stored values, and which of them are nodata.
    read: Callable[[Index], tuple[Any, Any]]
    # Gives a window's first and last indexes, and its lowest and highest coordinates.
    locate: Callable[[Index], tuple[Spans, Spans]]
    # Gives the scale and the offset that turn a window's stored numbers into values.
    packing: Callable[[Index], Any]
    # Gives all that decides a window's cells, still compressed, if the format allows that.
    compressed: Callable[[Index], Iterator[object]] | None = None


class Table(NamedTuple):
    properties: dict[str, Any]
    # Arrow's schema, and a function that reads the batches from the start.
    schema: Any
    batches: Callable[[], Iterator[Any]]
    # Roughly how many rows it has.
    length: int
    # The columns that hold WKB.
    shapes: frozenset[str] = frozenset()


class Contents(NamedTuple):
    layers: dict[str, Grid | Table]
    # What describes the file, and is not its data.
    metadata: dict[str, Any]
    # Why the layers may not be all of its data.
    unread: tuple[str, ...] = ()

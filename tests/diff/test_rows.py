"""CSV, Parquet and vector layers, held to what plain Python finds in the whole tables."""

import csv
import datetime
import gzip
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from decimal import Decimal

import numpy as np
import pyarrow
import pytest
import shapely
from pyarrow import parquet
from pyogrio import raw

from dvc_iso_lineage.diff.data import columns, delimited, spilling
from dvc_iso_lineage.diff.data import parquet as our_parquet
from dvc_iso_lineage.model.changes import Column, Row

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def texts(versions, compare):
    def texts(before, after, *key, name="a.csv"):
        for path, text in zip(paths := versions(name), (before, after), strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return compare(*paths, *key)

    return texts


@pytest.fixture
def tables(versions, compare):
    def tables(before, after, *key, **options):
        old, new = versions("a.parquet")
        parquet.write_table(pyarrow.table(before), old)
        parquet.write_table(pyarrow.table(after), new, **options)
        return compare(old, new, *key)

    return tables


def rows(change):
    (layer,) = change.layers
    return layer.rows


def counts(change):
    return rows(change).changed, rows(change).added, rows(change).removed


@pytest.mark.parametrize("seed", range(32))
def test_random_edits_are_what_python_finds(seed, versions, compare, monkeypatch):
    """The buffers are so small that rows go through many batches and through the disk."""
    is_csv, is_keyed, is_shuffled, is_spilled = (bool(seed & bit) for bit in (1, 2, 4, 8))
    monkeypatch.setattr(spilling, "BUFFER", 2**11 if is_spilled else 2**20)
    monkeypatch.setattr(delimited, "_BLOCK", 2**10)
    monkeypatch.setattr(our_parquet, "_BATCH_BYTES", 2**12)
    dice = random.Random(seed)
    words = ["", "a", "a\0"[: 2 - is_csv], "eight ch", "nine char", 'é,"\n', "x" * 129, "x" * 130]

    def row(number):
        return str(number if is_keyed else number % 3), dice.choice(words), dice.randrange(-2, 3)

    old = [*map(row, range(dice.randrange(300, 400)))]
    new = [row(n) if dice.random() < 0.1 else one for n, one in enumerate(old)]
    new = new[:150] + [one for one in new[150:] if dice.random() < 0.9]
    new += map(row, range(500, 500 + dice.randrange(60)))
    if is_shuffled:
        dice.shuffle(new)
    names = ["id", "word", "size"]
    for path, table in zip(
        paths := versions("a.csv" if is_csv else "a.pq"), (old, new), strict=True
    ):
        if is_csv:
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([names, *table])
        else:
            parquet.write_table(pyarrow.table([*zip(*table, strict=True)], names), path, 70)

    counted = rows(compare(*paths, "id"))
    assert (counted.old, counted.new, bool(counted.key)) == (len(old), len(new), is_keyed)
    if not is_keyed:
        added, removed = Counter(new) - Counter(old), Counter(old) - Counter(new)
        assert (counted.added, counted.removed) == (added.total(), removed.total())
        return
    were, are = ({one[0]: one for one in table} for table in (old, new))
    pairs = [(were[key], one) for key, one in are.items() if were.get(key, one) != one]
    assert counted.changed == len(pairs)
    assert (counted.added, counted.removed) == (len({*are} - {*were}), len({*were} - {*are}))
    sizes = [abs(was[2] - now[2]) for was, now in pairs if was[2] != now[2]]
    assert counted.columns == (
        Column("word", sum(was[1] != now[1] for was, now in pairs)),
        Column("size", len(sizes), max(sizes)),
    )
    assert [row.new["id"] for row in counted.examples[:3]] == [now[0] for _, now in pairs[:3]]


PLAIN = 'id,name,size\n007,"Åre,\nnorth",1.5\n008,NA,2\n'


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("utf-32"),
        PLAIN.encode("cp1252"),
        PLAIN.rstrip(),
        PLAIN + "\n  \n",
        "\n" + PLAIN,
        'id,name,size\r\n007,"Åre,\nnorth",1.5\r\n008,NA,2\r\n',
        'id,name,size\r007,"Åre,\nnorth",1.5\r008,NA,2\r',
        'id;name;size\n007;"Åre,\nnorth";1.5\n008;NA;2\n',
        'sep=;\nid;name;size\n007;"Åre,\nnorth";1.5\n008;NA;2\n',
        'id\tname\tsize\n007\t"Åre,\nnorth"\t1.5\n008\tNA\t2\n'.encode("utf-16"),
        '\ufeff"size"|"id"|"name"\n"2"|"008"|"NA"\n"1.5"|"007"|"Åre,\nnorth"\n',
    ],
)
def test_csv_as_people_save_it(saved, texts):
    assert texts(PLAIN, saved).same_data
    example = Row({"id": "007", "size": "1.25"}, {"id": "007", "size": "1.5"})
    assert rows(texts(PLAIN.replace("1.5", "1.25"), saved)).examples == (example,)


@pytest.mark.parametrize("title", ["Sizes\n\n", "Sizes,,\n,,\n", "# By hand, in May\n"])
def test_a_title_is_not_the_header(title, texts):
    change = texts(title + PLAIN, title + PLAIN.replace("1.5", "2"), "id")
    assert rows(change).columns == (Column("size", 1, 0.5),)


def test_csv_may_be_compressed(texts):
    before, after = (gzip.compress(text.encode()) for text in (PLAIN, PLAIN.replace("NA", "")))
    assert counts(texts(before, after, name="a.csv.gz")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("id,a\n007,x\n", "id,a\n7,x\n", (0, 1, 1)),
        ("id,a\n1,NA\n2,1\n", "id,a\n1,\n2,1.0\n", (2, 0, 0)),
        ("id;a\n1;1,5\n2;2,5\n", "id;a\n1;1,5\n2;2,6\n", (1, 0, 0)),
        ("id,a,a,\n1,x,y,z\n", "id,a,a,\n1,x,z,y\n", (1, 0, 0)),
        ("id,a\n", "id,a\n1,x\n", (0, 1, 0)),
        ("id,a\n1,x\n", "", (0, 0, 1)),
        ("a\n1\n\n2\n", "a\n1\n2\n", (0, 0, 1)),
        ("a,b\nxy,z\nxy,z\n", "a,b\nx,yz\nxy,z\n", (0, 1, 1)),
        ("# Monday, late\nid,a,b\n1,x,y\n", "# Friday\nid,a,b\n1,x,y\n", (0, 0, 0)),
    ],
)
def test_csv_is_text_and_none_of_it_is_lost(before, after, expected, texts):
    change = texts(before, after)
    assert (change.same_data, counts(change)) == (False, expected)


def test_a_late_fraction_and_a_long_row_do_not_stop_the_stream(texts):
    start = "id,a\n" + "".join(f"{n},{n}\n" for n in range(80_000))
    long = f"long,{'x' * 2**21}\n"
    change = texts(f"{start}{long}end,1.5\n", f"{start}{long}end,1.75\n")
    assert (rows(change).new, rows(change).columns) == (80_002, (Column("a", 1, 0.25),))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,a\n1,x\n2\n", "header has 2 fields, but row 2 below it has 1$"),
        ("id,a\n1,x\n2,y\n3,z,more\n", "row 3 below it has 3$"),
        (PLAIN.encode("utf-16-le"), "UTF-16"),
        (b"id\n\x81\n", "encoding is not"),
    ],
)
def test_csv_that_cannot_be_read_says_why(content, cause, texts):
    with pytest.raises(ValueError, match=cause):
        texts(PLAIN, content)


def test_columns_that_came_or_went_are_named(texts):
    (layer,) = texts("id,a\n1,x\n", "id,b\n1,x\n").layers
    assert layer.old == {"column a": "string", "column b": None}
    assert layer.new == {"column a": None, "column b": "string"}


SERIES = "day,tank,level\n1,a,0.5\n1,b,0.6\n2,a,0.7\n2,b,0.8\n"


@pytest.mark.parametrize(
    ("asked", "key", "unfit", "expected"),
    [
        ((), ("day", "tank"), (), (1, 0, 0)),
        (("tank", "day"), ("tank", "day"), (), (1, 0, 0)),
        (("tank,day",), ("tank", "day"), (), (1, 0, 0)),
        (("tank",), (), ("tank",), (0, 1, 1)),
        (("tnak",), ("day", "tank"), ("tnak",), (1, 0, 0)),
    ],
)
def test_a_key_is_checked_or_found(asked, key, unfit, expected, texts):
    change = texts(SERIES, SERIES.replace("0.8", "0.9"), *asked)
    assert (rows(change).key, rows(change).unfit_key, counts(change)) == (key, unfit, expected)


def test_a_key_that_repeats_only_late_gives_way_to_the_next(texts, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 2**8)
    table = "day,tank,level\n" + "".join(f"{n},{tank},0.5\n" for tank in "ab" for n in range(99))
    change = texts(table, table.replace("98,b,0.5", "98,b,0.6"))
    assert (rows(change).key, counts(change)) == (("day", "tank"), (1, 0, 0))


def test_a_null_key_matches_itself_and_not_zero(tables):
    change = tables({"id": [None, 0], "a": [1, 2]}, {"id": [0, None], "a": [2, 3]}, "id")
    assert rows(change).examples == (Row({"id": None, "a": 1}, {"id": None, "a": 3}),)


NOON = datetime.datetime(2026, 3, 14, 12, tzinfo=datetime.UTC)
PAIRS = [
    pyarrow.array([0.0, -0.0]),
    pyarrow.array([np.nan, None]),
    pyarrow.array([np.nan, 1], "f4"),
    pyarrow.array(np.array([0.5, 1], "f2")),
    pyarrow.array([-1, -2]),
    pyarrow.array([2**63, 2**63 + 1], "uint64"),
    pyarrow.array([0, None]),
    pyarrow.array(["", None]),
    pyarrow.array([False, None]),
    pyarrow.array([b"\xff", b"\xfe"], pyarrow.binary(1)),
    pyarrow.array([Decimal("1.10"), Decimal("1.11")]),
    pyarrow.array([[1.0, np.nan], [1.0, 2]]),
    pyarrow.array([[], None], pyarrow.list_(pyarrow.int8())),
    pyarrow.array([{"at": NOON, "a": [1]}, {"at": NOON, "a": [2]}]),
    pyarrow.array([1, 2], pyarrow.timestamp("ns", "UTC")),
    pyarrow.array([1, 2], pyarrow.date32()),
    pyarrow.array([1, 2], pyarrow.duration("s")),
    pyarrow.array(["a", "b"]).dictionary_encode(),
]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: str(pair.type))
def test_a_value_equals_itself_and_no_other(pair, tables):
    assert tables({"id": [1, 2], "a": pair}, {"id": [2, 1], "a": pair[::-1]}).same_data
    assert tables({"a": pair}, {"a": pair[::-1]}).same_data
    change = tables({"id": [1], "a": pair[:1]}, {"id": [1], "a": pair[1:]})
    (example,) = rows(change).examples
    assert counts(change) == (1, 0, 0)
    assert json.dumps(example.old) != json.dumps(example.new)
    assert counts(tables({"a": pair[:1]}, {"a": pair[1:]})) == (0, 1, 1)


def test_parquet_written_in_another_way_is_the_same_data(tables):
    names = pyarrow.array(["a", "b", None])
    before = {"id": [1, 2, 3], "a": names, "b": names, "c": [np.nan] * 3, "d": [None] * 3}
    after = before | {"a": names.dictionary_encode(), "b": names.cast("large_string")}
    assert tables(
        before, after | {"c": [-np.nan] * 3}, row_group_size=1, compression="zstd"
    ).same_data


def test_an_index_that_pandas_keeps_as_a_range_counts(tables):
    def table(start):
        index = {"kind": "range", "name": "year", "start": start, "stop": start + 1, "step": 1}
        return pyarrow.table(
            {"a": [1]}, metadata={"pandas": json.dumps({"index_columns": [index]})}
        )

    assert tables(table(2025), table(2026)).layers[0].new["index.start"] == 2026


def test_another_type_is_told_once_and_not_in_every_row(tables):
    before = {"id": [1, 2], "a": [4, 5], "at": pyarrow.array([1, 2], pyarrow.timestamp("ms"))}
    after = before | {"a": [4.0, 5.5], "at": before["at"].cast(pyarrow.timestamp("ns"))}
    (layer,) = tables(before, after).layers
    assert layer.new == {"column a": "double", "column at": "timestamp[ns]"}
    assert layer.rows.columns == (Column("a", 1, 0.5),)


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pyarrow.array(["007", "7"]), "007"),
        (pyarrow.array([7, 8]), "007"),
        (pyarrow.array([0.1, 0.2], "f4"), "0.10"),
        (pyarrow.array([NOON.date(), None]), "2026-03-14"),
        (pyarrow.array([NOON, None]), "2026-03-14 12:00"),
        (pyarrow.array([NOON, None]), "2026-03-14T13:00+01:00"),
    ],
)
def test_where_finds_a_value_by_what_a_user_types(column, text):
    assert len(column.filter(columns.spelt(column, text))) == 1
    assert columns.spelt(column, text)[0].as_py()
    assert not len(column.filter(columns.spelt(column, "other")))


PLOTS = {name: shapely.box(at, 0, at + 1, 1) for at, name in enumerate(["ash", "elm", "oak"])}


def layer(path, plots, crs="EPSG:4326", **options):
    shapes, names = shapely.to_wkb([*plots.values()]), np.array([*plots], object)
    if path.suffix == ".parquet":
        about = {"columns": {"geometry": {"encoding": "WKB", "crs": crs}}}
        metadata = {"geo": json.dumps({"primary_column": "geometry"} | about)}
        parquet.write_table(
            pyarrow.table({"name": names, "geometry": shapes}, metadata=metadata), path
        )
    else:
        kind = [*plots.values()][-1].geom_type
        raw.write(path, shapes, [names], ["name"], geometry_type=kind, crs=crs, **options)
    return path


VECTORS = ["a.gpkg", "a.shp", "a.fgb", "a.geojson", "a.parquet"]


@pytest.mark.parametrize("name", VECTORS)
def test_order_feature_ids_and_the_direction_of_rings_do_not_count(name, versions, compare):
    old, new = versions(name)
    turned = {name: shape.reverse() for name, shape in reversed(PLOTS.items())}
    assert compare(layer(old, PLOTS), layer(new, turned)).same_data


@pytest.mark.parametrize("name", VECTORS)
def test_features_are_paired_by_a_real_key(name, versions, compare):
    old, new = versions(name)
    after = {"elm": PLOTS["elm"], "oak": shapely.box(2, 0, 3, 9)}
    change = compare(layer(old, PLOTS), layer(new, after))
    assert (counts(change), rows(change).columns) == ((1, 0, 1), (Column("geometry", 1),))
    assert shapely.from_wkt(rows(change).examples[0].new["geometry"]).equals(after["oak"])


@pytest.mark.parametrize("name", VECTORS)
def test_another_reference_system_is_told(name, versions, compare):
    old, new = versions(name)
    (told,) = compare(layer(old, PLOTS), layer(new, PLOTS, "EPSG:4258")).layers
    assert [*told.old.values(), *told.new.values()] == ["EPSG:4326", "EPSG:4258"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("LINESTRING (0 0, 1 1)", "LINESTRING (1 1, 0 0)"),
        ("POLYGON Z ((0 0 1, 1 0 1, 1 1 1, 0 0 1))", "POLYGON Z ((0 0 1, 1 0 2, 1 1 1, 0 0 1))"),
    ],
)
def test_the_direction_of_a_line_and_a_height_count(before, after, versions, compare):
    paths = zip(versions("a.gpkg"), shapely.from_wkt([before, after]), strict=True)
    assert counts(compare(*(layer(p, {"none": None, "a": shape}) for p, shape in paths))) == (
        1,
        0,
        0,
    )


def test_every_table_of_a_geopackage_counts(versions, compare):
    old, new = (layer(path, PLOTS) for path in versions("a.gpkg"))
    layer(new, PLOTS, layer="more")
    assert compare(old, new).added == ("more",)
    layer(old, PLOTS, layer="more")
    for path, value in ((old, 1), (new, 2)):
        raw.write(path, None, [np.array([value])], ["rate"], layer="rates")
    assert [one.name for one in compare(old, new).layers if one.differs] == ["rates"]
    with closing(sqlite3.connect(new)) as database, database:
        database.execute("UPDATE rates SET rate = 1")
    assert compare(old, new).same_data
    with closing(sqlite3.connect(new)) as database:
        database.execute("CREATE TABLE unlisted (a)")
    assert not compare(old, new).same_data


def test_a_feature_id_with_a_name_of_its_own_is_a_column(versions, compare):
    for path, plot in zip(paths := versions("a.gpkg"), (17, 18), strict=True):
        raw.write(path, None, [np.array([plot]), np.array([1])], ["plot", "n"], FID="plot")
    assert counts(compare(*paths, "plot")) == (0, 1, 1)


def test_a_shapefile_has_its_own_encoding(versions, compare):
    old, new = versions("a.shp")
    plots = {"Åre": PLOTS["ash"]}
    layer(old, plots, encoding="latin1").with_suffix(".cpg").unlink()
    assert rows(compare(old, layer(new, plots | PLOTS), "name")).removed == 0


def test_a_shapefile_without_its_attributes_is_not_called_the_same(versions, compare):
    for path in (paths := versions("a.shp")):
        layer(path, PLOTS).with_suffix(".dbf").unlink()
    assert compare(*paths).same_data is None


def test_geojson_keeps_its_times_and_its_foreign_members_are_not_passed(texts):
    def collection(time="2026-03-14T12:00:00.0001Z", **more):
        feature = {"type": "Feature", "properties": {"é": time}, "geometry": None}
        return json.dumps({"type": "FeatureCollection", "features": [feature], **more})

    def verdict(after):
        return texts(collection(), after, name="a.geojson").same_data

    assert verdict(collection() + "\n") is True
    assert verdict(collection("2026-03-14T12:00:00.0002Z")) is False
    assert verdict(collection(total=3)) is None


@pytest.mark.parametrize("name", VECTORS)
def test_a_file_that_was_cut_short_is_never_the_same(name, versions, compare):
    old, new = (layer(path, PLOTS) for path in versions(name))
    new.write_bytes(new.read_bytes()[: new.stat().st_size * 3 // 4])
    with suppress(ValueError):
        assert not compare(old, new).same_data


@pytest.mark.parametrize("key", [["id"], ["absent"]])
def test_tables_get_back_in_step_after_added_and_removed_rows(tables, monkeypatch, key):
    monkeypatch.setattr("dvc_iso_lineage.diff.data.rows._STRIDE", 200)
    monkeypatch.setattr("dvc_iso_lineage.diff.data.rows._LOOK_AHEAD", 100)
    spilled, add = [], spilling.Spill.add
    monkeypatch.setattr(
        spilling.Spill, "add", lambda s, c: (spilled.extend(c[1] if c[1:] else ()), add(s, c))
    )
    before, after = [*range(5000)], [-1, -2, *range(2000), *range(2005, 5000), 5000]
    [layer] = tables(*({"id": ids, "v": ids} for ids in (before, after)), *key).layers
    assert (layer.rows.added, layer.rows.removed, layer.rows.changed) == (3, 5, 0)
    assert (layer.rows.old, layer.rows.new) == (5000, 4998)
    assert len(spilled) < 500


def test_no_largest_change_is_given_unless_all_are_between_numbers(texts):
    change = texts('id,a,b\n1,1,1\n2,"1,500",\n', 'id,a,b\n1,2,3\n2,"92,500",4\n')
    assert rows(change).columns == (Column("a", 2), Column("b", 2, 2))


def test_the_row_numbers_of_pandas_are_no_key_beside_a_real_one(texts):
    change = texts(",site,n\n0,a,5\n1,b,5\n", ",site,n\n0,b,5\n")
    assert (rows(change).key, rows(change).columns[0].name) == (("site",), "(unnamed)")

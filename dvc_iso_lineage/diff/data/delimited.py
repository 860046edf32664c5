"""Read CSV and its kin. Every column is text, as a guessed type would turn 007 into 7."""

import codecs
import csv
import io
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

import pyarrow
import pyarrow.csv

from dvc_iso_lineage.diff.data.columns import numbered
from dvc_iso_lineage.diff.data.contents import Contents, Table

ERRORS = (pyarrow.ArrowException, csv.Error)

# Arrow reads 32 blocks ahead, and a row must fit in one. So large ones are only for long rows.
_BLOCK, _LARGE_BLOCK = 2**19, 2**24
_SAMPLE_LINES = 200


@contextmanager
def opened(path: str, form: None) -> Iterator[Contents]:
    """The file is in a scratch folder, so a copy may be put beside it."""
    encoding = _encoding(path)
    if encoding != "utf-8" or path.endswith((".gz", ".bz2", ".zst")):
        with (
            io.TextIOWrapper(pyarrow.input_stream(path), encoding, newline="") as text,
            open(path := f"{path}.utf8", "w", encoding="utf-8", newline="") as copy,
        ):
            try:
                shutil.copyfileobj(text, copy)
            except UnicodeError:
                raise ValueError("its encoding is not UTF-8, UTF-16 or Windows-1252") from None
    with open(path, encoding="utf-8", newline="") as file:
        lines = [*islice(file, _SAMPLE_LINES)]
    size = sum(len(line.encode()) for line in lines)
    start = len(codecs.BOM_UTF8) if lines and lines[0].startswith("\ufeff") else 0
    lines[:1] = [line.removeprefix("\ufeff") for line in lines[:1]]
    delimiter = max(",;\t|", key=lambda delimiter: _shape(lines, delimiter))
    *_, width = _shape(lines, delimiter)
    reader, above, names = csv.reader(lines, delimiter=delimiter), list[str](), []
    for names in reader:
        # A spreadsheet fills up the line of a title with empty fields.
        if len(names) >= width and sum(map(bool, names)) > (width > 2):
            break
        above += filter(None, names)
    start += sum(len(line.encode()) for line in lines[: reader.line_num])
    schema = pyarrow.schema((name, pyarrow.string()) for name in numbered(names))
    # Excel's `sep=;` only repeats the delimiter.
    title = " ".join(text for text in above if not text.startswith("sep=")) or None
    length = os.path.getsize(path) * len(lines) // (size or 1)
    batches = partial(_batches, path, start, schema, delimiter)
    table = Table({"text above the header": title}, schema, batches, length)
    yield Contents({"": table}, {"encoding": encoding, "delimiter": delimiter})


def _encoding(path: str) -> str:
    """Text that has no byte order mark and is not UTF-8 is taken for what Excel writes."""
    with pyarrow.input_stream(path) as file:
        block, decode = file.read(_BLOCK), codecs.getincrementaldecoder("utf-8")().decode
        if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-32" if block.startswith(codecs.BOM_UTF32_LE) else "utf-16"
        if b"\0" in block:
            raise ValueError("it is not text, or is UTF-16 with no byte order mark")
        try:
            while block:
                decode(block)
                block = file.read(_BLOCK)
            decode(b"", final=True)
        except UnicodeDecodeError:
            return "cp1252"
    return "utf-8"


def _shape(lines: list[str], delimiter: str) -> tuple[bool, int, int]:
    """Say whether a delimiter splits the rows, how many of them alike, and into how many fields."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):  # A field is longer than Python allows, so the sample ends there.
        widths.update(len(row) for row in csv.reader(lines, delimiter=delimiter) if row)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return width > 1, widths[width], width


def _batches(path: str, start: int, schema: Any, delimiter: str) -> Iterator[Any]:
    if start >= os.path.getsize(path) or not schema:
        return
    given = 0
    for block in (_BLOCK, _LARGE_BLOCK):
        read = 0
        try:
            for batch in _reader(path, start, schema, delimiter, block):
                if (read := read + len(batch)) > given:
                    yield batch.slice(len(batch) - (read - given))
                    given = read
            return
        except pyarrow.ArrowInvalid as error:
            # Arrow quotes the row, in which the masker could not tell the columns.
            if ragged := re.search(r"Row #(\d+): Expected (\d+) columns, got (\d+)", str(error)):
                told = "the header has {1} fields, but row {0} below it has {2}"
                raise ValueError(told.format(*ragged.groups())) from None
            if "block size" not in str(error):
                raise
    raise ValueError(f"a row is over {_LARGE_BLOCK >> 20} MiB long, or a quote is never closed")


def _reader(path: str, start: int, schema: Any, delimiter: str, block: int) -> Any:
    file = pyarrow.OSFile(path)
    file.seek(start)
    return pyarrow.csv.open_csv(
        file,
        pyarrow.csv.ReadOptions(use_threads=False, block_size=block, column_names=schema.names),
        # In a table of one column, an empty line is an empty value.
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=len(schema) > 1,
            invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
        ),
        pyarrow.csv.ConvertOptions(check_utf8=False, column_types=schema),
    )

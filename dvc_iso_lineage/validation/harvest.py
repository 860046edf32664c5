"""Find the files of a harvest, and judge what only its records together can show."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from dvc_iso_lineage.iso.responses import Page
from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model.config import Mask
from dvc_iso_lineage.model.finding import Problem, Validation

# --- Find the XML files in folders.


class Listing(NamedTuple):
    # A file to read, or the result for a folder that gave none.
    entries: list[Path | Validation]
    # What the folders hold besides.
    left_out: list[str]


def listing(names: Iterable[str]) -> Listing:
    """Replace each folder with the XML files below it, other than those that are listed already."""
    whole, seen, place_of = Listing([], []), set[str](), _places()
    for name in names:
        if name == "-" or not os.path.isdir(name):
            whole.entries.append(Path(name))
            seen.add(place_of(name))
            continue
        if not (entries := [*_below(Path(name), set(), whole.left_out)]):
            error = f"{name}: holds no file whose name ends in .xml. Give a folder of records."
            whole.entries.append(Validation(file=name, error=error))
        for entry in entries:
            if (place := place_of(entry if isinstance(entry, Path) else entry.file)) not in seen:
                whole.entries.append(entry)
                seen.add(place)
    return whole


def _below(folder: Path, visited: set[str], left_out: list[str]) -> Iterator[Path | Validation]:
    if (real := os.path.realpath(folder)) in visited:  # A link may lead back.
        return
    visited.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Validation(file=str(folder), error=f"{folder}: cannot be read ({error.strerror}).")
        return
    for entry in entries:
        path = folder / entry.name
        # A pipe would never end. A link that leads nowhere is kept, so that it is reported.
        is_file = os.path.isfile(entry) or not os.path.exists(entry)
        if entry.name.startswith("."):
            left_out.append(str(path))
        elif not is_file and os.path.isdir(entry):
            yield from _below(path, visited, left_out)
        elif is_file and entry.name.lower().endswith(".xml"):
            yield path
        else:
            left_out.append(str(path))


def _places() -> Callable[[str | Path], str]:
    """Make a function that identifies a file.

    Only the file's folder is resolved, as DVC may link equal files to one.
    """
    real = cache(os.path.realpath)

    def place_of(file: str | Path) -> str:
        folder, name = os.path.split(file)
        return os.path.join(real(folder), name)

    return place_of


# --- Judge the records of all files together, and give one result for each file.


class File(NamedTuple):
    name: str
    # Their identifiers are not masked yet, as two that differ might be masked alike.
    records: list[Validation]
    page: Page = Page()


def label(file: str, index: int, count: int) -> str:
    return f"{file}, record {index + 1}" if count > 1 else file


def results(files: Sequence[File]) -> Iterator[Validation]:
    placed = [*zip(map(_places(), (file.name for file in files)), files, strict=True)]
    holders, counts, mask = _holders(placed), _counts(placed), Masker(Mask())
    for place, file in placed:
        records = []
        for index, record in enumerate(file.records):
            sharing = holders.get(record.identifier or "", {})
            record = structs.replace(record, identifier=mask(record.identifier))
            if other := next((name for key, name in sharing.items() if key != (place, index)), ""):
                more = f", and of {len(sharing) - 2} more" if len(sharing) > 2 else ""
                message = (
                    f"The identifier `{record.identifier}` is also that of {other}{more}. "
                    "A catalogue keeps only one record for each identifier."
                )
                warnings = (Problem("duplicate-identifier", message), *record.warnings)
                record = structs.replace(record, warnings=warnings)
            records.append(record)
        yield _summed(
            file.name, records, file.page.flaw or _shortfall(file, counts[_search(place, file)])
        )


def _holders(placed: list[tuple[str, File]]) -> dict[str, dict[tuple[str, int], str]]:
    """Map each identifier to its records, by place. A file that is named twice counts once."""
    holders: dict[str, dict[tuple[str, int], str]] = defaultdict(dict)
    for place, file in placed:
        for index, record in enumerate(file.records):
            if record.identifier:
                name = label(file.name, index, len(file.records))
                holders[record.identifier].setdefault((place, index), name)
    return holders


def _search(place: str, file: File) -> tuple[str, int]:
    """A page does not name its search. Those in one folder with one total are taken for one."""
    return os.path.dirname(place), file.page.matched


def _counts(placed: list[tuple[str, File]]) -> Counter[tuple[str, int]]:
    """Count the different records that the pages of each search hold."""
    positions, names = defaultdict(set), defaultdict(set)
    for place, file in placed:
        search = _search(place, file)
        for index, record in enumerate(file.records if file.page.matched else ()):
            positions[search].add((file.page.next, index))
            # If the catalogue changes its order between pages, it repeats some and skips others.
            names[search].add(record.identifier or (file.page.next, index))
    return Counter({key: min(len(positions[key]), len(names[key])) for key in positions})


def _shortfall(file: File, count: int) -> str | None:
    if max(count, len(file.records)) >= (matched := file.page.matched):
        return None
    return (
        f"is one page of a search that matched {matched} records, and the pages given hold only "
        f"{count} of them. Save every page in one folder, and validate that."
    )


def _summed(file: str, records: list[Validation], flaw: str | None) -> Validation:
    errors = [f"{file}: {flaw}"] if flaw else []
    if len(records) == 1:
        error = " ".join(filter(None, (records[0].error, *errors)))
        return structs.replace(records[0], error=error or None)
    checked = [*dict.fromkeys(name for record in records for name in record.checked)]
    if unchecked := [record for record in records if record.error]:
        errors.append(
            f"{file}: {len(unchecked)} of its {len(records)} records could not be judged."
        )
        checked = [name for name in checked if all(name in record.checked for record in unchecked)]
    return Validation(
        file=file,
        checked=tuple(checked),
        problems=tuple(problem for record in records for problem in record.problems),
        warnings=tuple(warning for record in records for warning in record.warnings),
        error=" ".join(errors) or None,
        records=tuple(records),
    )

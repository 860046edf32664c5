"""What is known of a dataset: its config, once judged, and the facts read from its data."""

from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from msgspec import structs

from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.geodata import files, formats
from dvc_iso_lineage.geodata.surveying import Item, Surveys
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Mask, Period, RecordConfig
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.model.geodata import Geodata, combined
from dvc_iso_lineage.project import config
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.settings import Fault, Judge, Kind
from dvc_iso_lineage.text.language import listed


def _said(item: Item, reasons: Sequence[str]) -> str:
    return f"{'a file in ' if item.is_directory else ''}{item.path} {' or '.join(reasons)}"


class Description:
    """Collects a dataset's faults, so that one error lists them all.

    A format calls `read`, adds faults of its own to `judge`, calls `refuse`, and shows `notes`.
    """

    def __init__(self, dataset: Dataset, surveys: Surveys) -> None:
        self.dataset, self.surveys, self.project = dataset, surveys, dataset.project
        self.judge = Judge(dataset.section)
        self.notes: list[str] = []

    def read(self, needs: Collection[str]) -> tuple[RecordConfig, Geodata]:
        """Judge the config, as `Judge.record` does. Neither of the results is masked."""
        about = self.dataset.as_released(self.judge.record(self.dataset.about, needs))
        self._refuse_secrets()
        geodata = self._geodata("bbox" in needs)
        if geodata.period and not about.period:
            about = structs.replace(about, period=Period(*geodata.period))
        return about, geodata

    def _refuse_secrets(self) -> None:
        """Refuse a link that holds a password or a token. Masking it would break the link."""
        mask = masker.Masker(Mask(exempt=self.project.config.mask.exempt))
        for key, link in self.dataset.links():
            if "://" in link:
                bare = self.judge.value(key, link, lambda url: urlsplit(url)._replace(path="/"))
                if bare and mask.prose(bare.geturl()) != bare.geturl():
                    remedy = "Take that out, or add its name to `mask.exempt`."
                    self.judge.fault(key, f"seems to hold a password or a token. {remedy}")

    def _geodata(self, needs_box: bool) -> Geodata:
        known = {item: self.surveys.of(item) for item in self.dataset.data}
        parts = [part for part in known.values() if part]
        read = combined(parts)
        unread = self._unread(known, read)
        self._note_no_period(known, unread if read.period else [])
        if unread:
            read = structs.replace(read, bbox=None, unplaced=True, period=None)
        geodata = self.judge.geodata(self.dataset.about, read)
        self._note_contradictions(geodata, read)
        if outdated := [item.path for item in known if self.surveys.is_outdated(item)]:
            self.notes.append(
                f"The facts about {listed(outdated, 3)} are from an older reader, which could give "
                "a wrong box or period. Run `dvc pull` and `dvc-iso-lineage record` to read them "
                "again."
            )
        if geodata.bbox or not needs_box:
            return geodata
        why = f"there is no geodata with an extent in {listed([item.path for item in known], 3)}"
        damaged = [item.path for item in known if item in self.surveys.damaged]
        if damaged:
            why = f"{listed(damaged, 3)} could not be read"
        elif unread:
            why = f"it could not be read from {listed(unread, 3)} as dvc.lock has it"
        elif causes := [
            self._why(item, part) for item, part in known.items() if part and part.unplaced
        ]:
            why = listed(causes, 3)
        remedy = (
            "Run `dvc pull` and `dvc-iso-lineage record`, or set"
            if unread and not damaged
            else "Set"
        )
        remedy += f" `{self.dataset.section}.bbox`"
        remedy += "." if unread or parts else ", or name the dataset's outputs in `targets`."
        # Require a box only for files named like geodata. An absent directory may hold none.
        if any(map(formats.is_read_by_name, unread)):
            self.judge.missing("bbox", remedy, f"as {why}")
        else:
            self.notes.append(f"The record has no bounding box, as {why}. {remedy}")
        return geodata

    def _unread(self, known: dict[Item, Geodata | None], read: Geodata) -> list[str]:
        """List the data that was never read, and that the rest must not stand in for."""
        # Older readers kept no note of a file without geodata, and a clone must give their record.
        is_current = any(part and not self.surveys.is_outdated(i) for i, part in known.items())
        is_strict = is_current and bool(read.bbox or read.period)
        return [
            item.path
            for item, part in known.items()
            if part is None
            and (
                item in self.surveys.damaged
                or (item.may_be_geodata if is_strict else item.is_likely_geodata)
            )
        ]

    def _note_no_period(self, known: dict[Item, Geodata | None], unread: list[str]) -> None:
        causes = [f"{path} could not be read" for path in unread]
        causes += [_said(i, part.undated) for i, part in known.items() if part and part.undated]
        if causes and not self.dataset.about.period:
            self.notes.append(
                f"The record has no period, as {listed(causes, 3)}. "
                f"Set `{self.dataset.section}.period`."
            )

    def _note_contradictions(self, given: Geodata, read: Geodata) -> None:
        """The config overrules the data, but two edges or two digits are easily swapped."""
        section = self.dataset.section
        if given.bbox and read.bbox and not given.bbox.meets(read.bbox):
            self.notes.append(
                f"`{section}.bbox` is published, but lies apart from the data, which is in "
                f"{[round(edge, 4) for edge in read.bbox]}. The order is west, south, east, north."
            )
        codes = [crs for crs in read.crs if crs.startswith("EPSG:")]
        if codes and given.crs[0].startswith("EPSG:") and given.crs[0] not in codes:
            self.notes.append(
                f"`{section}.crs` gives {given.crs[0]}, but the data is in {listed(codes)}."
            )

    def _why(self, item: Item, geodata: Geodata) -> str:
        locked = {entry.path for entry in item.entries}
        beside = () if item.is_directory else files.sidecars(item.path)
        # Both spellings of a name exist where the file system ignores case.
        unlisted = {p.lower(): p for p in reversed(beside) if (self.project.root / p).is_file()}
        left = sorted(unlisted[p] for p in unlisted.keys() - map(str.lower, locked))
        if any(not path.lower().endswith(".shx") for path in left):  # A .shx is only an index.
            return (
                f"{item.path} is read without what is not in dvc.lock (list "
                f"{listed(left)} in the stage's `outs` and run `dvc repro`)"
            )
        return _said(item, geodata.why or ["cannot be placed on the Earth"])

    def _line(self, fault: Fault) -> str:
        name = fault.key.removeprefix(f"{self.dataset.section}.")
        if name == fault.key or fault.kind == Kind.MISSING:
            return ""
        line = config.line_of(Workspace(self.project.root), self.dataset.key(name))
        return f" (line {line})" if line else ""

    def refuse(self, problems: Sequence[Problem] = ()) -> None:
        """Raise one error for all the config's faults, and these problems of the document."""
        section, faults = self.dataset.section, self.judge.faults
        lines = [f"{fault.key}: {fault.detail}{self._line(fault)}" for fault in faults.values()]
        for problem in problems:
            key = (problem.config_key or "").replace("record.", f"{section}.", 1)
            if not (key and any(f"{fault}.".startswith(f"{key}.") for fault in faults)):
                remedy = f" Set it to {problem.mending_value}." if problem.mending_value else ""
                lines.append(
                    (f"{key}: " if key else "") + f"[{problem.rule}] {problem.message}{remedy}"
                )
        if faults:
            head = f"{layout.CONFIG} does not yet describe the record, so it was not written:"
            raise LineageError("\n  ".join([head, *lines]))
        if lines:
            head = "The record would have these errors, so it was not written:"
            raise RejectedError("\n  ".join([head, *lines]))

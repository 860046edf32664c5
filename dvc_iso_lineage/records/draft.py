"""Render a dataset's record. This writes nothing, and reads only files that are committed."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.errors import InputError, LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.geodata import files, formats
from dvc_iso_lineage.geodata.surveying import Item, Surveys
from dvc_iso_lineage.iso import dialects, encode, host, merge, record, spelling
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.iso.tree import Node
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.config import Mask, SourceConfig
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.geodata import Geodata, combined
from dvc_iso_lineage.model.problem import Problem
from dvc_iso_lineage.model.record_config import Period, RecordConfig
from dvc_iso_lineage.project import config
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.records.judge import Fault, Judge, Kind
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import ENGLISH, Language, listed, named
from dvc_iso_lineage.validation import document, profiles


class Draft:
    """One rendering of a record. Afterwards, `notes` holds the warnings to show."""

    def __init__(self, dataset: Dataset, surveys: Surveys) -> None:
        self.dataset, self.surveys, self.project = dataset, surveys, dataset.project
        self.config = dataset.project.config
        self.judge = Judge(dataset.section)
        self.notes: list[str] = []

    def as_configured(self) -> bytes:
        into = self.dataset.into
        return self.merged(self.project.root / into, into) if into else self.whole()

    def whole(self, dialect: Dialect | None = None) -> bytes:
        dialect = dialect or self.config.dialect
        # Nobody could give a date for data that the config does not describe. It may be unknown.
        about = self._dated(self.judge.record(self.dataset.about, self.dataset.is_described))
        self._refuse_secrets(about)
        geodata = self._geodata()
        if geodata.period and not about.period:
            about = structs.replace(about, period=Period(*geodata.period))
        tables, lineage = dialects.of(dialect), self._lineage(named(about.language))
        tree = record.tree(about, geodata, lineage, tables.standard, self.project.mask.prose)
        root = encode.encode(tree, tables.record)
        etree.cleanup_namespaces(root)
        # Run the profiles even if a key is missing, so that one pass shows everything to add.
        self._refuse(
            self._by_profile(root) + ([] if self.judge.faults else document.problems(root))
        )
        return encode.document(root)

    def merged(self, file: Path, name: str, replace: bool = False) -> bytes:
        original = xml.read(file)
        tree = xml.parse(original, name)
        root = tree.getroot()
        before = etree.tostring(root, encoding="unicode")
        try:
            host.table(root)  # Check the root first: this error says more than the validator's.
            old = self._problems(root)
            notes = merge.merge(root, self._lineage(), replace)
        except host.HostError as error:
            raise InputError(name, *error.args) from None
        self.notes += [f"{name}: {note}" for note in notes]
        if self._newest and not host.move_date(root, self._newest):
            self.notes.append(f"{name}: its date is unreadable, and was not moved.")
        after = etree.tostring(root, encoding="unicode")
        try:
            content = spelling.like(original, tree.docinfo.encoding or "utf-8", before, after)
        except (LookupError, UnicodeError) as error:
            cause = f"is in an encoding that cannot be written ({error})"
            raise InputError(name, cause, "Save it as UTF-8.") from None
        self._compare(name, old, self._problems(xml.parse(content, name).getroot()))
        return content

    def _problems(self, root: etree._Element) -> list[Problem]:
        return document.problems(root) + self._by_profile(root)

    def _compare(self, name: str, before: list[Problem], after: list[Problem]) -> None:
        """Warn of the errors that the record had before the merge, and raise on any new error."""
        had, has = Counter(map(_gist, before)), Counter(map(_gist, after))
        self.notes += [
            f"{name}:{each.line}: already in the record: [{each.rule}] {each.message}"
            for each in before
            if _gist(each) in has
        ]
        # The config does not describe the user's own record, so no config key would fix it.
        new = {_gist(each): structs.replace(each, config_key=None) for each in after}
        self._refuse([new[gist] for gist in has - had])

    @cached_property
    def _newest(self) -> datetime | None:
        lineage = self.dataset.lineage
        receipts = (receipt for step in lineage.steps for receipt in step.receipts)
        times = [each.time for each in receipts] + [each.time for each in lineage.disclosures]
        return max(times, default=None)

    def _dated(self, about: RecordConfig) -> RecordConfig:
        """Date the record. A run after the config's date wins, so that harvesters notice it."""
        recorded = wording.moment(self._newest) if self._newest else ""
        if not (recorded or about.metadata_date):
            self.judge.missing("metadata_date", "Give one.", "and no receipt gives a date")
        return structs.replace(about, metadata_date=max(recorded, about.metadata_date or ""))

    def _refuse_secrets(self, about: RecordConfig) -> None:
        """Refuse a link that holds a password or a token. Masking it would break the link."""
        mask = masker.Masker(Mask(exempt=self.config.mask.exempt))
        for key in ("uri", "url", "licence_url"):
            if "://" in (link := getattr(about, key) or ""):
                bare = self.judge.value(key, link, lambda url: urlsplit(url)._replace(path="/"))
                if bare and mask.prose(bare.geturl()) != bare.geturl():
                    remedy = "Take that out, or add its name to `mask.exempt`."
                    self.judge.fault(key, f"seems to hold a password or a token. {remedy}")

    def _geodata(self) -> Geodata:
        known = {each: self.surveys.of(each) for each in self.dataset.data}
        missed = (each for each in known if known[each] is None)
        unread = [e.path for e in missed if e.may_be_geodata or e in self.surveys.damaged]
        parts = [part for part in known.values() if part]
        found = combined(parts + [Geodata(unplaced=True)] * bool(unread))
        found = self.judge.geodata(self.dataset.about, found)
        if outdated := [each.path for each in known if self.surveys.is_outdated(each)]:
            self.notes.append(
                f"The facts about {listed(outdated, 3)} are from an older reader, which gave some "
                "data a wrong box. Run `dvc pull` and `dvc-iso-lineage record` to read them again."
            )
        if unread:  # Its period is not known either.
            found = structs.replace(found, period=None)
        if found.bbox:
            return found
        why = "none of its files is geodata with an extent"
        damaged = [each.path for each in known if each in self.surveys.damaged]
        if damaged:
            why = f"{listed(damaged, 3)} could not be read"
        elif unread:
            why = f"it could not be read from {listed(unread, 3)} as dvc.lock has it"
        elif causes := [self._why(e, part) for e, part in known.items() if part and part.unplaced]:
            why = listed(causes, 3)
        remedy = (
            "Run `dvc pull` and `dvc-iso-lineage record`, or set"
            if unread and not damaged
            else "Set"
        )
        remedy += f" `{self.dataset.section}.bbox`."
        # Require a box only for files named like geodata. An absent directory may hold none.
        if any(map(formats.is_read_by_name, unread)):
            self.judge.missing("bbox", remedy, f"as {why}")
        else:
            self.notes.append(f"The record has no bounding box, as {why}. {remedy}")
        return found

    def _why(self, item: Item, found: Geodata) -> str:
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
        subject = f"a file in {item.path}" if item.is_directory else item.path
        return f"{subject} {' or '.join(found.why) or 'cannot be placed on the Earth'}"

    def _lineage(self, language: Language = ENGLISH) -> Node:
        return mapping.tree(self.project.mask(self.dataset.lineage), [*self._places()], language)

    def _places(self) -> Iterator[dict[str, object]]:
        for source, item in zip(self.dataset.lineage.sources, self.dataset.sources, strict=True):
            given, found = source.config or SourceConfig(), self.surveys.of(item) or Geodata()
            found = self.judge.place(f"sources.{source.path}.", given, found)
            yield record.place(found, self.project.mask.prose)

    def _by_profile(self, root: etree._Element) -> list[Problem]:
        return [each for name in self.config.profiles for each in profiles.problems(root, name)]

    def _line(self, fault: Fault) -> str:
        name = fault.key.removeprefix(f"{self.dataset.section}.")
        if name == fault.key or fault.kind == Kind.MISSING:
            return ""
        line = config.line_of(Workspace(self.project.root), self.dataset.key(name))
        return f" (line {line})" if line else ""

    def _refuse(self, problems: list[Problem]) -> None:
        section, faults = self.dataset.section, self.judge.faults
        lines = [f"{each.key}: {each.detail}{self._line(each)}" for each in faults.values()]
        for each in problems:
            key = (each.config_key or "").replace("record.", f"{section}.", 1)
            if not (key and any(f"{fault}.".startswith(f"{key}.") for fault in faults)):
                remedy = f" Set it to {each.mending_value}." if each.mending_value else ""
                lines.append(f"{key}: " * bool(key) + f"[{each.rule}] {each.message}{remedy}")
        if faults:
            head = f"{layout.CONFIG} does not yet describe the record, so it was not written:"
            raise LineageError("\n  ".join([head, *lines]))
        if lines:
            head = "The record would have these errors, so it was not written:"
            raise RejectedError("\n  ".join([head, *lines]))


def _gist(problem: Problem) -> tuple[str, str]:
    """Identify a problem by its rule and message, without the "Expected ..." part.

    That part can change when a merge adds an element before an existing error.
    """
    return problem.rule, problem.message.partition(" Expected")[0]

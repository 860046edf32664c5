"""Render the records of datasets. This writes nothing."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.errors import InputError, LineageError, RejectedError
from dvc_iso_lineage.files import xml
from dvc_iso_lineage.files.as_typed import Misfit
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import (
    captions,
    dialects,
    editions,
    encode,
    host,
    merge,
    record,
    responses,
    spelling,
)
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config, RecordConfig, SourceConfig
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder
from dvc_iso_lineage.project.targets import path_of
from dvc_iso_lineage.records import datasets, dating, values
from dvc_iso_lineage.records.datasets import Dataset, sections
from dvc_iso_lineage.records.description import Description
from dvc_iso_lineage.records.settings import Judge
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.language import listed
from dvc_iso_lineage.validation import document, profiles

# --- Render a dataset's record. This writes nothing, and reads only files that are committed.

_NEEDS = {"identifier", "title", "abstract", "language", "contact", "bbox"}
_DATED = _NEEDS | {"published"}


class Draft:
    """One rendering of a record. Afterwards, `notes` holds the warnings to show."""

    def __init__(self, dataset: Dataset, surveys: Surveys) -> None:
        self.dataset, self.surveys, self.project = dataset, surveys, dataset.project
        self.config = dataset.project.config
        self._description = Description(dataset, surveys)
        self.judge, self.notes = self._description.judge, self._description.notes

    def as_configured(self) -> bytes:
        into, output = self.dataset.into, self.project.root / self.dataset.output
        if into:
            return self.merged(self.project.root / into, into, output=output)
        return self.whole(output=output)

    def as_released(self) -> bytes:
        """Give the record of the dataset's edition. A user's own record is changed only here."""
        content, release = self.as_configured(), self.dataset.release
        if not (self.dataset.into and release):
            return content
        root = xml.parse(content, self.dataset.into).getroot()
        before = self._problems(root)
        try:
            editions.stamp(root, release)
        except host.HostError as error:
            raise InputError(self.dataset.into, *error.args) from None
        host.move_date(root, release.edition.time)
        self._compare(self.dataset.into, before, self._problems(root))
        return f"{encode.DECLARATION}{etree.tostring(root, encoding='unicode')}\n".encode()

    def whole(self, dialect: Dialect | None = None, output: Path | None = None) -> bytes:
        """`output` is the file that it will replace."""
        dialect, kept = dialect or self.config.dialect, self.project.root / self.dataset.output
        before = dating.written(output) if output else b""
        # Nobody could give a date for data that the config does not describe. It may be unknown.
        needs = _DATED if self.dataset.is_described else _NEEDS
        about, geodata = self._description.read(needs)
        about = self._dated(about, before)
        self._note_gaps(about, geodata, dialect)
        tables, mask = dialects.of(dialect), self.project.mask
        lineage, places = self.dataset.published, [*self._places()]
        translated = self._captions
        tree = record.tree(about, geodata, lineage, places, tables.standard, mask.prose, translated)
        root = encode.encode(tree, tables.record)
        merge.add_captions(root, root, merge.in_locales(root, translated))
        if self.dataset.release:
            editions.stamp(root, self.dataset.release)
        etree.cleanup_namespaces(root)
        # Run the profiles even if a key is missing, so that one pass shows everything to add.
        self._description.refuse(
            self._by_profile(root) + ([] if self.judge.faults else document.problems(root))
        )
        # A copy is never older than the record that the project keeps.
        is_copy = (
            self.dataset.is_described
            and not self.dataset.into
            and not (output and output.resolve() == kept.resolve())
        )
        if is_copy and encode.is_generated(dating.written(kept)):
            host.move_date(root, dating.date_in(self.as_configured()) or datetime.now(UTC))

        def render(date: datetime | None) -> bytes:
            if date:
                host.move_date(root, date)
            return encode.document(root)

        return dating.moved(render, before)

    def merged(
        self, file: Path, name: str, replace: bool = False, output: Path | None = None
    ) -> bytes:
        """Merge into a record. Git's conflicts in it are settled only if all lie in our part."""
        original = xml.read(file)

        def render(date: datetime | None) -> bytes:
            date = max(filter(None, (self._newest, date)), default=None)
            if sides := xml.sides_of_conflict(original):
                with suppress(LineageError):
                    ours, theirs = (self._merged(side, name, replace, date) for side in sides)
                    if ours == theirs:
                        return ours
            return self._merged(original, name, replace, date)

        return dating.moved(render, (output and dating.written(output)) or original)

    def _merged(self, original: bytes, name: str, replace: bool, date: datetime | None) -> bytes:
        tree = xml.parse(original, name)
        root = responses.record_in(tree.getroot(), name)
        before = etree.tostring(root, encoding="unicode")
        try:
            host.table(root)  # Check the root first: this error says more than the validator's.
            old = self._problems(root)
            notes = merge.merge(
                root, self.dataset.published, [*self._places()], replace, self._captions
            )
        except host.HostError as error:
            raise InputError(name, *error.args) from None
        self.notes += [f"{name}: {note}" for note in notes]
        if date and not host.move_date(root, date):
            self.notes.append(f"{name}: its date is unreadable, and was not moved.")
        after = etree.tostring(root, encoding="unicode")
        try:
            if root is tree.getroot():
                content = spelling.like(original, tree.docinfo.encoding or "utf-8", before, after)
            else:
                self.notes.append(f"{name} is a CSW response. The result is its record alone.")
                content = f"{encode.DECLARATION}{after}\n".encode()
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
            f"{name}:{problem.line}: already in the record: [{problem.rule}] {problem.message}"
            for problem in before
            if _gist(problem) in has
        ]
        # The config does not describe the user's own record, so no config key would fix it.
        new = {_gist(problem): structs.replace(problem, config_key=None) for problem in after}
        self._description.refuse([new[gist] for gist in has - had])

    @cached_property
    def _newest(self) -> datetime | None:
        lineage = self.dataset.lineage
        receipts = (receipt for step in lineage.steps for receipt in step.receipts)
        times = [receipt.time for receipt in receipts] + [
            disclosure.time for disclosure in lineage.disclosures
        ]
        return max(times, default=None)

    def _dated(self, about: RecordConfig, before: bytes) -> RecordConfig:
        """Give the record the earliest date that it can have: that of the newest fact in it."""
        released = [edition.time for edition in self.dataset.release or () if edition]
        recorded = max(map(wording.moment, filter(None, (self._newest, *released))), default="")
        runs = (receipt.time for step in self.dataset.lineage.steps for receipt in step.receipts)
        oldest = min(runs, default=None)
        created = about.metadata_created or (oldest and wording.moment(oldest))
        changed = max(recorded, about.metadata_date or "", created or "")
        changed = changed or wording.moment(dating.date_in(before) or datetime.now(UTC))
        return structs.replace(about, metadata_date=changed, metadata_created=created)

    def _note_gaps(self, about: RecordConfig, geodata: Geodata, dialect: Dialect) -> None:
        """Name the keys that ISO's rules ask for beyond its schemas. Only a profile insists."""
        section, gaps = self.dataset.section, []
        if not self.dataset.about.topics:
            gaps.append(("a topic category", f"Set `{section}.topics`."))
        if about.distributions and not record.formats(about, geodata):
            gaps.append(("the format of a distribution", f"Set `{section}.format`."))
        if dialect == Dialect.MRL and "T" not in (about.metadata_created or ""):
            remedy = f"Set `{section}.metadata_created` to a time, like 2026-03-01T09:30:00Z."
            gaps.append(("the time at which the record was created", remedy))
        self.notes += [
            f"ISO 19115 asks for {what}, which is not known. {how}" for what, how in gaps
        ]

    @cached_property
    def _captions(self) -> dict[str, captions.Captions]:
        """The translated titles of the sources and descriptions of the steps, by language."""
        project, translated = self.project, {}
        for name, texts in (self.dataset.about.translations or {}).items():
            if not (texts.sources or texts.steps):
                continue
            given = self.judge.captions(name, texts)
            if code := self.judge.value(f"translations.{name}", name, values.language):
                lineage = self.dataset.published
                translated[code] = captions.from_config(lineage, given, project.mask.prose)
            # Other records share the translation, so it may name any step of the project.
            self.notes += [
                f"`translations.{name}.{key}` is not used, as no source with a `title` or stage "
                "with a `desc` has that name."
                for key in captions.unused(project.published(project.lineage), given)
            ]
        return translated

    def _places(self) -> Iterator[dict[str, object]]:
        sources = zip(self.dataset.lineage.sources, self.dataset.readable_sources, strict=True)
        for source, item in sources:
            given, read = source.config or SourceConfig(), item and self.surveys.of(item)
            geodata = self.judge.place(f"sources.{source.path}.", given, read or Geodata())
            yield record.place(geodata, self.project.mask.prose)

    def _by_profile(self, root: etree._Element) -> list[Problem]:
        return [
            problem for name in self.config.profiles for problem in profiles.problems(root, name)
        ]


def faults(config: Config) -> Iterator[Misfit]:
    """Yield the faults of every whole record that show without the pipeline and its data."""
    for section, about in sections(config).items():
        if not about.into:
            judge = Judge(section)
            judge.record(about, _DATED - {"title"} if config.title else _DATED)
            judge.geodata(about, Geodata(formats=("",)))
            for key, _, detail in judge.faults.values():
                cause, _, remedy = detail.partition(". ")
                yield Misfit(typed.key_of(key), cause, remedy or "Correct it.")


def _gist(problem: Problem) -> tuple[str, str]:
    """Identify a problem by its rule and message, without the "Expected ..." part.

    That part can change when a merge adds an element before an existing error.
    """
    return problem.rule, problem.message.partition(" Expected")[0]


# --- Read the data of some datasets and render their records, with every fault in one error.


def render_records(
    chosen: Sequence[Dataset],
    into: Folder | None = None,
    replace: bool = False,
    dialect: Dialect | None = None,
    progress: Progress | None = None,
    outputs: Sequence[Path] = (),
) -> list[bytes]:
    """Render every record. If any fail, raise one error that lists all their faults.

    `outputs` are the files that they will replace, if they are to be written.
    """
    if not chosen:
        return []
    project = chosen[0].project
    surveys = Surveys(project, progress)
    project.warn_of_masking(typed.in_lineage(project.config))
    for dataset in chosen:
        _refuse_options(bool(into or dataset.into), replace, dialect)
        _refuse_to_borrow(dataset, into)
        if not into:
            _warn_of_config(dataset)
        _survey(dataset, surveys, bool(into or dataset.into))
    surveys.log_written()
    contents, errors = [], []
    for dataset, output in zip_longest(chosen, outputs):
        one = Draft(dataset, surveys)
        try:
            if name := into or dataset.into:
                file = Path(into) if into else project.root / name
                contents.append(one.merged(file, os.fspath(name), replace, output))
            else:
                contents.append(one.whole(dialect, output))
        except LineageError as error:
            errors.append(error)
        for note in one.notes:
            project.warn(note)
    if errors:
        is_verdict = all(isinstance(error, RejectedError) for error in errors)
        raise (RejectedError if is_verdict else LineageError)("\n".join(map(str, errors)))
    return contents


def _refuse_options(is_merge: bool, replace: bool, dialect: Dialect | None) -> None:
    if dialect and is_merge:
        raise LineageError("A merge is written in the record's own dialect. Drop --dialect.")
    if replace and not is_merge:
        raise LineageError("--replace drops the lineage of an existing record. Add --into.")


def _refuse_to_borrow(dataset: Dataset, into: Folder | None) -> None:
    """A merge keeps a record's identifier, so it must not use the record of another dataset."""
    project = dataset.project
    name = path_of(project, os.path.abspath(into)) if into else dataset.into
    if dataset.is_described or not name:
        return
    known = datasets.configured(project)
    files = {path for dataset in known for path in (dataset.into, dataset.output)}
    root = xml.parse(xml.read(project.root / name), name).getroot()
    identifier = host.identifier(responses.record_in(root, name))
    if name in files or identifier in {dataset.about.identifier for dataset in known}:
        raise LineageError(
            f"{name} is the record of another dataset than {listed(dataset.about.targets)}, so "
            "nothing was written. Name this dataset's own record with --into, or give it an entry "
            f"under `records` in {layout.CONFIG}."
        )


def _warn_of_config(dataset: Dataset) -> None:
    """Warn where the config has an effect that its author may not expect."""
    if not dataset.into:
        dataset.project.warn_of_masking(dataset.prose())
        main = dataset.project.config.record or RecordConfig()
        if dataset.name and dataset.about.abstract not in (dataset.own.abstract, main.abstract):
            dataset.project.warn(
                f"`{dataset.section}` is about other data than `record`, so its abstract is "
                f"generated. Set `{dataset.section}.abstract`."
            )
    given = [key for key, value in structs.asdict(dataset.own).items() if value]
    used = ["targets", "output", "into", "keep_fresh"]
    if any(texts.sources or texts.steps for texts in (dataset.own.translations or {}).values()):
        used.append("translations")
    unused = [f"`{key}`" for key in given if key not in used]
    if dataset.into and unused:
        dataset.project.warn(
            f"`{dataset.section}.into` adds only the lineage to {dataset.into}, so these keys are "
            f"not used: {listed(unused, 30)}. Edit that file instead. Keep the keys if you export "
            "STAC or RO-Crate, which still read them."
        )


def _survey(dataset: Dataset, surveys: Surveys, is_merge: bool) -> None:
    """GDAL is needed only for the dataset's own box, and only if the config gives none."""
    data = [] if is_merge else dataset.data
    note = surveys.try_to_take(data, note_absence=True, needed=not dataset.about.bbox)
    sources = [*filter(None, dataset.readable_sources)]
    if note := note or surveys.try_to_take(sources, note_absence=False, needed=False):
        dataset.project.warn(note)

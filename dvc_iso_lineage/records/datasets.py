"""A project's datasets, whether the config describes them or not."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.geodata import surveying
from dvc_iso_lineage.geodata.surveying import Item
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config, Conformity, RecordConfig, Translation, record_file
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.lineage import Lineage, final_outputs
from dvc_iso_lineage.model.paths import PathIndex, resolve
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.targets import lineage_of, scope_of
from dvc_iso_lineage.text.language import listed, named
from dvc_iso_lineage.text.wording import moment

# --- Describe other data than `record` does, from what also holds for it there.

# These say who publishes the project's data, on what terms and on what subject. Any other key may
# be true of the main dataset alone.
_SHARED = """targets output into keep_fresh language metadata_date contact parties keywords themes
    topics licence licence_url access""".split()
# These say as part of what, and when, the datasets that the config lists are published.
_OF_LISTED = ("parent", "series", "collection", "published")
# Catalogues hold the identifiers that come from this, so it must never change.
_NAMESPACE = uuid.UUID("8f1f6c0e-3b0d-4a57-9d55-2c6e7a41b9d3")
_UUID = re.compile(r"(?i)(urn:uuid:|\{)?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?")


def _for_other_data(main: RecordConfig, names: Sequence[str], code: str | None) -> RecordConfig:
    """Keep what holds for the data called `names`, and word a title in the language `code`."""
    title, language = _given(main.title), named(code and code.strip().lower())
    say, words = language.say, {"names": language.listed(names, 3), "title": title}
    return structs.replace(
        RecordConfig(**{key: getattr(main, key) for key in _SHARED}),
        title=title and say("derived.title", **words),
        abstract=title and say("derived.abstract", **words),
        translations={
            name: structs.replace(texts, title=None, abstract=None, purpose=None, statement=None)
            for name, texts in (main.translations or {}).items()
        },
        # The specifications still apply, but nobody has tested this data against them.
        conformity=tuple(
            Conformity(conformity.specification, conformity.published)
            for conformity in main.conformity or ()
        ),
    )


def _derived_description(
    main: RecordConfig, names: Sequence[str], lineage: Lineage
) -> RecordConfig:
    """`names` are the dataset's paths, sorted. A key that `main` lacks stays missing."""
    identifier = _given(main.identifier)
    runs = (step.receipt or step.locked_in for step in lineage.steps)
    return structs.replace(
        _for_other_data(main, names, main.language),
        identifier=identifier and derived_identifier(identifier, names),
        # The profiles require an identifier of the data, and a URN promises no address.
        uri=_uuid(identifier or "", names).urn,
        revised=max((moment(run.time)[:10] for run in runs if run), default=None),
    )


def _uuid(identifier: str, names: Sequence[str]) -> uuid.UUID:
    return uuid.uuid5(_NAMESPACE, "\0".join([identifier, *names]))


def derived_identifier(identifier: str, names: Sequence[str]) -> str:
    """Make another record's identifier, of the same form."""
    own = _uuid(identifier, names)
    return str(own) if _UUID.fullmatch(identifier) else f"{identifier}-{own.hex[:12]}"


def _given(text: str | None) -> str | None:
    """Drop a placeholder, which would no longer be seen as one inside a longer text."""
    return text.strip() if text and not typed.is_placeholder(text.strip()) else None


# --- The datasets that the config describes, and the files that make up each.

# These keys distinguish one record from another, so `records` entries do not inherit them.
_NOT_INHERITED = ("identifier", "uri", "targets", "output", "into")
# These keys are never masked. Their values are published as typed, or not at all.
_LINKS = {"uri", "url", "licence_url", "thumbnail"}
_NOT_MASKED = {*_NOT_INHERITED, *_LINKS, "parent", "collection", "email"}
_TRANSLATED = Translation.__struct_fields__


class Dataset:
    is_described = True

    def __init__(
        self, project: Project, section: str, about: RecordConfig, folder: Path | None = None
    ) -> None:
        """`section` is the dataset's config key. Targets are relative to `folder` or the root."""
        self.project, self.section, self._folder = project, section, folder or project.root
        self.about = structs.replace(about, title=about.title or project.config.title)
        self.name = section.partition(".")[2]
        self.into = resolve(".", about.into) if about.into else None
        self.output = record_file(self.name, about)

    @property
    def own(self) -> RecordConfig:
        """The dataset's own section of the config, without the inherited values."""
        config = self.project.config
        return config.records.get(self.name) or config.record or RecordConfig()

    def key(self, name: str) -> typed.Key:
        """Return the config key that sets `name` (such as `parties.0.email`), even if inherited."""
        path = typed.key_of(name)
        is_own = self.name and getattr(self.own, str(path[0]), None) is not None
        return ("records", self.name, *path) if is_own else ("record", *path)

    def prose(self) -> Iterator[tuple[typed.Key, str]]:
        """Yield each text in the dataset's description that masking applies to, with its key."""
        for key, text in typed.texts(self.about):
            is_projects = key == ("title",) and text == self.project.config.title
            if _NOT_MASKED.isdisjoint(key) and not (is_projects or _is_link(key)):
                yield self.key(typed.dotted(key)), text

    def links(self) -> Iterator[tuple[str, str]]:
        """Yield each address in the dataset's description, with its key within the section."""
        return ((typed.dotted(key), text) for key, text in typed.texts(self.about) if _is_link(key))

    @cached_property
    def scope(self) -> Scope | None:
        return scope_of(self.project, self.about.targets, self._folder)

    @cached_property
    def lineage(self) -> Lineage:
        return lineage_of(self.project, self.scope)

    @cached_property
    def published(self) -> Lineage:
        """The lineage as a record or a deposit shows it, with the metrics of its own files only.

        Other metrics describe other data, which may not be meant for this dataset's readers.
        """
        own = PathIndex.by_path(self.data)

        def cut(receipt: Receipt | None) -> Receipt | None:
            if not (receipt and receipt.metrics):
                return receipt
            metrics = {
                file: values for file, values in receipt.metrics.items() if own.holding(file)
            }
            return structs.replace(receipt, metrics=metrics)

        followed = self.project.followed(self.lineage)
        steps = (
            structs.replace(step, receipt=cut(step.receipt), reproduced=cut(step.reproduced))
            for step in followed.steps
        )
        return self.project.mask_followed(structs.replace(followed, steps=(*steps,)))

    @cached_property
    def data(self) -> list[Item]:
        """The outputs that the targets name, or else the pipeline's final outputs."""
        outputs = self.project.outputs
        scope = self.scope or Scope()
        paths = [*scope.paths] if scope.stages and not scope.pipelines else []
        named = scope.stages - {step.id for p in paths for step, _ in outputs.overlapping(p)}
        paths += [o.path for step in self.lineage.steps if step.id in named for o in step.outputs]
        if scope.pipelines or not scope.stages:
            paths += final_outputs(self.lineage)
        return list(dict.fromkeys(item for path in paths for item in self._items(path)))

    @cached_property
    def outputs(self) -> tuple[Entry, ...]:
        """The data's files and directories. A part of a directory has the hash of the whole."""
        named = {
            Entry(item.path if item.within else entry.path, entry.hash)
            for item in self.data
            for entry in item.entries
        }
        return (*sorted(named, key=lambda entry: entry.path),)

    def is_in(self, edition: Edition) -> bool:
        return edition.results == self.project.mask(self.outputs)

    def owns(self, edition: Edition) -> bool:
        """A dataset stays the same one while it keeps either its name or its identifier."""
        identifier = _given(self.about.identifier)
        return self.is_described and (
            edition.dataset == self.name or edition.dataset_identifier == identifier
        )

    @cached_property
    def editions(self) -> list[Edition]:
        """Its releases, oldest first."""
        return [*filter(self.owns, self.project.editions)]

    @cached_property
    def release(self) -> Release | None:
        """The newest edition that has the results which the locks have now."""
        matching = [*filter(self.is_in, self.editions)]
        return Release.among(self.editions, matching[-1]) if matching else None

    def as_released(self, about: RecordConfig) -> RecordConfig:
        """Let an edition's own facts overrule the config's. Other results are not that edition."""
        if not self.release:
            is_taken = any(edition.name == about.edition for edition in self.editions)
            return structs.replace(about, edition=None) if is_taken else about
        edition = self.release.edition
        day = moment(edition.time)[:10]
        return structs.replace(
            about,
            identifier=edition.identifier,
            edition=edition.name,
            published=about.published or day,
            revised=max(day, about.revised or "") if edition.revises else about.revised,
        )

    def _items(self, path: str) -> Iterator[Item]:
        outputs = self.project.outputs
        for step, out in outputs.overlapping(path):
            if path.startswith(f"{out.path}/"):
                yield Item((out,), path.removeprefix(f"{out.path}/"))
            else:
                yield surveying.item(out, self._written[step.id])

    @cached_property
    def _written(self) -> dict[str, dict[str, Entry]]:
        steps = self.project.lineage.steps
        return {step.id: {out.path: out for out in step.outputs} for step in steps}

    @cached_property
    def readable_sources(self) -> list[Item | None]:
        """An item for each source of the lineage, or None unless the config asks to read it.

        A product may have been made coarse in order to hide where its source lies.
        """
        read = {
            step.id: {entry.path: entry for entry in step.inputs} for step in self.lineage.steps
        }
        return [
            surveying.item(source.entry, read[source.used_by[0]])
            if source.config and source.config.read_extent
            else None
            for source in self.lineage.sources
        ]


class Undescribed(Dataset):
    """Data that the command line names, and that is none of the datasets in the config."""

    is_described = False

    def __init__(self, project: Project, about: RecordConfig) -> None:
        super().__init__(project, "record", about, project.folder)
        names = {item.path for item in self.data} or (self.scope or Scope()).stages
        self.about = _derived_description(self.about, sorted(names), self.lineage)
        # Errors name the entry to add, as most keys of `record` do not reach this dataset.
        self.section = "records.NAME"


def _is_link(key: typed.Key) -> bool:
    return key[-1] in _LINKS or (key[0] == "distributions" and len(key) == 2)


def sections(
    config: Config, is_other: Callable[[RecordConfig], bool] = lambda _: False
) -> dict[str, RecordConfig]:
    """Return the description of each dataset, with what it inherits, by its key in the config.

    `is_other` says whether an entry of `records` is about other data than `record`.
    """
    main = config.record or RecordConfig()
    titled = structs.replace(main, title=main.title or config.title)
    by_key = {}
    for name, entry in config.records.items():
        # The default would widen it to the outputs that `record` leaves out.
        own, shared = structs.replace(entry, targets=entry.targets or main.targets), main
        if is_other(own):
            shared = _for_other_data(titled, own.targets or [name], own.language or main.language)
            shared = structs.replace(shared, **{key: getattr(main, key) for key in _OF_LISTED})
        by_key[f"records.{name}"] = _filled(own, shared)
    return by_key or ({"record": main} if config.record else {})


def configured(project: Project) -> list[Dataset]:
    main = Dataset(project, "record", project.config.record or RecordConfig())

    def is_other(own: RecordConfig) -> bool:
        if set(own.targets) == set(main.about.targets):
            return False
        with suppress(LineageError):  # A stage may not have run yet.
            return not main.data or set(Dataset(project, "record", own).data) != set(main.data)
        return True

    described = sections(project.config, is_other)
    datasets = [Dataset(project, key, about) for key, about in described.items()]
    for key, values in (
        ("output", [dataset.output for dataset in datasets]),
        (
            "identifier",
            [dataset.about.identifier for dataset in datasets if dataset.about.identifier],
        ),
    ):
        if len(set(values)) < len(values):
            cause = f"gives two of its `records` the {key} {max(values, key=values.count)}"
            raise InputError(layout.CONFIG, cause, "Give each its own.")
    is_dropped = main.about.identifier and main.output not in (d.output for d in datasets)
    if is_dropped and (project.root / main.output).exists():
        project.warn(
            f"{main.output} is no longer written or checked, as only the entries of `records` "
            "are datasets. List the first dataset there too, or delete that file."
        )
    return datasets


def _filled(own: RecordConfig, shared: RecordConfig) -> RecordConfig:
    """Give an entry of `records` the keys of `record` that it does not set."""
    kept = {*_NOT_INHERITED, *(k for k, v in structs.asdict(own).items() if v is not None)}
    if kept & {"url", "distributions"}:
        kept |= {"url", "distributions"}
    if own.licence not in (None, shared.licence):
        kept.add("licence_url")
    # The entry that is the series does not belong to itself.
    if own.identifier and shared.parent == own.identifier:
        kept |= {"parent", "series"}
    inherited = {key: value for key, value in structs.asdict(shared).items() if key not in kept}
    translations = dict(own.translations or {})
    for code, texts in ({} if "language" in kept else shared.translations or {}).items():
        # A translation comes along only with the text that it translates.
        mine = translations.get(code, Translation())
        more = {k: getattr(texts, k) for k in _TRANSLATED if k not in kept and not getattr(mine, k)}
        more |= {"sources": texts.sources | mine.sources, "steps": texts.steps | mine.steps}
        translations[code] = structs.replace(mine, **more)
    return structs.replace(own, **inherited | {"translations": translations or None})


def chosen(project: Project, targets: Sequence[str], only_one: bool) -> list[Dataset]:
    """Find the datasets with these names or targets. Other targets are a dataset of their own."""
    matching = _matching(project, targets)
    if only_one and len(matching) > 1:
        names = listed([dataset.name for dataset in matching])
        raise LineageError(f"{layout.CONFIG} has the records {names}. Name one as the target.")
    return matching


def _matching(project: Project, targets: Sequence[str]) -> list[Dataset]:
    known, about = configured(project), project.config.record or RecordConfig()
    if not targets:
        return known or [Dataset(project, "record", about)]
    if {dataset.name for dataset in known} >= set(targets):
        return [dataset for dataset in known if dataset.name in targets]
    about = structs.replace(about, targets=(*targets,))
    asked = Dataset(project, "record", about, project.folder)
    if not known:
        return [asked]
    # Even a part of a dataset is another one. Its record must not take the place of the whole's.
    same = [dataset for dataset in known if set(dataset.data) == set(asked.data)]
    return same or [Undescribed(project, about)]

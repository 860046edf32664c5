"""The contents of a project's files, before stages are linked or checked."""

import hashlib
import json
import re
from datetime import datetime
from functools import cached_property
from typing import Any

from msgspec import Struct

from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.content import Entry, Values
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.imports import Part
from dvc_iso_lineage.model.lineage import Origin
from dvc_iso_lineage.model.paths import folder_of
from dvc_iso_lineage.model.receipt import Disclosure, Locking, Receipt
from dvc_iso_lineage.model.wiring import unwrapped

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode
_LONG_FLOAT = re.compile(r"(?<![\w.])\d\.\d{12,}e[-+]\d+")


def comparable(params: object) -> str:
    """Serialise parameters for comparison.

    Long floats with an exponent are rounded, because DVC alters their last digits each time it
    rewrites a lock.
    """
    text = _canonical(params)
    has_exponent = "e-" in text or "e+" in text
    return (
        _LONG_FLOAT.sub(lambda m: repr(float(f"{float(m[0]):.11e}")), text)
        if has_exponent
        else text
    )


def same_value(one: object, other: object) -> bool:
    return one == other or comparable(one) == comparable(other)


def digest(value: object) -> str:
    """Hash plain data. Receipts and disclosures store these, so this must never change."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()


class Stage(Struct, frozen=True, dict=True):
    """A stage's entry in dvc.lock. Its dependencies and outputs are sorted by path."""

    id: str
    pipeline: str
    commands: tuple[str, ...]
    deps: tuple[Entry, ...]
    outs: tuple[Entry, ...]
    params: Values
    # The line of the entry in dvc.lock.
    line: int | None = None
    # Set if the stage is rebuilt from a receipt, whose masked text would give another signature.
    known_signature: str | None = None

    @property
    def wrapped(self) -> bool:
        return unwrapped(self.commands) != self.commands

    @cached_property
    def signature(self) -> str:
        """A digest of the command, parameters and paths. It omits the name, like the run cache."""
        paths = [[entry.path for entry in entries] for entries in (self.deps, self.outs)]
        return (
            self.known_signature
            or digest([unwrapped(self.commands), comparable(self.params), *paths])[:32]
        )

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the signature and of the dependencies' hashes."""
        return digest([self.signature, [dep.digest for dep in self.deps]])[:32]

    def as_definition(self) -> "Definition":
        """Build a definition from the lock entry, for when there is no dvc.yaml to read."""
        return Definition(
            id=self.id,
            pipeline=self.pipeline,
            name=self.id.removeprefix(f"{self.pipeline}:"),
            wdir=folder_of(self.pipeline),
            commands=self.commands,
            deps=tuple(dep.path for dep in self.deps),
            outs=tuple(out.path for out in self.outs),
            params={file: tuple(values) for file, values in self.params.items()},
        )


class Definition(Struct, frozen=True):
    """A stage of a dvc.yaml, with its templates expanded. Paths are sorted."""

    id: str
    pipeline: str
    name: str
    wdir: str
    commands: tuple[str, ...]
    deps: tuple[str, ...] = ()
    outs: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    # In a stage that has metrics, the outputs with `cache: false`, which DVC leaves to Git.
    uncached: tuple[str, ...] = ()
    # The outputs that DVC does not delete before a run.
    persist: tuple[str, ...] = ()
    # The keys that the stage tracks in each params file. An empty tuple means the whole file.
    params: dict[str, tuple[str, ...]] = {}
    # The value of each ${...} in the stage.
    variables: dict[str, Any] = {}
    # The commands as they are written, if the stage has templates.
    template: tuple[str, ...] | None = None
    # The variable that a `foreach` group takes its items from.
    items_of: str | None = None
    desc: str | None = None
    meta: Any = None
    frozen: bool = False
    always_changed: bool = False

    @property
    def fetches(self) -> bool:
        """Whether the stage reads from outside the project, so that each run may differ."""
        return self.always_changed or not (self.deps or self.params)


class Tracked(Struct, frozen=True):
    """An output of a .dvc file."""

    file: str
    entry: Entry
    origins: tuple[Origin, ...] = ()
    desc: str | None = None
    meta: dict[str, Any] = {}
    # Whether `dvc import` wrote the file. Its first origin is then the repository.
    is_import: bool = False

    @property
    def path(self) -> str:
        return self.entry.path

    @property
    def binding(self) -> str:
        """Digest an import's address, revision and path. Stored parts hold it: never change it."""
        if not self.is_import:
            return ""
        origin = self.origins[0]
        return digest([origin.location, origin.revision, origin.path])[:32]


class Wiring(Struct, frozen=True, omit_defaults=True):
    """What one of our stages writes. Formats 1 and 2 stored it as that stage's `meta`."""

    pipeline: str
    output: str
    targets: tuple[str, ...] = ()
    dialect: Dialect | None = None
    # The folder that the targets are relative to.
    wdir: str = "."


class Snapshot(Struct, frozen=True):
    """Everything read from a project's DVC files, config, receipts and disclosures, frozen."""

    # Both are keyed by id. They omit our own stages and the stages that use their outputs.
    # The definitions are in the order of their files.
    stages: dict[str, Stage]
    definitions: dict[str, Definition]
    # The current parameter values of each stage, from the params files that every clone has.
    current_params: dict[str, Values] = {}
    # The metrics files that Git holds. The values of any other are data, and stay private.
    open_metrics: frozenset[str] = frozenset()
    tracked: tuple[Tracked, ...] = ()
    # Where each ds:// dependency points.
    datasets: dict[str, Origin] = {}
    # The version of each that its lock now has, which `dvc dataset update` changes.
    pins: tuple[Tracked, ...] = ()
    own: tuple[Definition, ...] = ()
    # The stages that use what ours write: their lock entries, and their definitions.
    after_ours: tuple[Stage, ...] = ()
    defined_after_ours: tuple[Definition, ...] = ()
    # By the id of our stage.
    wirings: dict[str, Wiring] = {}
    config: Config = Config()
    # Those on the same inputs as an entry of the locks, oldest first.
    receipts: tuple[Receipt, ...] = ()
    # The name of each receipt's file, by the receipt's id.
    receipt_files: dict[str, str] = {}
    # The ids of the receipts that are older than the plugin, which those of format 1 are.
    early_runs: frozenset[str] = frozenset()
    # The ids of the receipts whose files hold private metrics, which `receipts` leaves out.
    withheld_runs: frozenset[str] = frozenset()
    # The ids of the receipts that only this clone's own folder has.
    kept_runs: frozenset[str] = frozenset()
    disclosures: tuple[Disclosure, ...] = ()
    # The name of each disclosure's file, by its time.
    disclosure_files: dict[datetime, str] = {}
    # By the name of its file.
    history: dict[str, Locking] = {}
    # What was taken from Git's history just now, and is not stored yet.
    unstored: tuple[Locking, ...] = ()
    # The pipelines whose history could not all be read, each with Git's reason if it gave one.
    unread_history: dict[str, str] = {}
    # What `follow` stored, by the name of its file. Some may have lapsed.
    parts: dict[str, Part] = {}
    warnings: tuple[str, ...] = ()

    @property
    def is_adopted(self) -> bool:
        """Whether it is stored which entries are from before our stage."""
        return any(locking.adopted for locking in self.history.values())

    @property
    def entries(self) -> list[Stage]:
        """The entries that are judged: those of all the user's stages that are still defined."""
        defined = (stage for id, stage in self.stages.items() if id in self.definitions)
        return [*defined, *(stage for stage in self.after_ours if stage.id not in self.stages)]

    @property
    def has_unrun_stages(self) -> bool:
        return not self.definitions.keys() <= self.stages.keys()

    @property
    def pipelines(self) -> dict[str, str]:
        """The dvc.yaml of each stage that is defined or locked."""
        locked = {id: stage.pipeline for id, stage in self.stages.items()}
        return {id: definition.pipeline for id, definition in self.definitions.items()} | locked

"""Open the project that a folder is in, and add files to its metadata."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit import rating
from dvc_iso_lineage.errors import GitError, LineageError, log, needs_unicode
from dvc_iso_lineage.files import store, trees
from dvc_iso_lineage.graph import build, grafting, selection
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config, Mask
from dvc_iso_lineage.model.edition import Edition
from dvc_iso_lineage.model.lineage import Lineage, Step
from dvc_iso_lineage.model.snapshot import Snapshot
from dvc_iso_lineage.project import config, receipts, snapshots
from dvc_iso_lineage.project.dvcfiles import discovery
from dvc_iso_lineage.project.history import GitHistory, stored_elsewhere
from dvc_iso_lineage.text import verdicts, wording
from dvc_iso_lineage.trust.judge import Judgement

# --- Open the project that a folder is in.

Folder = str | os.PathLike[str]

_MEMBER = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]*\w")


class Project:
    """A snapshot, the place it was read from, and what follows from it.

    Nothing here is masked. Apply `mask` to whatever is published, stored or printed.
    """

    def __init__(
        self,
        root: Path,
        folder: Path,
        snapshot: Snapshot,
        tell: Callable[[str], None] = log.warning,
    ) -> None:
        """`folder` is where the command was started. Targets are relative to it."""
        self.root, self.folder, self.snapshot = root, folder, snapshot
        self.config = snapshot.config
        self._tell = tell
        self._warned: set[str] = set()
        self._committed: Project | None = None

    def with_(self, snapshot: Snapshot) -> "Project":
        """Give the same project with another snapshot. It repeats no warning."""
        other = Project(self.root, self.folder, snapshot, self._tell)
        other._warned = self._warned
        return other

    def replacing(self, **fields: Any) -> "Project":
        """Give the same project with other values in its snapshot."""
        return self.with_(structs.replace(self.snapshot, **fields))

    def with_every_run(self) -> "Project":
        """Add the receipts of failed and superseded runs, which no entry of the locks needs."""
        return self.with_(receipts.holding(self.snapshot, receipts.every(self.root)))

    @cached_property
    def ignores(self) -> Callable[[str], bool]:
        """Says whether Git or DVC ignores a file, also by rules that only this clone has."""
        return partial(discovery.hides, discovery.as_dvc_sees(trees.Workspace(self.root)))

    @cached_property
    def lineage(self) -> Lineage:
        """The whole lineage, with its findings. It has no steps if nothing has run."""
        return rating.audited(self.snapshot, *self._linked)

    @property
    def judgements(self) -> dict[str, Judgement]:
        return self._linked.judgements

    @cached_property
    def _linked(self) -> build.Linked:
        return build.linked(self.snapshot)

    @cached_property
    def local(self) -> "Project":
        """The project with all that this clone knows: its own receipts, and Git's history.

        Whatever is shown to a person comes from this view. So does a file that is written, once
        the facts that it rests on are stored for the other clones.
        """
        if self.committed is not self:
            return self
        history = GitHistory(self.root)
        snapshot = history.added_to(receipts.Kept(self.root).added_to(self.snapshot))
        if history.refusal:
            self.warn(f"Steps with no receipt are not dated. {history.refusal}")
        if snapshot is self.snapshot:
            return self
        local = self.with_(snapshot)
        local._committed = self
        return local

    @property
    def committed(self) -> "Project":
        """The project as its files have it, which is the same in every clone."""
        return self._committed or self

    @cached_property
    def whole(self) -> "Project":
        """The project with the stages that use our XML, which no XML can describe."""
        snapshot = self.snapshot
        if not snapshot.defined_after_ours:
            return self
        stages = snapshot.stages | {stage.id: stage for stage in snapshot.after_ours}
        definitions = snapshot.definitions | {
            definition.id: definition for definition in snapshot.defined_after_ours
        }
        return self.replacing(stages=stages, definitions=definitions)

    @cached_property
    def mask(self) -> masker.Masker:
        return masker.of([self.snapshot], lambda: self._linked.lineage.steps)

    def followed(self, lineage: Lineage) -> Lineage:
        """Continue a lineage in the repositories that `follow` has read. It is not masked.

        Only what is published or traced goes on there. All else works on this project's stages.
        """
        if not self.snapshot.parts:
            return lineage
        grafted = self._upstream.onto(lineage)
        return structs.replace(grafted, findings=(*map(verdicts.retold, grafted.findings),))

    def published(self, lineage: Lineage) -> Lineage:
        """Give a lineage as every format shows it: followed upstream, and masked."""
        return self.mask_followed(self.followed(lineage))

    @cached_property
    def mask_followed(self) -> masker.Masker:
        """A masker that also tells the names of other repositories apart."""
        return self.mask_with(self._upstream.steps) if self.snapshot.parts else self.mask

    def mask_with(self, steps: list[Step]) -> masker.Masker:
        """Make the project's masker for a lineage that has these steps of other repositories."""
        # `fit@a.csv` is no e-mail address, and `label::fit@a.csv` no login, if it names a step.
        members = [name for step in steps for name in _MEMBER.findall(step.id)[:1]]
        exempt = (*self.config.mask.exempt, *members, *(f":{name}" for name in members))
        settings = structs.replace(self.config, mask=Mask(self.config.mask.patterns, exempt))
        snapshot = structs.replace(self.snapshot, config=settings)
        return masker.of([snapshot], lambda: (*self._linked.lineage.steps, *steps))

    @cached_property
    def _upstream(self) -> grafting.Upstream:
        return grafting.Upstream(grafting.borders(self.snapshot), self.snapshot.stages.values())

    @cached_property
    def edition_files(self) -> dict[str, Edition]:
        stored = store.read_all(trees.Workspace(self.root), layout.RELEASES, Edition)
        return {f"{layout.RELEASES}/{name}": self.mask_edition(e) for name, e in stored.items()}

    @cached_property
    def editions(self) -> tuple[Edition, ...]:
        """What has been released of all datasets, oldest first, and masked."""
        return (*sorted(self.edition_files.values(), key=lambda edition: edition.time),)

    @cached_property
    def _editions_elsewhere(self) -> dict[str, Edition]:
        stored = stored_elsewhere(self.root, layout.RELEASES, Edition)
        return {path: self.mask_edition(edition) for path, edition in stored.items()}

    @cached_property
    def ever_released(self) -> list[Edition]:
        """The editions, with those that were withdrawn or that only other branches have."""
        others = self._editions_elsewhere.values()
        return sorted([*self.editions, *others], key=lambda edition: edition.time)

    @cached_property
    def not_withdrawn(self) -> list[Edition]:
        """The editions, with those of other branches that no commit has deleted."""
        elsewhere = self._editions_elsewhere
        gone = git.on_any_ref(self.root, layout.RELEASES, "D") if elsewhere else {}
        others = (edition for path, edition in elsewhere.items() if path not in gone)
        return sorted([*self.editions, *others], key=lambda edition: edition.time)

    def mask_edition(self, edition: Edition) -> Edition:
        """Mask all but the names by which catalogues know it, which are published as typed."""
        masked = self.mask(edition)
        as_typed = ("name", "dataset", "dataset_identifier", "identifier", "uri", "revises")
        return structs.replace(
            masked,
            approved_by=edition.approved_by and self.mask.prose(edition.approved_by),
            **{key: getattr(edition, key) for key in as_typed},
        )

    @cached_property
    def written(self) -> selection.Outputs:
        return selection.written_by(self.lineage.steps)

    @cached_property
    def outputs(self) -> selection.Outputs:
        return selection.outputs_of(self.lineage.steps)

    @cached_property
    def stages_by_name(self) -> dict[str, list[str]]:
        """The ids that each name stands for: its own stage's, or those of its group's members."""
        ids = defaultdict(list)
        for id in self.snapshot.definitions:
            for name in accumulate(id.split("@"), "{}@{}".format):
                ids[name].append(id)
        return ids

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._tell(wording.visible(self.mask.text(message)))

    def warn_of_masking(self, texts: Iterable[tuple[typed.Key, str]]) -> None:
        """Tell the config's author where their prose looked like a secret and was masked."""
        for key, text in texts:
            if self.mask.prose(text) != text:
                self.warn(
                    f"Part of `{typed.dotted(key)}` looks private, and is published as ***. If it "
                    "is not, reword it, or add it or the word before it to `mask.exempt`."
                )

    @contextmanager
    def if_git_refuses(self, consequence: str) -> Iterator[None]:
        """Leave the block with a warning if Git refuses. DVC works without Git's program."""
        try:
            yield
        except GitError as error:
            self.warn(f"{consequence} {error}")


@contextmanager
def masked_errors(mask: masker.Masker) -> Iterator[None]:
    try:
        with needs_unicode():
            yield
    except LineageError as error:
        error.args = tuple(mask.text(arg) if type(arg) is str else arg for arg in error.args)
        raise


@contextmanager
def reading(folder: Folder, *checks: config.Check | None) -> Iterator[tuple[Path, Path, Config]]:
    """Give the root, the folder and the config. Errors that the block raises are masked.

    `checks` are the `check` and the `later` of `config.read`.
    """
    start = Path(folder).resolve()
    root = trees.find_project(start)
    with masked_errors(masker.Masker(Mask())):
        settings = config.read(trees.Workspace(root), *checks)
        with masked_errors(masker.Masker(settings.mask)):
            yield root, start, settings


@contextmanager
def opened(
    folder: Folder, later: config.Check | None = None, is_stage: bool = False
) -> Iterator[Project]:
    """Read the project that a folder is in. Errors that the block raises are masked.

    Only our stage renews the index of the receipts, as other commands promise to write nothing.
    """
    with reading(folder, config.placeholders, later) as (root, start, settings):
        shared = receipts.Shared(trees.Workspace(root))
        project = Project(root, start, snapshots.read(trees.Workspace(root), settings, shared))
        if is_stage:
            shared.save_index()
        with masked_errors(project.mask):
            for message in (*config.doubts(trees.Workspace(root)), *project.snapshot.warnings):
                project.warn(message)
            yield project


# --- Add files to the project's metadata folder, so that an experiment keeps them too.


def add_metadata(project: Project, folder: str, items: Iterable[Struct]) -> list[str]:
    paths = store.add(project.root, folder, items)
    keep_in_experiment(project, paths if len(paths) < 100 else [folder])
    return paths


def keep_in_experiment(project: Project, paths: list[str]) -> None:
    """Add files to Git's index if an experiment is running. It keeps only what Git tracks."""
    if paths and layout.IN_EXPERIMENT in os.environ:
        with project.if_git_refuses("The experiment will lack files that its lineage cites."):
            git.add(project.root, paths)

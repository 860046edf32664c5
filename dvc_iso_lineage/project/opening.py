"""Open a project, and settle what the targets of a command mean."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from dvc_iso_lineage.audit import rating
from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.graph import build, selection
from dvc_iso_lineage.graph.selection import Scope
from dvc_iso_lineage.masking import masker
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config, Mask
from dvc_iso_lineage.model.content import is_url, parents
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.snapshot import Project
from dvc_iso_lineage.project import config, snapshots
from dvc_iso_lineage.text import wording

Folder = str | os.PathLike[str]

log = logging.getLogger("dvc_iso_lineage")


class Opened:
    """A project as it was read. Its text is not masked until `mask` is applied."""

    def __init__(self, root: Path, folder: Path, project: Project) -> None:
        self.root, self.folder, self.project = root, folder, project

    @cached_property
    def mask(self) -> masker.Masker:
        return masker.of(self.project)

    @cached_property
    def graph(self) -> Lineage:
        """The whole lineage, which has no steps if nothing has run."""
        return rating.audited(self.project, build.lineage(self.project))

    @cached_property
    def outputs(self) -> selection.Outputs:
        return selection.outputs_of(self.graph.steps)

    def lineage(self, scope: Scope | None = None) -> Lineage:
        found = selection.select(self.project, self.graph, scope) if scope else self.graph
        if not found.steps:
            raise LineageError(self._why_empty())
        return found

    def _why_empty(self) -> str:
        if self.graph.steps:
            return "The stages asked for are not in dvc.lock. Run `dvc repro` first."
        if not self.project.pipelines:
            remedy = "Go to a DVC project or name one with -C, and run `dvc repro` there first."
            return f"No dvc.lock with a stage was found in {self.root}. {remedy}"
        lock = layout.lock_of(next(iter(self.project.pipelines.values())))
        state = "records no stage of dvc.yaml" if (self.root / lock).exists() else "is missing"
        return f"{lock}: {state}, so there is no run to describe. Run `dvc repro` first."

    def warn(self, message: str) -> None:
        log.warning("%s", wording.visible(self.mask.text(message)))

    def warn_of_masking(self, texts: Iterable[tuple[typed.Key, str]]) -> None:
        """Prose can look like a secret, and its author should learn that it was changed."""
        for key, text in texts:
            if self.mask.text(text) != text:
                self.warn(
                    f"Part of `{typed.dotted(key)}` looks private, and is published as ***. If it "
                    "is not, reword it, or add it or the word before it to `mask.exempt`."
                )

    def path(self, given: str, folder: Path | None = None) -> str:
        """Turn a path from where the command was started into one from the root."""
        if is_url(given):
            return resolve(".", given)
        # Links are followed above the root only: DVC knows a linked file by the link's name.
        full = Path(os.path.abspath((folder or self.folder) / given))
        top = next((each for each in (full, *full.parents) if each.resolve() == self.root), None)
        if top is None and os.path.isabs(given):
            return resolve(".", given)
        return resolve(".", os.path.relpath(full, top or self.root))

    def guard(self, output: Folder) -> None:
        """Refuse to replace a file of the pipeline: `-o` is an easy slip before a target."""
        path, project = self.path(os.path.abspath(output)), self.project
        if not os.path.isfile(output) or "DVC_STAGE" in os.environ:  # A stage may own the file.
            return
        stages = project.definitions.values()
        data = {*(out for s in stages for out in s.outs), *(t.entry.path for t in project.tracked)}
        is_data = not data.isdisjoint((path, *parents(path)))
        is_dvcs = path.endswith(("dvc.yaml", "dvc.lock", ".dvc", "params.yaml", layout.CONFIG))
        if is_data or is_dvcs or any(path in (*each.deps, *each.params) for each in stages):
            raise InputError(path, "belongs to the pipeline", "Name another file to write.")

    def stages(self, target: str, folder: Path | None = None) -> set[str]:
        """Find a stage, or the members of a group, by its address from here or from the root."""
        file, is_addressed, name = target.partition("dvc.yaml:")
        pipeline = self.path(f"{file}dvc.yaml" if is_addressed else "dvc.yaml", folder)
        for address in (layout.address(pipeline, name if is_addressed else target), target):
            ids = self.project.definitions
            if found := {id for id in ids if id == address or id.startswith(f"{address}@")}:
                return found
        return set()

    def scope(
        self, targets: Iterable[str], folder: Path | None = None, orphans: bool = False
    ) -> Scope | None:
        """With `orphans`, a path that nothing produces is kept instead of refused."""
        stages, pipelines, paths = set(), set(), []
        known = {each.pipeline for each in self.project.definitions.values()}
        for target in targets:
            path = self.path(target, folder)
            pipeline = path.removesuffix("lock") + "yaml" if path.endswith("dvc.lock") else path
            made = {step.id for step, _ in self.outputs.overlapping(path)}
            if pipeline in known:
                pipelines.add(pipeline)
            elif not self.outputs.holding(path) and (named := self.stages(target, folder)):
                stages |= named
            elif made or orphans:
                stages |= made
                paths.append(path)
            else:
                raise LineageError(self._unknown(target))
        if not (stages or pipelines or paths):
            return None
        return Scope(frozenset(stages), frozenset(pipelines), tuple(dict.fromkeys(paths)))

    def _unknown(self, target: str) -> str:
        from difflib import get_close_matches

        outputs = [out.path for step in self.lineage().steps for out in step.outputs]
        close = get_close_matches(target, [*self.project.definitions, *outputs], 1)
        hint = f"Did you mean `{close[0]}`?" if close else "`dvc stage list --all` shows them."
        return f"`{target}` is not a stage, a dvc.yaml or an output in dvc.lock. {hint}"


@contextmanager
def masked_errors(mask: masker.Masker) -> Iterator[None]:
    try:
        yield
    except LineageError as error:
        error.args = (mask.text(str(error)),)
        raise


@contextmanager
def reading(folder: Folder) -> Iterator[tuple[Path, Path, Config]]:
    """Give the root, the folder and the config. Errors raised meanwhile come out masked."""
    start = Path(folder).resolve()
    root = trees.find_root(start)
    with masked_errors(masker.Masker(Mask())):
        settings = config.read(trees.Workspace(root))
        with masked_errors(masker.Masker(settings.mask)):
            yield root, start, settings


@contextmanager
def opened(folder: Folder) -> Iterator[Opened]:
    """Read the project that a folder is in."""
    with reading(folder) as (root, start, settings):
        config.refuse_placeholders(trees.Workspace(root), settings)
        found = Opened(root, start, snapshots.read(trees.Workspace(root), settings))
        with masked_errors(found.mask):
            for message in found.project.warnings:
                found.warn(message)
            yield found

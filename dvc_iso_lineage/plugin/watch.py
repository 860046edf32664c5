"""Follow one DVC command, and keep every fault of ours away from it.

The rest of the package is imported only once a stage runs or is locked, so a `dvc repro` that has
nothing to do pays next to nothing.
"""

import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, ClassVar

from dvc_iso_lineage.model import layout, wiring

if TYPE_CHECKING:
    from dvc_iso_lineage.plugin.recorder import Recorder


# DVC's logger gives our lines the look of its own, and obeys --quiet.
log = logging.getLogger("dvc")


def warn(message: str) -> None:
    log.warning("dvc-iso-lineage: %s", " ".join(message.split()))


def may_have_stage(repo: Any, stages: Iterable[Any] = ()) -> bool:
    """Look for a sign of our stage, where DVC has loaded only these few. `Recorder` makes sure."""
    root = repo.root_dir
    if any(os.path.exists(os.path.join(root, path)) for path in (layout.CONFIG, layout.HISTORY)):
        return True
    for path in {stage.path for stage in stages if getattr(stage, "name", None)}:
        with suppress(OSError), open(path, "rb") as file:
            if wiring.is_named_in(file.read()):
                return True
    return False


class Watch:
    # None stands for a command in a project that does not have our stage.
    _open: ClassVar[dict[Any, "Watch | None"]] = {}

    def __init__(self, repo: Any, command: str | None) -> None:
        """`command` is None if a stage is run by other means, such as `dvc stage add --run`."""
        self._repo, self._command = repo, command
        self.in_experiment = False
        # All of the project's stages, if DVC has loaded them.
        self.stages: list[Any] = []
        self.hashed: set[Any] = set()
        self.restored: set[Any] = set()
        self.ran: set[Any] = set()
        self.locked: set[Any] = set()
        # Those of our stages that DVC's plan has come to.
        self.reached: set[Any] = set()
        # Whether a stage was run or locked since the receipts were last settled.
        self.has_news = False
        self._recorded: set[Any] = set()
        self._opened: list[Recorder | Exception | None] = []
        self._lost: dict[str, None] = {}
        self._cause = ""

    @classmethod
    def running(cls, repo: Any) -> "Watch | None":
        return cls._open.get(repo)

    @classmethod
    def of(cls, repo: Any, stages: list[Any]) -> "Watch | None":
        """Give the watch on a project, or None if the project does not have our stage."""
        if repo not in cls._open and may_have_stage(repo, stages):
            cls._open[repo] = cls(repo, None)
        return cls._open.get(repo)

    @classmethod
    @contextmanager
    def during(cls, repo: Any, command: str, is_wired: bool) -> Iterator["Watch | None"]:
        watch = cls._open[repo] = cls(repo, command) if is_wired else None
        try:
            yield watch
        finally:
            cls._open.pop(repo, None)
            if watch:
                watch.close()

    def close(self) -> None:
        self._open.pop(self._repo, None)
        self.settle()
        with self.guard("a failed run was not noted"):
            for opened in self._opened:
                if opened and not isinstance(opened, Exception):
                    opened.close()
        if lost := [*self._lost]:
            more = f", and {len(lost) - 1:,} more like it" if lost[1:] else ""
            warn(f"{lost[0]}{more}: {self._cause}")

    @contextmanager
    def guard(self, loss: str) -> Iterator[None]:
        """Swallow a fault of ours. One line at the end of the command says what was lost."""
        try:
            yield
        except Exception as error:
            self._lost[loss] = None
            self._cause = self._cause or str(error) or type(error).__name__

    def _guard_run(self, stage: Any) -> Any:
        return self.guard(f"the run of {stage.addressing} was not recorded")

    @property
    def recorder(self) -> "Recorder | None":
        """It is None if the project turns out not to have our stage."""
        if not self._opened:
            try:
                from dvc_iso_lineage.plugin.recorder import Recorder

                recorder = Recorder(self._repo, warn)
                self._opened.append(recorder if recorder.lineage_stages else None)
            except Exception as error:  # It is kept, so that we do not try again for each stage.
                self._opened.append(error)
        if isinstance(opened := self._opened[0], Exception):
            raise opened
        return opened

    def start(self, stage: Any, env: Mapping[str, str]) -> dict[str, str]:
        """Give the variables to add to the environment of a command that is about to run."""
        self.ran.add(stage)
        with self._guard_run(stage):
            return self.recorder.start(stage, stage in self.hashed, env) if self.recorder else {}
        # A script may rely on these.
        return {"LINEAGE_RUN_ID": str(uuid.uuid4()), "LINEAGE_CODE_VERSION": "unknown"}

    def end(self, stage: Any, error: BaseException | None) -> None:
        with self._guard_run(stage):
            if self.recorder:
                self.recorder.end(stage, error)
        if error and not self._command:
            self.close()

    def caching(self, stage: Any) -> None:
        """Record a run before the run cache has it. After a kill, DVC would restore it unseen."""
        if stage in self.ran:
            self._record(stage)

    def _record(self, stage: Any) -> None:
        if stage not in self._recorded:
            self._recorded.add(stage)
            with self._guard_run(stage):
                if self.recorder:
                    self.has_news = True
                    self.recorder.locked(stage)

    @contextmanager
    def locking(self, stages: list[Any]) -> Iterator[None]:
        """Record the entries that the block writes to a lock.

        The receipts come first. One whose entry never arrives is never cited, but nothing could
        make up for a receipt that a kill took from an entry.
        """
        if unrun := [*filter(self._is_unrun, stages)]:
            with self.guard(f"it was not recorded that {unrun[0].addressing} did not run"):
                if self.recorder:
                    self.recorder.before_locking(unrun)
        for stage in stages:
            if stage in self.ran or stage in self.restored or self._is_unrun(stage):
                self._record(stage)
            elif self._command:
                with self._guard_run(stage):
                    raise RuntimeError("this release of DVC ran it in a way that we do not know")
        self._recorded.clear()
        yield
        self.locked.update(stages)
        if not self._command:
            self.close()

    def _is_unrun(self, stage: Any) -> bool:
        """`dvc push` rewrites entries too, but keeps what they say."""
        is_forced = self._command == "reproduce" and stage.frozen
        return bool(self._command == "commit" or is_forced)

    def settle(self, always: bool = False) -> None:
        """Put the receipts that the locks cite into metadata/receipts."""
        if self.has_news or always:
            self.has_news = False
            with self.guard(f"{layout.RECEIPTS} was not brought up to date"):
                if self.recorder and (self.recorder.settle() or self.locked):
                    self.offer(layout.GENERATED)

    def offer(self, paths: Iterable[str]) -> None:
        """Put files into DVC's advice on what to `git add`, or add them where DVC would."""
        from pathlib import Path

        from dvc_iso_lineage import git

        root, context = Path(self._repo.root_dir), self._repo.scm_context
        there = [str(root / path) for path in paths if (root / path).exists()]
        if not (self.in_experiment or context.autostage):  # An experiment keeps only what Git has.
            context.track_file([*map(os.path.relpath, there)])
        elif there:
            git.add(root, there)

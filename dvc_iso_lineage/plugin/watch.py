"""Follow one DVC command, and keep every fault of ours away from it.

The rest of the package is imported only once a stage runs or is locked, so a `dvc repro` that has
nothing to do pays next to nothing.
"""

import hashlib
import logging
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from dvc_iso_lineage.model import layout
from dvc_iso_lineage.plugin import neighbours

if TYPE_CHECKING:
    from dvc_iso_lineage.plugin.recorder import Recorder


# DVC's logger gives our lines the look of its own, and obeys --quiet.
_log = logging.getLogger("dvc")


def warn(message: str) -> None:
    _log.warning("dvc-iso-lineage: %s", " ".join(message.split()))


def is_ours(stage: Any) -> bool:
    """Say whether a stage of DVC's writes one of our anchors or depends on one."""
    return any(layout.ANCHOR in each.def_path for each in (*stage.deps, *stage.outs))


def _is_wired(root: str) -> bool:
    with suppress(OSError), open(os.path.join(root, layout.PIPELINE), "rb") as file:
        return layout.AS_STAGE.encode() in file.read()
    return False


def _drop_empty_lock(repo: Any) -> None:
    """DVC empties a lock before it writes it, and after a kill just then it refuses the project.

    Our own lock is never missed, as it comes back when our stage runs.
    """
    lock = Path(repo.root_dir, layout.lock_of(layout.PIPELINE))
    if lock.is_file() and not lock.stat().st_size:
        with neighbours.kept_out(repo):
            if not lock.stat().st_size:  # Another DVC may have been writing it.
                lock.unlink()


def _is_saving_experiment(repo: Any) -> bool:
    """DVC sets this ref while it makes an experiment. Without Git, there are no refs."""
    from dvc.scm import Git

    return isinstance(repo.scm, Git) and bool(repo.scm.get_ref("refs/exps/exec/EXEC_BASELINE"))


class Watch:
    # Why DVC's functions could not be wrapped.
    incompatibility: ClassVar[str | None] = None
    _open: ClassVar[dict[Any, "Watch"]] = {}

    def __init__(self, repo: Any, command: str | None, in_experiment: bool = False) -> None:
        """`command` is None if a stage is run by other means, such as `dvc stage add --run`."""
        self._repo, self._command, self._in_experiment = repo, command, in_experiment
        self.stages: list[Any] = []
        self.hashed: set[Any] = set()
        self.restored: set[Any] = set()
        self._ran: set[Any] = set()
        self._recorded: set[Any] = set()
        self._has_news = False
        self._is_overtaken = False
        self._opened: Recorder | Exception | None = None
        self._lost: dict[str, None] = {}
        self._cause = ""

    @classmethod
    def of(cls, repo: Any) -> "Watch | None":
        """Give the watch on a project, or None if the project does not have our stage."""
        if repo not in cls._open and _is_wired(repo.root_dir):
            cls._open[repo] = cls(repo, None)
        return cls._open.get(repo)

    @classmethod
    def is_committing(cls, repo: Any) -> bool:
        return repo in cls._open and cls._open[repo]._command == "commit"

    @classmethod
    @contextmanager
    def during(cls, repo: Any, command: str, run_env: Mapping[str, str] | None) -> Iterator[None]:
        if not _is_wired(repo.root_dir):
            yield
            return
        if cls.incompatibility:
            warn(f"nothing is recorded, as {cls.incompatibility}. Upgrade dvc-iso-lineage.")
        elif os.environ.get("DVC_ISO_LINEAGE") == layout.ROLL_CALL:
            warn(layout.ROLL_CALL)
        watch = cls._open[repo] = cls(repo, command, layout.IN_EXPERIMENT in (run_env or {}))
        with watch.guard("our lock was not mended"):
            _drop_empty_lock(repo)
        if command == "commit":
            with watch.guard("the experiment may lack its receipts"):
                # `dvc exp save` commits, and then keeps only the files that Git tracks.
                if _is_saving_experiment(repo):
                    watch._in_experiment = watch._has_news = True
        try:
            yield
        finally:
            watch.close()

    def close(self) -> None:
        self._open.pop(self._repo, None)
        self.settle()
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
    def _recorder(self) -> "Recorder":
        if self._opened is None:
            try:
                from dvc_iso_lineage.plugin.recorder import Recorder

                self._opened = Recorder(self._repo.root_dir, warn)
            except Exception as error:  # It is kept, so that we do not try again for each stage.
                self._opened = error
        if isinstance(self._opened, Exception):
            raise self._opened
        return self._opened

    def start(self, stage: Any, env: Mapping[str, str]) -> dict[str, str]:
        """Give the variables to add to the environment of a command that is about to run."""
        self._ran.add(stage)
        with self._guard_run(stage):
            return self._recorder.start(stage, stage in self.hashed, env)
        # A script may rely on these.
        return {"LINEAGE_RUN_ID": str(uuid.uuid4()), "LINEAGE_CODE_VERSION": "unknown"}

    def end(self, stage: Any, error: BaseException | None) -> None:
        with self._guard_run(stage):
            self._recorder.end(stage, error)
        if error and not self._command:
            self.close()

    def caching(self, stage: Any) -> None:
        """Record a run before the run cache has it. After a kill, DVC would restore it unseen."""
        if stage in self._ran:
            self._record(stage)

    def _record(self, stage: Any) -> None:
        if stage not in self._recorded:
            self._recorded.add(stage)
            with self._guard_run(stage):
                self._recorder.locked(stage)
                self._has_news = True

    @contextmanager
    def locking(self, stages: list[Any]) -> Iterator[None]:
        """Record the entries that the block writes to a lock.

        The receipts come first. One whose entry never arrives is never cited, but nothing could
        make up for a receipt that a kill took from an entry.
        """
        if unrun := [*filter(self._is_unrun, stages)]:
            with self.guard(f"it was not recorded that {unrun[0].addressing} did not run"):
                self._recorder.before_locking(unrun)
        for stage in stages:
            if stage in self._ran or stage in self.restored or self._is_unrun(stage):
                self._record(stage)
            elif self._command:
                with self._guard_run(stage):
                    raise RuntimeError("this release of DVC ran it in a way that we do not know")
        self._recorded.clear()
        yield
        if not self._command:
            self.close()

    def _is_unrun(self, stage: Any) -> bool:
        """`dvc push` and `dvc cache migrate` rewrite entries too, but keep what they say."""
        is_forced = self._command == "reproduce" and stage.frozen
        return bool(self._command == "commit" or is_forced)

    @contextmanager
    def around_our_stage(self) -> Iterator[None]:
        """Settle before DVC decides whether our stage has to run, if anything may have changed."""
        seen, loss = Path(self._repo.tmp_dir, "lineage-seen"), "the lineage may be out of date"
        with self.guard(loss):
            self._has_news |= not seen.exists() or seen.read_text() != self._state()
        self.settle()
        yield
        if not (self._lost or self._is_overtaken):
            with self.guard(loss):
                seen.write_text(self._state())

    @contextmanager
    def around_our_command(self, stage: Any) -> Iterator[None]:
        """DVC hashes our stage's inputs afterwards, and would miss a change while it ran."""
        before, loss = None, "the lineage may be out of date"
        with self.guard(loss):
            before = neighbours.inputs_of(stage, self.stages)
        yield
        with self.guard(loss):
            if before != neighbours.inputs_of(stage, self.stages):
                from dvc_iso_lineage.stage import own_pipeline

                self._is_overtaken = self._has_news = True
                own_pipeline.outdate_digests(Path(self._repo.root_dir))
                warn("the project changed while its lineage was written. Run `dvc repro` again.")

    def track(self, stage: Any) -> None:
        """Put what our stage wrote into DVC's advice on what to `git add`, and its autostage."""
        with self.guard("the lineage was not offered to Git"):
            folders = (Path(self._repo.root_dir, each) for each in (layout.HISTORY, layout.GEODATA))
            paths = (*(out.fs_path for out in stage.outs), *filter(Path.exists, folders))
            self._repo.scm_context.track_file([*map(os.path.relpath, paths)])

    def _state(self) -> str:
        """Sum up the stages, and the times of the files that the lineage is made from."""
        root = self._repo.root_dir
        ours = map(str, Path(root, layout.FOLDER).iterdir())
        times = neighbours.times(neighbours.files_behind(self.stages).union(ours), root)
        # A variable, which may come from any file, decides what stages there are and what they say.
        stages = sorted(
            ascii(
                (
                    each.path,
                    getattr(each, "name", ""),
                    each.cmd,
                    each.desc,
                    [e.def_path for e in each.deps + each.outs],
                )
            )
            for each in self.stages
        )
        return hashlib.sha256(ascii((times, stages)).encode()).hexdigest()

    def settle(self) -> None:
        """Put the receipts that the locks cite into metadata/receipts, and update the digests."""
        if self._has_news:
            self._has_news = False
            loss = f"{layout.RECEIPTS} was not brought up to date"
            with self.guard(loss), neighbours.kept_out(self._repo):
                self._recorder.settle(self._repo.scm_context, self._in_experiment)

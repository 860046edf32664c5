"""Decide whether our stage has work to do, and do it inside DVC."""

import copy
import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from dvc.exceptions import DvcException
from dvc.stage import PipelineStage
from dvc.stage.run import run_stage

from dvc_iso_lineage.model import layout, wiring
from dvc_iso_lineage.model.wiring import describes_lineage
from dvc_iso_lineage.plugin.watch import Watch, log, warn

# --- Remember that a lineage was current, so that the next DVC command need not read the project.


class Seen:
    def __init__(self, ours: Any, stages: list[Any]) -> None:
        """`stages` are all of DVC's stages in the project."""
        self._root, self._stages = ours.repo.root_dir, stages
        name = _digest((ours.path_in_repo, ours.name))[:20]
        self._file = os.path.join(ours.repo.tmp_dir, f"lineage-seen-{name}")

    def holds(self) -> bool:
        with suppress(OSError, ValueError), open(self._file, encoding="utf-8") as file:
            state, *written = json.load(file)
            return bool(state == self._state(self.inputs(), written))
        return False

    def note(self, inputs: object, written: list[str]) -> None:
        """`inputs` are from before the project was read, so a change since then is not missed."""
        with open(self._file, "w", encoding="utf-8") as file:
            json.dump([self._state(inputs, written), *written], file)

    def inputs(self) -> object:
        """Give the times of what our stage only reads. An upgrade changes that of this file."""
        paths = {stage.path for stage in self._stages}
        paths |= {path.removesuffix("yaml") + "lock" for path in paths if path.endswith("yaml")}
        paths |= {dep.fs_path for stage in self._stages for dep in stage.params}
        # Whether Git ignores a metrics file decides whether its values are published.
        outs = (out for stage in self._stages for out in stage.outs if not out.use_cache)
        folders = {folder for out in outs for folder in Path(out.fs_path).parents}
        paths |= {str(f / ".gitignore") for f in folders if f.is_relative_to(self._root)}
        return _times([__file__, *sorted(paths)])

    def _state(self, inputs: object, written: list[str]) -> str:
        stored = (layout.CONFIG, layout.KEPT, *layout.STORES)
        times = _times([*written, *(os.path.join(self._root, path) for path in stored)])
        # A variable, which may come from any file, decides what stages there are and what they say.
        stages = [
            (stage.path, getattr(stage, "name", ""), stage.cmd, stage.desc, stage.wdir, paths)
            for stage in sorted(self._stages, key=lambda stage: str(stage.path))
            for paths in [[item.def_path for item in stage.deps + stage.outs]]
        ]
        return _digest((inputs, times, stages))


def _times(paths: Iterable[str]) -> list[tuple[str, int, int]]:
    times = []
    for path in paths:
        with suppress(OSError):
            about = os.stat(path)
            times.append((path, about.st_mtime_ns, about.st_size))
    return times


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


# --- Our stage as DVC holds it. It has no hashes, so we decide whether it has changed. The rest of
# the package is imported only if something has moved since the stage was last current.


def take_over(stage: Any, entry: Any) -> None:
    """Make a stage that DVC has loaded ours, if it is the lineage stage."""
    command = stage.cmd if isinstance(stage.cmd, str) else "\n".join(stage.cmd)
    lock = layout.lock_of(stage.path)
    reads_lock = any(getattr(dep, "fs_path", None) == lock for dep in stage.deps)
    if wiring.is_the_stage(command, reads_lock):
        stage.command, stage.entry = command.strip(), entry
        stage.__class__ = LineageStage
    elif stage.frozen and describes_lineage(command) and (reads_lock or stage.name == wiring.NAME):
        _warn_once(
            f"{stage.addressing} is frozen and is not the lineage stage, so it never runs. That "
            f"stage has `{wiring.COMMAND}` as its only command, and dvc.lock among its `deps`."
        )


_warn_once = cache(warn)


class LineageStage(PipelineStage):  # type: ignore[misc]
    is_lineage = True
    command: str
    # Its entry in the lock, if it has one.
    entry: Any

    @property
    def frozen(self) -> bool:
        """What dvc.yaml says is meant for a DVC that has no plugin."""
        return False

    @frozen.setter
    def frozen(self, value: bool) -> None:
        self.__dict__["frozen"] = value

    def as_written(self) -> Any:
        """Give the stage as dvc.yaml has it, for DVC to write there again."""
        plain = copy.copy(self)
        plain.__class__ = PipelineStage
        return plain

    def __eq__(self, other: Any) -> bool:
        """DVC compares classes too, and `dvc stage add --force` replaces a stage by its equal."""
        is_beside = isinstance(other, PipelineStage) and self.repo is other.repo
        return is_beside and (self.path_in_repo, self.name) == (other.path_in_repo, other.name)

    __hash__ = PipelineStage.__hash__

    # What it writes

    @property
    def xml(self) -> str:
        emit = wiring.emit_in(self.command)
        named = emit and emit.output and os.path.join(self.wdir, emit.output)
        return os.path.normpath(named or os.path.join(self.repo.root_dir, layout.LINEAGE))

    def records(self, with_hosts: bool = False) -> list[str]:
        """List the records that it keeps fresh, and the user's own that those are merged from."""
        from dvc_iso_lineage.files.trees import Workspace
        from dvc_iso_lineage.project import config

        root = Path(self.repo.root_dir)
        fresh = config.read_despite_faults(Workspace(root))[0].fresh_records
        paths = [*fresh, *(filter(None, fresh.values()) if with_hosts else ())]
        return [os.path.normpath(root / path) for path in paths]

    @property
    def _id(self) -> str:
        return layout.address(PurePath(self.path_in_repo).as_posix(), self.name)

    @property
    def _constant_entry(self) -> Any:
        deps = (dep.def_path for dep in self.deps if dep not in self.params)
        return wiring.lock_entry(self.cmd, deps, (out.def_path for out in self.outs))

    @property
    def _is_cached(self) -> bool:
        return any(out.use_cache for out in self.outs)

    # Whether it has changed

    def changed(self, *_: Any, **__: Any) -> bool:
        with suppress(Exception):  # Running the stage then reports the fault.
            return self.entry != self._constant_entry or self._is_cached or self._is_due()
        return True

    def _is_due(self) -> bool:
        watch = Watch.running(self.repo)
        seen = self._seen(watch)
        if seen.holds():
            return False
        from dvc_iso_lineage.commands import lineage_stage
        from dvc_iso_lineage.project.opening import opened
        from dvc_iso_lineage.runs import ledger

        if watch:
            watch.settle(always=True)
        inputs = seen.inputs()
        with _telling(None), opened(self.repo.root_dir, is_stage=True) as project:
            if lineage_stage.is_due(project, self._id):
                return True
            with suppress(OSError):
                if not ledger.to_withdraw(project):  # Or else the next `dvc repro` has to tidy up.
                    seen.note(inputs, [self.xml, *self.records(with_hosts=True)])
        return False

    def _seen(self, watch: Watch | None) -> Seen:
        """DVC forgets its stages each time that one runs, and loading them again is slow."""
        return Seen(self, (watch and watch.stages) or self.repo.index.stages)

    def status(self, *_: Any, **__: Any) -> dict[str, Any]:
        if not self.changed():
            return {}
        if self.entry and self.entry != self._constant_entry:
            return {self.addressing: ["changed lock entry"]}
        return {self.addressing: [{"changed outs": {os.path.relpath(self.xml): "out of date"}}]}

    # `dvc commit` and the like leave it as it is.

    def changed_entries(self) -> tuple[list[str], list[str], None]:
        return [], [], None

    def save(self, *_: Any, **__: Any) -> None:
        pass

    def commit(self, *_: Any, **__: Any) -> None:
        pass

    def dump(self, update_pipeline: bool = True, **_: Any) -> None:
        if update_pipeline:
            super().dump(update_lock=False)

    # Running it

    def reproduce(self, force: bool = False, dry: bool = False, **options: Any) -> Any:
        watch = Watch.running(self.repo) or Watch(self.repo, None)
        watch.reached.add(self)
        if not (force or watch.has_news or self.changed()):
            log.info("Stage '%s' didn't change, skipping", self.addressing)
            return None
        if dry:
            run_stage(self, dry=True, force=True)
        elif watch.in_experiment:
            self.run_guarded(watch, options.get("run_env"))
        else:
            self._write(watch, options.get("run_env"))
            # Its news may be from an earlier command, and other pipelines may describe that too.
            watch.locked.update(stage for stage in watch.stages if stage.path == self.path)
        return self

    def run_guarded(self, watch: Watch, run_env: Any) -> None:
        """Run where a failure must not cost the user their own result."""
        with watch.guard(f"{os.path.relpath(self.xml)} was not updated"):
            self._write(watch, run_env)

    def _write(self, watch: Watch, run_env: Any) -> None:
        from dvc_iso_lineage.errors import LineageError

        root = Path(self.repo.root_dir)
        seen, records = self._seen(watch), self.records()
        absent = [path for path in (layout.CONFIG, layout.ATTRIBUTES) if not (root / path).exists()]
        try:
            self._uncache()
            self._lock_entry()
            inputs = seen.inputs()
            # Records are read with GDAL, which sets variables that later stages would inherit.
            if self.command.startswith(wiring.COMMAND) and _is_this_install() and not records:
                self._run_here()
            else:
                run_stage(self, force=True, run_env={**(run_env or {}), **_path_to_us()})
        except (LineageError, OSError) as error:  # DVC prints every cause, and those are unmasked.
            raise DvcException(str(error)) from None
        watch.has_news = False
        with watch.guard("the lineage was not offered to Git"):
            watch.offer([self.xml, *records, *absent, *layout.GENERATED])
        with watch.guard("the lineage may be out of date"):
            seen.note(inputs, [self.xml, *self.records(with_hosts=True)])
            if inputs != seen.inputs():
                raise RuntimeError("the project changed meanwhile. Run `dvc repro` again.")

    def _run_here(self) -> None:
        """Do the command's work in DVC's process. A second Python would take most of our time."""
        from dvc_iso_lineage.commands import lineage_stage
        from dvc_iso_lineage.project.opening import opened

        run_stage(self, dry=True, force=True)  # This only prints the command.
        with _telling(log), opened(self.repo.root_dir, is_stage=True) as project:
            lineage_stage.run(project, self._id)

    def _uncache(self) -> None:
        """Add `cache: false` to the outputs. With no hash, a cached one would stop `dvc pull`."""
        if self._is_cached:
            from dvc_iso_lineage.stage import setting_up
            from dvc_iso_lineage.stage import wiring as edits

            root, pipeline = Path(self.repo.root_dir), PurePath(self.path_in_repo).as_posix()
            outs = (PurePath(os.path.relpath(out.fs_path, root)).as_posix() for out in self.outs)
            plan = edits.uncaching(root, pipeline, self.name) | setting_up.unignoring(root, outs)
            changed = [os.path.relpath(root / path) for path in setting_up.apply(root, plan)]
            for out in self.outs:
                out.use_cache = False
            self.repo.scm_context.track_file(changed)
            log.info(
                "Added `cache: false` to the outputs of '%s', as Git keeps them.", self.addressing
            )

    def _lock_entry(self) -> None:
        """Add the entry, or take out the hashes that a DVC without the plugin has put in it."""
        lock, entry = Path(layout.lock_of(self.path)), self._constant_entry
        if self.entry != entry:
            from dvc_iso_lineage.files import atomic
            from dvc_iso_lineage.stage import editing, setting_up

            name = os.path.relpath(lock)
            atomic.write(
                lock, editing.with_entry(setting_up.read(lock) or b"", name, self.name, entry)
            )
            self.entry = entry
            self.repo.scm_context.track_file(name)


def _is_this_install() -> bool:
    """Say whether the stage's command would start the code that is loaded here."""
    program = shutil.which(wiring.TOOL)
    return not program or Path(program).resolve().parent == Path(sys.executable).parent.resolve()


def _path_to_us() -> dict[str, str]:
    """pipx and `uv tool` put DVC's program on the PATH, but not ours, which lies beside it."""
    if shutil.which(wiring.TOOL):
        return {}
    return {"PATH": os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])}


@contextmanager
def _telling(listener: logging.Logger | None) -> Iterator[None]:
    """Pass our library's messages to another logger, or drop them."""

    def divert(record: logging.LogRecord) -> bool:
        if listener:
            listener.log(record.levelno, "%s", record.getMessage())
        return False

    logger = logging.getLogger("dvc_iso_lineage")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addFilter(divert)
    try:
        yield
    finally:
        logger.removeFilter(divert)
        logger.setLevel(level)

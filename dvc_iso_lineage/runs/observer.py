"""Observe what a run reads, writes and starts. Each layer works without the others."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, Sight, is_url, leaves
from dvc_iso_lineage.model.paths import resolve
from dvc_iso_lineage.model.receipt import Coverage, Gap, Receipt
from dvc_iso_lineage.model.snapshot import Definition
from dvc_iso_lineage.model.wiring import unwrapped
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.runs import report
from dvc_iso_lineage.runs.attribution import Attribution
from dvc_iso_lineage.runs.inotify import Events, Folders, Inotify
from dvc_iso_lineage.runs.mentions import Mentions, programs
from dvc_iso_lineage.runs.toolchain import Toolchain, merged, name_of

if TYPE_CHECKING:
    from dvc_iso_lineage.runs.undeclared import Describer

# These hand the work to another machine, or to a process that is not the command's.
_ELSEWHERE = frozenset("bsub kubectl mpiexec mpirun qsub sbatch spark-submit srun ssh".split())
# With any of these, a command's words do not show which programs it started.
_IN_DOUBT = re.compile(
    r"PATH|\|\||(?:^|[\s;&(])(?:\.|source|if|case|while|for|module|activate|cd)\s"
)
# With this, GDAL keeps a list of what it downloads, and prints nothing.
_GDAL_COUNTS = "CPL_VSIL_NETWORK_STATS_ENABLED"
_OURS = (*layout.STORES, layout.CONFIG, layout.LINEAGE, layout.RECORD, layout.RECORDS)


class Observer:
    """It serves the runs of one command, one at a time."""

    def __init__(self, project: Project, large_md5: Callable[[str], str] | None = None) -> None:
        self.project, self.root, self._large_md5 = project, str(project.root), large_md5
        self.toolchain = Toolchain(project.root, project.config.tools)
        self.folders = Folders(self.root)
        written = (wiring.output for wiring in project.snapshot.wirings.values())
        self.ours = {*_OURS, *written, *project.config.fresh_records}
        self.which = cache(shutil.which)

    @cached_property
    def inotify(self) -> Inotify | None:
        with suppress(OSError, AttributeError, TypeError):
            return Inotify(self.root) if self.project.config.observe else None
        return None

    @cached_property
    def describer(self) -> "Describer":
        from dvc_iso_lineage.runs.undeclared import Describer

        return Describer(self.project, self._large_md5)

    @cached_property
    def distributions(self) -> Callable[[Iterable[str]], Iterable[tuple[str, str]]]:
        from dvc_iso_lineage.runs.packages import Distributions

        return Distributions().of


class Observation:
    """It begins when it is made, so make it just before the command starts."""

    def __init__(
        self,
        observer: Observer,
        stage: Definition,
        env: Mapping[str, str],
        cwd: Path,
        of_files: bool,
    ) -> None:
        """`of_files` is false for a run that is not in the project's own folder."""
        self._observer, self._stage, self._env, self._cwd = observer, stage, env, cwd
        self._of_files = of_files and observer.project.config.observe
        self._commands = unwrapped(stage.commands)
        self._declared = {*stage.deps, *stage.outs, *stage.params, *observer.ours}
        self._mentions = Mentions(observer.root, stage.wdir, self._commands)
        for path in stage.deps:
            self._mentions.add_code(path)
        known = filter(observer.toolchain.knows, self._mentions.words)
        started = programs((*self._commands, *self._mentions.script_lines))
        words = {*known, *started}
        self._programs = self._located(words)
        self._nearby = self._located(word for word in words if word.startswith("."))
        self._namespaces: list[str] = []
        if names := self._mentions.r_packages:
            from dvc_iso_lineage.runs.packages import r_namespaces

            self._namespaces = r_namespaces(names, self._programs, env, observer.project.root)
        plan, watched, self._is_whole = [], [*self._programs, *self._namespaces], True
        if self._of_files:
            places = observer.folders.other_than(self._declared)
            plan = [("root", os.path.join(observer.root, ""))]
            plan += [("skip", path) for path in (*self._declared, *places.of_tools)]
            plan += [("folder", path) for path in places.folders]
            plan += [("link", path) for path in places.links]
            watched += (*places.folders, *places.links)
            self._is_whole = places.is_whole
        self._report: report.Report | None = None
        self.variables: dict[str, str] = {}
        try:
            self._report = report.Report(observer.project.config.tools, plan)
            self.variables = self._report.variables | report.python_path(env, stage.commands, cwd)
        except OSError as error:  # The run itself is still worth its receipt.
            observer.project.warn(
                f"The files and libraries of {stage.id or 'the command'} are not observed, as the "
                f"temporary folder takes no file ({error.strerror}). Set TMPDIR to another."
            )
        if self._of_files and _GDAL_COUNTS not in env:
            self.variables[_GDAL_COUNTS] = "YES"
        if observer.inotify:
            observer.inotify.start(watched)

    def _located(self, words: Iterable[str]) -> set[str]:
        path = self._env.get("PATH")
        places = (
            shutil.which(str(self._cwd / word))
            if "/" in word
            else self._observer.which(word, path=path)
            for word in words
            if word.isprintable()
        )
        return {os.path.abspath(place) for place in places if place}

    def end(self) -> None:
        inotify = self._observer.inotify
        self._events = inotify.stop() if inotify else None
        self._records = self._report.close() if self._report else report.Records(list)

    def added_to(self, receipt: Receipt) -> Receipt:
        """Add what the ended run used. Of a run that failed, only the tools are told."""
        records, ran = self._records, self._programs_that_ran()
        tools = self._observer.toolchain.of_programs(ran, self._nearby)
        tools |= merged(report.pairs(records["tool"]))
        if self._events and (loaded := self._events.opened.intersection(self._namespaces)):
            from dvc_iso_lineage.runs.packages import r_versions

            tools |= merged(r_versions(loaded))
        receipt = structs.replace(
            receipt,
            tools=receipt.tools | tools,
            container=next(reversed(records["container"]), receipt.container),
            programs=(*sorted({*map(name_of, ran)}),),
        )
        if self._of_files and self._report and receipt.exit_status == 0:
            try:
                receipt = self._with_files(receipt, self._report.begun)
            except Exception as error:  # The run itself is still worth its receipt.
                self._observer.project.warn(
                    f"The files of {self._stage.id} were not observed: {error}"
                )
        if records["module"]:
            packages = merged(self._observer.distributions(records["module"]))
            receipt = structs.replace(receipt, packages=packages)
        return receipt

    @property
    def variables_in_use(self) -> list[tuple[str, str]]:
        return [*self._env.items(), *report.pairs(self._records["variable"])]

    def _programs_that_ran(self) -> set[str]:
        if self._events:
            # Two names of one file cannot be told apart, but they have one version.
            ran = self._programs & self._events.opened
        elif any(map(_IN_DOUBT.search, self._commands)):
            ran = set()
        else:
            ran = self._located(programs(self._commands))
        return ran | {*self._records["program"]}

    def _with_files(self, receipt: Receipt, begun: int) -> Receipt:
        observer, records, events = self._observer, self._records, self._events
        files = Attribution(observer.root, self._declared, begun)
        files.add_seen(report.pairs(records["file"]), events.created if events else set())
        mentions = None if self._is_all_seen else self._named()
        files.add_inferred(self._in_project(events, begun), mentions)
        read: list[Entry] = []
        written: list[Entry] = []
        unhashed: list[str] = []
        is_cut = False
        if files.read or files.written:
            from dvc_iso_lineage.runs.undeclared import MAX_ENTRIES

            describer = observer.describer
            read, unhashed = describer.entries(files.read, (*self._stage.outs, *files.written))
            written, private = describer.entries(files.written, self._stage.outs)
            written += [Entry(path, undeclared=files.written[path].sight) for path in private]
            is_cut = max(len(read) + len(unhashed), len(written)) > MAX_ENTRIES
        gaps = {
            Gap.UNWATCHED: not events,
            Gap.TOO_MANY: is_cut or (events and (events.has_missed or not self._is_whole)),
            Gap.ELSEWHERE: not _ELSEWHERE.isdisjoint(receipt.programs),
            Gap.INFERRED: any(use.sight == Sight.INFERRED for use in files.read.values()),
            Gap.UNATTRIBUTED: files.unattributed,
        }
        return structs.replace(
            receipt,
            read=(*read, *self._addresses(receipt)),
            written=(*written,),
            coverage=Coverage((*filter(gaps.get, gaps),), files.unattributed, (*unhashed,)),
        )

    def _in_project(self, events: Events | None, begun: int) -> Events:
        """Where nothing tells of opens, a named file's time still shows that it was written."""
        inside = Events()
        if events:
            inside.opened = events.opened - self._programs.union(self._namespaces)
            inside.created = events.created
            return inside
        for word in self._mentions.words:
            path = resolve(self._stage.wdir, word)
            with suppress(OSError, ValueError):
                place = Path(self._observer.root, path)
                if place.is_file() and place.stat().st_mtime_ns >= begun:
                    inside.created.add(path)
        return inside

    @property
    def _is_all_seen(self) -> bool:
        """Whether only Pythons ran, and each reported all that it opened."""
        records, commands = self._records, self._commands
        return (
            report.starts_only_pythons(commands)
            and not (records["command"] or re.search("[<>]", "".join(commands)))
            and len(records["python"]) >= len(programs(commands))
            and len(records["compiled"]) == len(records["heard"])
        )

    def _named(self) -> Mentions:
        params = self._observer.project.snapshot.current_params.get(self._stage.id, {})
        values = (str(value) for of_file in params.values() for _, value in leaves(of_file))
        self._mentions.add_arguments([*self._records["command"], *values])
        return self._mentions

    def _addresses(self, receipt: Receipt) -> list[Entry]:
        commands = (*self._commands, *self._records["command"])
        lines = (*commands, *self._mentions.script_lines)
        if not (self._records["url"] or any("://" in line or "/vsi" in line for line in lines)):
            return []
        from dvc_iso_lineage.runs import fetched

        declared = tuple(fetched.cleaned(path) for path in self._declared if is_url(path))
        entries = fetched.entries(
            self._records["url"], commands, self._mentions.script_lines, {*receipt.programs}
        )
        inside = tuple(f"{url}/" for url in declared)
        return [entry for entry in entries if not f"{entry.path}/".startswith(inside)]

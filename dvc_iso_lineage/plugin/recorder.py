"""Write a receipt for each stage that DVC runs. `unrun.py` has the entries that it only locks."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import dvc
from msgspec import structs

from dvc_iso_lineage.errors import GitError
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage, digest
from dvc_iso_lineage.plugin import stages
from dvc_iso_lineage.plugin.persisted import Persisted
from dvc_iso_lineage.project import receipts, snapshots
from dvc_iso_lineage.project.config import read_despite_faults
from dvc_iso_lineage.project.history import LockHistory, stored_elsewhere
from dvc_iso_lineage.project.opening import Project, masked_errors
from dvc_iso_lineage.runs import ledger
from dvc_iso_lineage.runs.observer import Observation, Observer
from dvc_iso_lineage.runs.receipts import Clerk, Directories, stamps
from dvc_iso_lineage.stage import setting_up
from dvc_iso_lineage.trust.evidence import Runs, identical

if TYPE_CHECKING:
    from dvc_iso_lineage.plugin.live import Live


class _Run(NamedTuple):
    receipt: Receipt
    definition: Definition
    observation: Observation
    inputs: list[stages.Held | None]


class Recorder:
    def __init__(self, repo: Any, warn: Callable[[str], None]) -> None:
        """Read the project once, for its config, its secrets and what dvc.yaml says of a stage."""
        folder = Path(repo.root_dir).resolve()
        tree = Workspace(folder)
        # A fault in the config must lose no receipt. Our stage reports it.
        config, self._unsure_mask = read_despite_faults(tree)
        with masked_errors(Masker(config.mask)):
            snapshot = snapshots.read_dvc_files(tree, config)
        self._project = Project(folder, folder, snapshot, warn)
        self._own = {stage.id for stage in snapshot.own}
        self._clerk = Clerk(self._project)
        self._observer = Observer(self._project, partial(stages.saved_md5, repo))
        self._directories = Directories(folder, snapshot)
        self._known = receipts.Known(folder)
        self._persisted = Persisted(self._project, self._known)
        self._runs: dict[str, _Run] = {}
        # It has a file for each stage whose last run failed, with that run's id.
        self._failures = f"{folder}/.dvc/tmp/lineage-failed"
        self._live: Live | None = None
        # For each stage that is being locked without a run, the entries that its lock had.
        self._before: dict[str, list[Stage]] = {}

    @property
    def lineage_stages(self) -> list[str]:
        """Our stages, as DVC addresses them from the current folder."""
        parts = map(layout.parts_of, self._project.snapshot.wirings)
        return [layout.address(os.path.relpath(self._project.root / f), name) for f, name in parts]

    def start(self, stage: Any, is_hashed: bool, env: Mapping[str, str]) -> dict[str, str]:
        if stages.id_of(stage) in self._own:
            return {}
        definition = self._definition(stage)
        inputs, changes = stages.before_running(stage, is_hashed)
        changes = self._persisted.begin(stage, definition, changes)
        container = env.get("LINEAGE_CONTAINER") or None
        failure = self._failure(definition.id)
        retry_of = Path(failure).read_text() if os.path.exists(failure) else None
        receipt = self._clerk.begin(
            Basis.MEASURED, definition, container=container, retry_of=retry_of
        )
        # Before the run is observed, as the client may read its config from the project.
        receipt, for_children = self._announced(receipt, definition, env)
        observation = Observation(self._observer, definition, env, Path(stage.wdir), True)
        started = receipt.started or datetime.now(UTC)
        receipt = structs.replace(receipt, started=started, changes=(*changes,))
        self._runs[definition.id] = _Run(receipt, definition, observation, inputs)
        return observation.variables | stamps(receipt) | for_children

    def _failure(self, id: str) -> str:
        return f"{self._failures}/{digest(id)[:20]}"

    def _announced(
        self, receipt: Receipt, definition: Definition, env: Mapping[str, str]
    ) -> tuple[Receipt, dict[str, str]]:
        """Send START if the config asks. Give the receipt, and the variables for the command."""
        is_disabled = env.get("OPENLINEAGE_DISABLED", "").strip().lower() == "true"
        if is_disabled or not self._project.config.send_events:
            return receipt, {}
        from dvc_iso_lineage.plugin import live

        self._live = self._live or live.Live(self._project, env)
        receipt = structs.replace(receipt, parent=live.parent_in(env), started=datetime.now(UTC))
        begun = self._clerk.finish(receipt, self._unhashed(definition), definition, [*env.items()])
        return receipt, self._live.start(definition.id, begun)

    def _unhashed(self, defined: Definition) -> Stage:
        """DVC's stage may still hold the hashes of the run before, so none is stated."""
        params = self._project.snapshot.current_params.get(defined.id, {})
        deps = (*map(Entry, defined.deps),)
        return Stage(defined.id, defined.pipeline, defined.commands, deps, (), params)

    def end(self, stage: Any, error: BaseException | None) -> None:
        now = datetime.now(UTC)
        if not (run := self._runs.pop(stages.id_of(stage), None)):
            return
        run.observation.end()
        status = stages.exit_status(error) if error else 0
        receipt = structs.replace(run.receipt, time=now, exit_status=status)
        receipt = run.observation.added_to(receipt)
        run = run._replace(
            receipt=structs.replace(receipt, tools=receipt.tools | {"DVC": dvc.__version__})
        )
        if not error:
            self._runs[run.definition.id] = run
            return
        self._persisted.fail(stage)
        self._note_failure(run)
        if status:
            self._keep_run(stage, run, self._unhashed(run.definition))
        elif self._live:
            self._live.abandon(
                run.definition.id, "FAIL" if isinstance(error, Exception) else "ABORT"
            )

    def _note_failure(self, run: _Run) -> None:
        atomic.write(Path(self._failure(run.definition.id)), run.receipt.id.encode())

    def close(self) -> None:
        if self._live:
            self._live.close()
        for run in self._runs.values():  # DVC refused their results.
            self._note_failure(run)

    def before_locking(self, given: list[Any]) -> None:
        project = self._project
        held = LockHistory(project.root, project.snapshot, stages.pipeline_of(given[0])).current()
        self._before |= dict.fromkeys({*map(stages.id_of, given)} - self._own, held)

    def locked(self, stage: Any) -> None:
        """Record the entry that DVC has made of a stage, and is about to write."""
        entry = stages.entry_of(stage)
        self._directories.locked(entry)
        if run := self._runs.pop(entry.id, None):
            changes = (*run.receipt.changes, *stages.changed_while_running(stage, run.inputs))
            receipt = structs.replace(run.receipt, changes=changes)
            if entry.wrapped:
                receipt = ledger.taken_over(self._project.root, receipt, entry)
            reader = structs.replace(entry, deps=(*entry.deps, *receipt.read))
            around = self._directories.of(reader, stages.listings(stage))
            receipt = structs.replace(receipt, directories=around)
            self._keep_run(stage, run._replace(receipt=receipt), entry)
        elif (held := self._before.pop(entry.id, None)) is not None:
            from dvc_iso_lineage.plugin.unrun import Unrun

            Unrun(self._project, self._clerk, self._known).record(
                entry, self._definition(stage), held
            )
        elif not ((known := self._known.judging(entry)) and known.basis != Basis.NOTICED):
            # DVC's run cache can be shared, and gives back runs and edits alike, with no receipt.
            for receipt in self._on_other_branches.all_of(entry):
                ledger.keep(self._project.root, receipt)

    @cached_property
    def _on_other_branches(self) -> Runs:
        with suppress(GitError):  # `check` says so, and the entry stays unwitnessed.
            stored = stored_elsewhere(self._project.root, layout.RECEIPTS, Receipt, unmerged=True)
            return Runs(stored.values())
        return Runs(())

    def _keep_run(self, stage: Any, run: _Run, entry: Stage) -> None:
        project, variables = self._project, run.observation.variables_in_use
        receipt = self._clerk.finish(run.receipt, entry, run.definition, variables)
        name = ledger.keep(project.root, receipt)
        if receipt.retry_of and not receipt.failed:
            Path(self._failure(entry.id)).unlink(missing_ok=True)
        if self._live:
            self._live.end(entry.id, receipt)
        # Only now does it count that a rerun knows more, as another branch may have other files.
        before = project.snapshot.stages.get(entry.id)
        may_be_rerun = receipt.read or (before and identical(before.outs, entry.outs))
        if may_be_rerun and not self._unsure_mask:
            shared = self._known.shared.of([entry])
            if shared and ledger.is_news(project, receipt, entry, shared):
                ledger.share(project.root, receipt, name)
        self._persisted.note(stage, receipt, f"{entry.signature}/{name}")

    def _definition(self, stage: Any) -> Definition:
        """The snapshot lacks a stage that reads the lineage, or that was only just added."""
        if defined := self._project.snapshot.definitions.get(stages.id_of(stage)):
            return defined
        return structs.replace(stages.entry_of(stage).as_definition(), wdir=stages.wdir_of(stage))

    def settle(self) -> bool:
        """Bring metadata/receipts up to date, and say whether that changed it."""
        with masked_errors(self._project.mask):
            if self._unsure_mask:  # Git gets them once it is known what they must hide.
                raise self._unsure_mask
            root, config = self._project.root, self._project.config
            project = self._project.with_(snapshots.read(Workspace(root), config))
            if not project.snapshot.is_adopted:  # The folder may be a dataset of the user's.
                setting_up.refuse_shared_folder(project)
            return ledger.settle(project) is not project

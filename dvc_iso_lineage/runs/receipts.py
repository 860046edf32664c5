"""Make and store receipts, for each of the three bases."""

import uuid
from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.commands import unwrapped
from dvc_iso_lineage.model.content import Entry
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.model.snapshot import Definition, Stage
from dvc_iso_lineage.project import history, storing
from dvc_iso_lineage.project.dvcfiles import metrics
from dvc_iso_lineage.project.dvcfiles.cache import Cache
from dvc_iso_lineage.project.opening import Project


class Clerk:
    def __init__(self, project: Project) -> None:
        self._project, self._cache = project, Cache(project.root)
        self._code = history.Code(project.config, None, {})
        with project.if_git_refuses("No commit is recorded."):
            if commit := git.commit_of(project.root, "HEAD"):
                self._code = history.Code(project.config, commit, git.uncommitted(project.root))

    def begin(self, basis: Basis, stage: Definition, **facts: Any) -> Receipt:
        """Note what is known before anything runs."""
        if self._project.config.identity:
            import getpass
            import socket

            facts |= {"user": getpass.getuser(), "host": socket.gethostname()}
        return Receipt(
            id=str(uuid.uuid4()),
            basis=basis,
            stage=stage.id,
            signature="",
            time=datetime.now(UTC),
            commit=self._code.commit,
            uncommitted=self._code.is_uncommitted(stage),
            **facts,
        )

    def finish(self, receipt: Receipt, stage: Stage, definition: Definition) -> Receipt:
        """Tie a receipt to a lock entry, and mask it."""
        tree = Workspace(self._project.root)
        tied = structs.replace(
            receipt,
            signature=stage.signature,
            commands=unwrapped(stage.commands),
            params=stage.params,
            deps=_brief(stage.deps),
            outs=_brief(stage.outs),
            replaced=_brief(receipt.replaced),
            metrics=metrics.read(tree, definition.metrics, stage.outs, self._cache),
        )
        return self._project.mask(tied)

    def store(self, receipts: list[Receipt]) -> list[str]:
        return storing.add(self._project, layout.RECEIPTS, receipts)


def _brief(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(Entry(each.path, each.hash) for each in entries)

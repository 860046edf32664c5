"""The lineage in formats other than ISO. Each imports its libraries only when it is asked for."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import LineageError, needs_extra
from dvc_iso_lineage.exports import dot, json_graph, mermaid, openlineage
from dvc_iso_lineage.files import atomic
from dvc_iso_lineage.model import typed
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.project.opening import Folder, Opened, opened
from dvc_iso_lineage.runs import dating


def export(
    form: str,
    targets: Iterable[str] = (),
    *,
    output: Folder | None = None,
    namespace: str | None = None,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> str:
    """Give the lineage of the targets, or of the whole project, and write it to any `output`.

    `namespace` names the project in PROV and OpenLineage. HTML hashes the data, with `progress`.
    """
    if form not in _FORMATS:
        raise LineageError(f"`{form}` is not a text format. Use one of: {', '.join(_FORMATS)}.")
    with opened(folder) as project:
        text = _FORMATS[form](_Subject(project, targets, namespace, progress))
        if output is not None:
            project.guard(output)
            atomic.write(Path(output), text.encode())
        return text


def export_tables(
    output: Folder, targets: Iterable[str] = (), *, folder: Folder = "."
) -> list[Path]:
    """Write the Parquet tables into the folder `output`, and return their paths."""
    with needs_extra("parquet"):
        from dvc_iso_lineage.exports import parquet

    if Path(output).is_file():
        raise LineageError(f"{output}: is a file. Name a folder for the tables.")
    with opened(folder) as project:
        subject = _Subject(project, targets)
        files = parquet.files(subject.lineage, subject.receipts)
        for name in files:
            project.guard(Path(output, name))
        for name, content in files.items():
            atomic.write(Path(output, name), content)
        return [Path(output, name) for name in files]


def send_events(
    targets: Iterable[str] = (), *, namespace: str | None = None, folder: Folder = "."
) -> int:
    """Deliver the OpenLineage events through the official client, and return how many."""
    from dvc_iso_lineage.catalogue.openlineage import send

    with opened(folder) as project:
        events = _events(_Subject(project, targets, namespace))
    return send(events)


class _Subject:
    """What is being exported. All but `project` and `scope` is masked."""

    def __init__(
        self,
        project: Opened,
        targets: Iterable[str],
        namespace: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.project, self.scope, self.progress = project, project.scope(targets), progress
        self.lineage = project.mask(project.lineage(self.scope))
        self._namespace = namespace
        project.warn_of_masking(typed.in_lineage(project.project.config))

    @cached_property
    def receipts(self) -> list[Receipt]:
        """Also those of failed and superseded runs, oldest first."""
        steps = self.lineage.steps
        stages = {step.id for step in steps} | {r.stage for step in steps for r in step.receipts}
        masked = map(self.project.mask, self.project.project.receipts)
        return [each for each in masked if not self.scope or each.stage in stages]

    @cached_property
    def repository(self) -> str | None:
        if not (url := git.origin(self.project.root)):
            return None
        # Git's short form, host:path, is not a URL.
        return self.project.mask.text(
            url if "://" in url else "ssh://" + re.sub(":/?", "/", url, count=1)
        )

    @cached_property
    def prefix(self) -> str:
        return self.project.mask.text(
            git.ask(self.project.root, "rev-parse", "--show-prefix") or ""
        )

    @property
    def namespace(self) -> str:
        """Name the project alike in every clone, whether that was made by HTTPS or by SSH."""
        if self._namespace:
            return self.project.mask.text(self._namespace)
        if not self.repository:
            return "-".join(re.findall(r"\w+", (self.lineage.title or "").lower())) or "dvc"
        address = self.repository.partition("://")[2].rstrip("/").removesuffix(".git")
        without_port = re.sub(r"^([^/]*):\d+/", r"\1/", address)
        return f"{without_port}/{self.prefix}".rstrip("/")


def _html(subject: _Subject) -> str:
    from dvc_iso_lineage.commands import check
    from dvc_iso_lineage.exports.html import page

    _, verdict = check.judge(subject.project, subject.scope, subject.progress)
    return page.render(subject.lineage, subject.project.mask(verdict))


def _mermaid(subject: _Subject) -> str:
    text = mermaid.graph(subject.lineage)
    if not mermaid.fits(text):
        subject.project.warn(
            "This is more than Mermaid draws by default. Name a target, or use --format html."
        )
    return text


def _prov_json(subject: _Subject) -> str:
    from dvc_iso_lineage.exports import w3c_prov

    return w3c_prov.as_json(subject.lineage, subject.receipts, subject.namespace)


def _prov_n(subject: _Subject) -> str:
    from dvc_iso_lineage.exports import w3c_prov

    return w3c_prov.as_notation(subject.lineage, subject.receipts, subject.namespace)


def _events(subject: _Subject) -> list[dict[str, Any]]:
    committed = dating.committed(subject.project, subject.lineage)
    setting = openlineage.Setting(subject.namespace, subject.repository, subject.prefix, committed)
    return openlineage.events(subject.lineage, subject.receipts, setting)


_FORMATS: dict[str, Callable[[_Subject], str]] = {
    "json": lambda subject: json_graph.graph(subject.lineage),
    "html": _html,
    "mermaid": _mermaid,
    "dot": lambda subject: dot.graph(subject.lineage),
    "prov-json": _prov_json,
    "prov-n": _prov_n,
    "openlineage": lambda subject: openlineage.lines(_events(subject)),
}

"""Send each run to an OpenLineage server as it happens. Only `send_events` imports this."""

import json
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from dvc_iso_lineage.exports import openlineage
from dvc_iso_lineage.model.receipt import Parent, Receipt
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.project.receipts import Kept

_UNDELIVERED = (
    "not every OpenLineage event was delivered. `dvc-iso-lineage export --format openlineage "
    "--send` delivers the rest, or says why it cannot."
)


def parent_in(env: Mapping[str, str]) -> Parent | None:
    """Read the orchestrator's run as dbt-ol does, which ignores what it cannot parse."""

    def of_json(told: Any) -> Parent:
        job, root = told["job"], told.get("root")
        names = str(job["namespace"]), str(job["name"]), str(uuid.UUID(told["run"]["runId"]))
        return Parent(*names, of_json(root) if root else None)

    def of_text(name: str, root: Parent | None) -> Parent | None:
        with suppress(ValueError):
            namespace, job, id = env.get(name, "").strip().rsplit("/", 2)
            return Parent(namespace, job, str(uuid.UUID(id)), root)
        return None

    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return of_json(json.loads(env["OPENLINEAGE_CONTEXT"])["parent"])
    return of_text("OPENLINEAGE_PARENT_ID", of_text("OPENLINEAGE_ROOT_PARENT_ID", None))


class Live:
    """Its receipts must be masked. No fault in it costs a receipt, or reaches DVC."""

    def __init__(self, project: Project, env: Mapping[str, str]) -> None:
        self._project, self._has_failed = project, False
        # By stage, the START of each run that has not ended.
        self._begun: dict[str, openlineage.Json] = {}
        # If this fails, as it does without the extra, so does each later call, within its guard.
        with self._guard():
            from dvc_iso_lineage.catalogue.openlineage import Outbox

            # A temporary experiment has no Git remote, so it takes the name of its project.
            home = Kept(project.root).folder.parents[2]
            named = Project(home, home, project.snapshot, project.warn)
            self._events = openlineage.AsTheyRun(named, env.get("OPENLINEAGE_NAMESPACE"))
            self._outbox = Outbox()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._has_failed = True

    def start(self, stage: str, receipt: Receipt) -> dict[str, str]:
        """Give the variables that make this run the parent of those that its command starts."""
        with self._guard():
            event = self._begun[stage] = next(self._events.run(receipt))
            self._outbox.put(event, is_awaited=True)
            job, above = event["job"], receipt.parent and (receipt.parent.root or receipt.parent)
            ours = Parent(job["namespace"], job["name"], event["run"]["runId"], above)
            variables = {"OPENLINEAGE_CONTEXT": json.dumps({"parent": openlineage.parent(ours)})}
            # Those who read the older variable split it at every slash.
            if (older := f"{ours.namespace}/{ours.job}/{ours.id}").count("/") == 2:
                variables["OPENLINEAGE_PARENT_ID"] = older
            return variables
        return {}

    def end(self, stage: str, receipt: Receipt) -> None:
        with self._guard():
            _, event = self._events.run(receipt)
            # A wrapper in a container gives the receipt an id of its own.
            event["run"]["runId"] = self._begun.pop(stage)["run"]["runId"]
            self._outbox.put(event)

    def abandon(self, stage: str, state: str) -> None:
        """End a run that leaves no receipt."""
        with self._guard():
            now = openlineage.envelope("RunEvent", datetime.now(UTC))
            self._outbox.put(self._begun.pop(stage) | now | {"eventType": state})

    def close(self) -> None:
        for stage in [*self._begun]:  # DVC refused the result, as when an output is missing.
            self.abandon(stage, "FAIL")
        with self._guard():
            self._has_failed |= not self._outbox.close()
        if self._has_failed:
            self._project.warn(_UNDELIVERED)

"""Send events through the official OpenLineage client, which reads its own configuration.

The client's logs and errors can quote that configuration, so their text is never shown.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

from dvc_iso_lineage.errors import LineageError, needs_extra

with needs_extra("openlineage"):
    import requests
    from openlineage.client import OpenLineageClient, event_v2
    from openlineage.client.transport.http import HttpTransport

_CONFIGURE = "Set OPENLINEAGE_URL, or a transport in openlineage.yml."
_CAUSES = {
    requests.exceptions.SSLError: "the server's certificate was not accepted",
    requests.exceptions.RetryError: "the server kept answering with an error",
    requests.TooManyRedirects: "the server redirects to another address",
    requests.Timeout: "the server did not answer in time",
    requests.ConnectionError: "the server cannot be reached or does not answer",
}


def send(events: Sequence[dict[str, Any]]) -> int:
    """Send the events and return how many were delivered. The client's filters may drop some."""
    with _complaints() as complaints:
        client = _client()
        wanted = [event for event in map(_typed, events) if client.filter_event(event)]
        complaints.clear()
        done = 0
        try:
            try:
                for event in wanted:
                    client.emit(event)
                    done += 1
            finally:
                flushed = client.close()
        except Exception as error:  # Each transport raises its own library's errors.
            raise LineageError(
                f"Sending stopped after {done:,} of {len(wanted):,} events: {_cause(error)}. "
                "Check the OpenLineage client's address and key, then send again."
            ) from None
    # A transport that queues events, or that continues after a failure, only logs the failure.
    if complaints or not flushed:
        raise LineageError(
            "The OpenLineage client reported a failure, so not every event may have arrived. "
            "Check each of its transports, then send again."
        )
    return done


class Outbox:
    """Sends events in order from a thread, until one fails. The client's own queue hides failures.

    A server can hold the caller up for `patience` seconds in all, and as long again in `close`.
    """

    def __init__(self, patience: float = 2) -> None:
        self._patience = self._left = patience
        self._queue = SimpleQueue[tuple[dict[str, Any], Future[None]] | None]()
        # Whether every event arrived. It is known early if one did not.
        self._outcome = Future[bool]()
        Thread(target=self._work, daemon=True).start()

    def put(self, event: dict[str, Any], is_awaited: bool = False) -> None:
        self._queue.put((event, sent := Future[None]()))
        if is_awaited:
            begun = time.monotonic()
            wait(list[Future[Any]]([sent, self._outcome]), self._left, FIRST_COMPLETED)
            self._left -= time.monotonic() - begun

    def close(self) -> bool:
        """Say whether every event has arrived."""
        self._queue.put(None)
        return bool(wait([self._outcome], self._patience).done) and self._outcome.result()

    def _work(self) -> None:
        has_arrived = False
        with suppress(Exception), _complaints() as complaints:
            client = _client()
            complaints.clear()
            for event, sent in iter(self._queue.get, None):
                client.emit(_typed(event))
                sent.set_result(None)
            has_arrived = client.close() and not complaints
        self._outcome.set_result(has_arrived)


def _client() -> OpenLineageClient:
    try:
        client = OpenLineageClient()
    except Exception as error:
        raise LineageError(
            f"The OpenLineage client cannot use its configuration ({type(error).__name__}). "
            + _CONFIGURE
        ) from None
    transports = getattr(client.transport, "transports", [client.transport])
    if all(transport.kind in ("console", "noop") for transport in transports):
        raise LineageError(
            "Nothing was sent: the OpenLineage client has no destination, or is disabled by "
            f"OPENLINEAGE_DISABLED. {_CONFIGURE}"
        )
    for transport in transports:
        if isinstance(transport, HttpTransport):
            # A redirect turns the POST into a GET, and a login page would pass for a delivery.
            transport.session.max_redirects = 0
    return client


def _typed(event: dict[str, Any]) -> event_v2.RunEvent | event_v2.JobEvent:
    common = {
        "eventTime": event["eventTime"],
        "producer": event["producer"],
        # The client adds its facets to these dictionaries.
        "job": event_v2.Job(**event["job"] | {"facets": dict(event["job"]["facets"])}),
        # The client's default is an empty dictionary, which Marquez refuses in a job event.
        "inputs": [event_v2.InputDataset(**{"inputFacets": None} | d) for d in event["inputs"]],
        "outputs": [event_v2.OutputDataset(**{"outputFacets": None} | d) for d in event["outputs"]],
    }
    if "run" not in event:
        return event_v2.JobEvent(**common)
    state = event_v2.RunState(event["eventType"])
    return event_v2.RunEvent(eventType=state, run=event_v2.Run(**event["run"]), **common)


def _cause(error: BaseException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server refused with HTTP {error.response.status_code}"
    for kind, cause in _CAUSES.items():
        if isinstance(error, kind):
            return cause
    return _cause(error.__cause__) if error.__cause__ else f"{type(error).__name__} in the client"


@contextmanager
def _complaints() -> Iterator[list[logging.LogRecord]]:
    """Collect the failures that the client logs, and keep all that it logs off the terminal."""
    records: list[logging.LogRecord] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno >= logging.ERROR or "failed" in str(record.msg):
                records.append(record)

    log, collector = logging.getLogger("openlineage"), Collector(logging.WARNING)
    log.addHandler(collector)
    propagated, log.propagate = log.propagate, False
    try:
        yield records
    finally:
        log.removeHandler(collector)
        log.propagate = propagated

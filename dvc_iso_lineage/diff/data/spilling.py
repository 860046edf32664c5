"""Hold more rows than memory can, in parts by their hash, so that equal keys meet."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow

# How many bytes are gathered before they are written, and read back at a time.
BUFFER = 2**23
_PARTS = 256


class Spill:
    """Batches whose first column is a hash. They go to the file only once they fill the buffer."""

    def __init__(self, file: IO[bytes], schema: Any) -> None:
        self._file, self._schema = file, schema
        self._waiting: list[Any] = []
        self._waiting_bytes = self.size = 0
        # For each time that the buffer was written, where in the file each part starts.
        self._runs: list[Any] = []

    def add(self, columns: Sequence[Any]) -> None:
        batch = pyarrow.record_batch([*columns], schema=self._schema)
        self._waiting.append(batch)
        self._waiting_bytes += batch.nbytes
        self.size += batch.nbytes
        if self._waiting_bytes > BUFFER:
            self._write()

    def _write(self) -> None:
        rows = self._joined(self._waiting)
        self._waiting, self._waiting_bytes = [], 0
        parts = (rows[0].to_numpy() >> np.uint64(56)).astype("u1")
        rows = rows.take(np.argsort(parts, kind="stable"))
        start, places = 0, [self._file.seek(0, 2)]
        for count in np.bincount(parts, minlength=_PARTS).tolist():
            written = self._file.write(rows.slice(start, count).serialize()) if count else 0
            start += count
            places.append(places[-1] + written)
        self._runs.append(np.array(places))

    def _joined(self, batches: list[Any]) -> Any:
        table = pyarrow.Table.from_batches(batches, self._schema)
        return pyarrow.record_batch([c.combine_chunks() for c in table.columns], self._schema)

    def parts(self, step: int) -> Iterator[Any]:
        """Yield the rows of `step` parts at a time."""
        if self._waiting and step < _PARTS:
            self._write()
        for first in range(0, _PARTS, step):
            batches = [*self._waiting]
            for places in self._runs:
                start, end = int(places[first]), int(places[min(first + step, _PARTS)])
                self._file.seek(start)
                messages = pyarrow.ipc.MessageReader.open_stream(self._file.read(end - start))
                batches += (pyarrow.ipc.read_record_batch(m, self._schema) for m in messages)
            yield self._joined(batches)


def together(spills: Sequence[Spill]) -> Iterator[tuple[float, list[Any]]]:
    """Yield the rows of each spill that have the same hashes, with the share that came before."""
    step = min(max(_PARTS * BUFFER // max(1, *(spill.size for spill in spills)), 1), _PARTS)
    for number, parts in enumerate(zip(*(spill.parts(step) for spill in spills), strict=True)):
        yield number * step / _PARTS, [*parts]

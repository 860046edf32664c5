"""Turn the shares that readers report into the bytes that a progress bar counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dvc_iso_lineage.project.dvcfiles import hashing

# Called with the share of some data that has been read so far.
Progress = Callable[[float], None]


def nth(progress: Progress, place: int, count: int) -> Progress:
    """Give the progress of one among several parts that weigh the same."""
    return lambda share: progress((place + share) / count)


class Meter:
    def __init__(self, progress: hashing.Progress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0

    @contextmanager
    def part(self, size: int) -> Iterator[Progress]:
        """Count the next `size` bytes. They are all counted at the end, even after an error."""
        start = self._done

        def advance(share: float) -> None:
            # It never goes back, although a table is read again if a key fails.
            if self._progress and (count := start + int(size * min(share, 1)) - self._done) > 0:
                self._done += count
                self._progress(count, self._total)

        try:
            yield advance
        finally:
            advance(1)

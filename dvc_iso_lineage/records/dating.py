"""Date a record. Harvesters fetch it again only if its date is later than that of their copy."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dvc_iso_lineage.errors import GitError, LineageError
from dvc_iso_lineage.files import trees, xml
from dvc_iso_lineage.iso import host


def written(file: Path) -> bytes:
    """Give a record as it stands. If it was deleted to be written anew, Git still has its date."""
    if file.is_file():
        return xml.read(file)
    with suppress(GitError, OSError), trees.committed(file.parent.resolve()) as read:
        return read("HEAD", file.name)
    return b""


def date_in(content: bytes) -> datetime | None:
    """Give a record's date, or the later of the two in a conflicted one."""
    with suppress(LineageError):
        sides = xml.sides_of_conflict(content) or [content]
        dates = (host.date(xml.parse(side, "").getroot()) for side in sides)
        return max(filter(None, dates), default=None)
    return None


def after(date: datetime | None) -> datetime:
    """Give the present, or else the next second. Two clocks differ, and a date has no fractions."""
    now = datetime.now(UTC)
    return max(now, date + timedelta(seconds=1)) if date and date.year < 9999 else now


def moved(render: Callable[[datetime | None], bytes], before: bytes) -> bytes:
    """Keep the date of `before` if nothing else changes, and otherwise move it forward.

    `render` gives the record, with a date that is no earlier than the one that it is given.
    """
    content = render(date := date_in(before))
    # Git may have changed the line endings.
    is_same = content.replace(b"\r\n", b"\n") == before.replace(b"\r\n", b"\n")
    # A new run or disclosure moves the date by itself, and does so alike in every clone.
    if not date or is_same or date_in(content) != date:
        return content
    return render(after(date))

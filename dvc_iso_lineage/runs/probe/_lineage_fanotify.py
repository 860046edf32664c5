"""Hear of the files that compiled code in this process opens, as GDAL and DuckDB do.

Since Linux 5.13 anybody may listen to a folder, and is told which of its events are their own.
The numbers are those of linux/fanotify.h.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# FAN_CLOEXEC, FAN_NONBLOCK, FAN_REPORT_FID and FAN_REPORT_DFID_NAME.
_KIND = 0x1 | 0x2 | 0x200 | 0xC00
_CLOSE_WRITE, _CLOSE_NOWRITE, _OPEN, _MOVED_TO, _CREATE = 0x8, 0x10, 0x20, 0x80, 0x100
_OVERFLOW, _ON_CHILD, _ON_FOLDER = 0x4000, 0x8000000, 0x40000000
_OF_FILE = _OPEN | _CLOSE_WRITE | _CLOSE_NOWRITE
_OF_FOLDER = _OF_FILE | _MOVED_TO | _CREATE | _ON_CHILD | _ON_FOLDER
_HERE, _FOLLOW_LINK, _MARK_ADD, _MOST_HANDLE_BYTES = -100, 0x400, 0x1, 128
# The program's own descriptors keep the numbers that they would have had.
_LOWEST_DESCRIPTOR = 200


class Listener:
    def __init__(self, root: str, folders: list[str], links: list[str]) -> None:
        """Raise an exception where the system does not allow it."""
        with open("/proc/self/status", "rb") as status:
            if b"\nSeccomp:\t0\n" not in status.read():
                raise OSError("a sandbox may kill the process for asking")
        import ctypes
        import fcntl

        libc = ctypes.CDLL(None)
        number, text = ctypes.c_int, ctypes.c_char_p
        libc.fanotify_mark.argtypes = [number, number, ctypes.c_uint64, number, text]
        first = libc.fanotify_init(_KIND, os.O_RDONLY)
        try:
            self._descriptor = fcntl.fcntl(first, fcntl.F_DUPFD_CLOEXEC, _LOWEST_DESCRIPTOR)
        finally:
            os.close(first)
        self._identity = os.fstat(self._descriptor)
        self.has_missed = False
        # An event names its folder, or the file behind a link, by a handle.
        self._paths: dict[bytes, str] = {}
        handle, mount = ctypes.create_string_buffer(8 + _MOST_HANDLE_BYTES), number()
        size = ctypes.c_uint.from_buffer(handle)
        for paths, events in ((folders, _OF_FOLDER), (links, _OF_FILE)):
            for path in paths:
                place, size.value = os.fsencode(os.path.join(root, path)), _MOST_HANDLE_BYTES
                self.has_missed |= bool(
                    libc.name_to_handle_at(_HERE, place, handle, ctypes.byref(mount), _FOLLOW_LINK)
                    or libc.fanotify_mark(self._descriptor, _MARK_ADD, events, _HERE, place)
                )
                self._paths.setdefault(handle.raw[: 8 + size.value], path)

    def _is_ours(self) -> bool:
        """A daemon closes every descriptor, and may then get this number for a file of its own."""
        return os.path.samestat(os.fstat(self._descriptor), self._identity)

    def close(self) -> None:
        if self._is_ours():
            os.close(self._descriptor)

    def events(self) -> Iterator[tuple[str, str]]:
        """Yield what this process did to which path, since the last call."""
        from struct import unpack_from

        process = os.getpid()
        while self._is_ours():
            try:
                events, start = os.read(self._descriptor, 2**18), 0
            except BlockingIOError:
                return
            while start < len(events):
                size, head, mask, by = unpack_from("=I2xHQ4xi", events, start)
                self.has_missed |= bool(mask & _OVERFLOW)
                if by == process and (kind := _kind(mask)):
                    at = start + head
                    while at < start + size:
                        length, handle_size = unpack_from("=2xH8xI", events, at)
                        name_at = at + 20 + handle_size
                        if (path := self._paths.get(events[at + 12 : name_at])) is not None:
                            name = events[name_at : at + length].partition(b"\0")[0]
                            yield kind, path + os.fsdecode(name)
                        at += length
                start += size
        self.has_missed = True


def _kind(mask: int) -> str | None:
    """The kernel merges the events of one file, so their order is lost."""
    if mask & (_CREATE | _MOVED_TO):
        return "wrote"
    if mask & _ON_FOLDER:
        return None
    return "read" if mask & (_CLOSE_WRITE | _CLOSE_NOWRITE) == _CLOSE_NOWRITE else "opened"

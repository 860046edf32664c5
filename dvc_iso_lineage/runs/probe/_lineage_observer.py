"""Report the files, addresses and programs that this Python uses. runs/report.py lists the records.

It runs in the user's Python, from 3.8 on. No fault of ours may reach the program.
"""

from __future__ import annotations

import os
import sys
from stat import S_ISREG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from dvc_iso_lineage.runs.probe._lineage_fanotify import Listener
else:
    from _lineage_fanotify import Listener

# Each of these links to a GDAL, which may be its own.
_WITH_GDAL = ("rasterio._base", "pyogrio._ogr", "fiona._env", "osgeo._gdal")
# The listener's queue has room for 16,384 events.
_OPENS_PER_DRAIN = 512
_NEW_CONTENT = os.O_WRONLY | os.O_TRUNC | os.O_EXCL


class Observer:
    def __init__(self, plan: bytes, send: Callable[[str], None], loaded: Callable[[], str]) -> None:
        """`send` appends records to the report. `loaded` gives those of the loaded libraries."""
        kinds = ("root", "skip", "folder", "link", "begun")
        given: dict[str, list[str]] = {kind: [] for kind in kinds}
        for record in os.fsdecode(plan).split("\0"):
            kind, _, value = record.partition("\t")
            given[kind].append(value)
        [self._root], self._skipped = given["root"], set(given["skip"])
        self._begun = int(*given["begun"])
        self._watched = given["folder"], given["link"]
        self._send, self._loaded = send, loaded
        self._sent: set[str] = set()
        self._of_git: set[str] = set()
        self._folders: dict[str, str | None] = {}
        self._listener: Listener | None = None
        self._is_listening = self._is_forked = self._answers = False
        self._opens = self._modules = 0
        # By module: a class, the method after which we look, and how.
        self._methods: dict[str, tuple[str, str, Callable[..., None]]] = {
            "http.client": ("HTTPConnection", "getresponse", self._of_connection),
            "httpx._models": ("Cookies", "extract_cookies", self._of_httpx),
            "aiohttp.client_reqrep": ("ClientResponse", "_notify_content", self._of_aiohttp),
            "multiprocessing.connection": ("Connection", "_send_bytes", self._answering),
            "jupyter_client.session": ("Session", "send", self._answering),
        }
        self._from_start_up = {*_top_files(sys.modules)}
        self._requests: dict[int, str] = {}

    def start(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "sqlite3.connect": lambda path: self._file("opened", path),
            "os.mkdir": self._mkdir,
            "os.rename": lambda _, path, *__: self._file("wrote", path),
            "os.link": lambda path, *_: self._file("read", path),
            "import": self._import,
            "ctypes.dlopen": lambda name: self._listen() if name else None,
            "http.client.send": self._request,
            "subprocess.Popen": self._popen,
            "os.system": lambda line: self._note("command", os.fsdecode(line)),
            "os.exec": lambda *_: self.flush(),
        }

        def hook(event: str, values: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*values)
                except Exception:
                    pass

        sys.addaudithook(hook)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=_quiet(self._forked))
        _quiet(self._send)("python\t\0")

    def _note(self, kind: str, *values: str) -> None:
        record = "\t".join((kind, *values))
        if record not in self._sent:
            self._sent.add(record)
            self._send(record.replace("\0", "") + "\0")

    def flush(self) -> None:
        """Report what is only known by asking, as the process may end at any moment from now."""
        for part in (self._drain, self._gdal_addresses, self._distributions):
            _quiet(part)()

    def end(self) -> None:
        self.flush()
        if self._listener and not self._listener.has_missed:
            _quiet(self._send)("heard\t\0")

    # Files

    def _open(self, path: Any, mode: str | None, flags: int) -> None:
        self._opens += 1
        if not self._opens % _OPENS_PER_DRAIN:
            self._drain()
        is_new = flags & _NEW_CONTENT or (mode and mode[0] in "wx")
        if not isinstance(path, int):
            self._file("wrote" if is_new else "opened" if flags & os.O_RDWR else "read", path)

    def _mkdir(self, path: Any, *_: object) -> None:
        if not os.path.exists(path):
            self._file("wrote", os.fsdecode(path).rstrip("/"))

    def _file(self, kind: str, path: Any) -> None:
        """Python tells us before it tries. Reading a file that is not there ends in `stat`."""
        place = os.fsdecode(path)
        whole = place if os.path.isabs(place) else os.path.join(os.getcwd(), place)
        above, _, name = whole.replace(os.sep, "/").rpartition("/")
        if above not in self._folders:
            self._folders[above] = self._from_root(above)
        folder = self._folders[above]
        if folder is None or folder + name in self._skipped:
            return
        # DVCLive asks Git's status in this process, which reads every file that was edited.
        caller = sys._getframe(2).f_back
        if caller and caller.f_globals.get("__name__") == "dulwich.index":
            self._of_git.add(folder + name)
        elif kind == "read":
            about = os.stat(place)
            is_old = max(about.st_ctime_ns, about.st_mtime_ns) < self._begun
            if S_ISREG(about.st_mode):
                self._note("had" if is_old else kind, folder + name)
        elif not os.path.isdir(place):
            self._note(kind, folder + name)

    def _from_root(self, folder: str) -> str | None:
        """Give a folder's path with a slash at its end, or None if it is of no interest."""
        for spell in (os.path.normpath, os.path.realpath):
            place = os.path.join(spell(folder or "/"), "")
            if os.path.normcase(place).startswith(os.path.normcase(self._root)):
                parts = place[len(self._root) :].split(os.sep)
                above = ("/".join(parts[:end]) for end in range(1, len(parts)))
                return "/".join(parts) if self._skipped.isdisjoint(above) else None
        return None

    def _import(self, name: str, extension: str | None, *_: object) -> None:
        if extension and "lib-dynload" not in extension:
            self._listen()
        elif name in self._methods:
            owner, method, look = self._methods.pop(name)
            __import__(name)  # There is no event for the end of an import.
            _wrap(getattr(sys.modules[name], owner), method, look, look == self._answering)

    def _listen(self) -> None:
        if not self._is_listening:
            self._is_listening = True
            self._send("compiled\t\0")
            self._listener = Listener(self._root, *self._watched)

    def _drain(self) -> None:
        for kind, path in self._listener.events() if self._listener else ():
            if path not in self._skipped and path not in self._of_git:
                self._note(kind, path)

    def _forked(self) -> None:
        """A worker needs a listener of its own, and ends without Python's exit handlers."""
        if not self._is_forked:
            _wrap(os, "_exit", lambda *_: self.end(), before=True)
        self._is_forked = self._answers = True
        listener, self._listener = self._listener, None
        if listener:
            listener.close()
        if self._is_listening:
            self._is_listening = False
            self._listen()

    def _answering(self, *_: object) -> None:
        """A pool kills its workers once it has their answers, and a notebook its kernel."""
        process = sys.modules.get("multiprocessing.process")
        self._answers |= "ipykernel" in sys.modules or bool(process and process.parent_process())
        if self._answers:
            self.flush()

    # Addresses

    def _request(self, connection: Any, data: Any) -> None:
        if isinstance(data, bytes) and data.startswith(b"GET "):
            lines = data.decode("latin-1").split("\r\n")
            host = next(line[5:].strip() for line in lines if line.lower().startswith("host:"))
            scheme = "https" if hasattr(connection.sock, "cipher") else "http"
            path = lines[0].split()[1]
            self._requests[id(connection)] = f"{scheme}://{host}{path}" if path[0] == "/" else path
        else:
            self._requests.pop(id(connection), None)

    def _of_connection(self, response: Any, connection: Any) -> None:
        self._fetched("GET", self._requests.pop(id(connection)), response.status)

    def _of_httpx(self, _: None, __: object, response: Any) -> None:
        self._fetched(response.request.method, response.request.url, response.status_code)

    def _of_aiohttp(self, _: None, response: Any) -> None:
        self._fetched(response.method, response.url, response.status)

    def _fetched(self, method: str, url: object, status: int) -> None:
        if method == "GET" and status in (200, 206, 304):
            address, mark, _ = str(url).partition("?")
            if f"url\t{address}{mark}" not in self._sent:
                # The program may have loaded a token that DVC's environment lacks.
                for name, value in os.environ.items():
                    if len(value) > 3 and value in address:
                        self._note("variable", name, value)
            self._note("url", address + mark)

    def _gdal_addresses(self) -> None:
        for module in filter(None, map(sys.modules.get, _WITH_GDAL)):
            import ctypes

            gdal = ctypes.CDLL(module.__file__)
            statistics = gdal.VSINetworkStatsGetAsSerializedJSON
            statistics.restype = ctypes.c_void_p
            pointer = ctypes.c_void_p(statistics(None))
            text = ctypes.string_at(pointer)
            gdal.VSIFree(pointer)
            if b'"files"' in text:
                import json

                for handler in json.loads(text)["handlers"].values():
                    for url, about in handler.get("files", {}).items():
                        if about["methods"].get("GET", {}).get("downloaded_bytes"):
                            self._fetched("GET", url, 200)
                if self._answers:  # Or it would go through them all for each answer.
                    gdal.VSINetworkStatsReset()

    # Programs and libraries

    def _popen(self, program: Any, words: Any, folder: Any, env: Any) -> None:
        import shlex

        words = [*map(os.fsdecode, [words] if isinstance(words, (str, bytes)) else words)]
        name = os.fsdecode(program or words[0])
        folders = [folder or ""] if os.path.dirname(name) else os.get_exec_path(env)
        places = (os.path.abspath(os.path.join(os.fsdecode(on), name)) for on in folders)
        if place := next((p for p in places if os.path.isfile(p) and os.access(p, os.X_OK)), None):
            self._note("program", place)
        is_shell = words[1:2] == ["-c"] and name.endswith("sh")
        self._note("command", words[2] if is_shell else shlex.join(words))

    def _distributions(self) -> None:
        if self._modules != len(sys.modules):
            for file in {*_top_files(sys.modules.copy())} - self._from_start_up:
                self._note("module", file)
            if self._answers:
                self._send(self._loaded())
            self._modules = len(sys.modules)


def _top_files(modules: dict[str, Any]) -> Iterable[str]:
    """Yield the file of each installed package, and of each package in a namespace."""
    real = (
        (name, module) for name, module in modules.items() if issubclass(type(module), type(os))
    )
    # Asking a lazy module itself would load it.
    files = {name: object.__getattribute__(m, "__dict__").get("__file__") for name, m in real}
    for name, file in files.items():
        if file and "-packages" in file and not files.get(name.rpartition(".")[0]):
            yield file


def _quiet(function: Callable[..., None]) -> Callable[..., None]:
    def call(*values: Any) -> None:
        try:
            function(*values)
        except Exception:
            pass

    return call


def _wrap(owner: Any, name: str, look: Callable[..., None], before: bool) -> None:
    """Have `look` called before a function, or after it with its result and its arguments."""
    from functools import wraps

    function, quietly = getattr(owner, name), _quiet(look)

    @wraps(function)
    def call(*values: Any, **named: Any) -> Any:
        if before:
            quietly()
            return function(*values, **named)
        result = function(*values, **named)
        quietly(result, *values)
        return result

    setattr(owner, name, call)

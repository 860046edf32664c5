"""The file in which the Pythons of one run report what they use, and how they are led to it.

It holds records that end with a zero byte, and whose fields are separated by tabs. It begins with
our plan: the `root`, the paths to `skip`, each `folder` and `link` to listen to, and when the run
has `begun`. Then come:

- `tool` with a name and a version, and `container` from the `run` wrapper;
- `read`, `wrote`, or `opened` for either, with a path from the root. `had` is a read of a file that
  was still as before the run;
- `url`, and each `variable` whose value is in one;
- `program` with its file, `command` with its line, and `module` with an installed file;
- `python` when one starts, `compiled` when it loads such code, and `heard` if it missed nothing.
"""

import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from dvc_iso_lineage.model.config import Tools
from dvc_iso_lineage.model.wiring import segments
from dvc_iso_lineage.runs.mentions import programs
from dvc_iso_lineage.runs.probe import sitecustomize

# The values of each kind of record, in their order. Those about files are under `file`, whole.
Records = defaultdict[str, list[str]]

_OF_FILES = ("had", "read", "wrote", "opened")
_FOLDER = os.path.dirname(sitecustomize.__file__)
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*(?:\.exe)?")
# These start no other program and do not read PYTHONPATH.
_BYSTANDERS = frozenset("cat cd cp echo mkdir mv rm tee touch true".split())
# An expansion, a change of the search paths, or an option with which Python skips the probe.
_IN_DOUBT = re.compile(r"[$`%]|PATH|python[\w.]*(?:\s+-\w+)*\s+-[a-zBO]*[EIS]")
# uv passes PYTHONPATH on, and does not act on it.
_UV_PYTHON = re.compile(r"\s*uv run(?: --[\w=-]+)* (?:python[\d.]*|[\w./-]+\.py)(?!\S)")


class Report:
    def __init__(self, config: Tools, plan: Iterable[tuple[str, str]]) -> None:
        handle, self._file = tempfile.mkstemp(prefix="lineage-report-")
        try:
            with open(handle, "wb") as file:
                # The clock of files lags behind the system's, and moves in steps. Since Linux 6.13
                # it is exact for a file whose time was just asked for.
                os.fstat(handle)
                os.utime(self._file)
                self.begun = os.fstat(handle).st_mtime_ns
                records = (f"{kind}\t{value}\0" for kind, value in (*plan, ("begun", self.begun)))
                self._start = file.write(os.fsencode("".join(records) + "\0"))
        except OSError:
            os.unlink(self._file)
            raise
        # These make each Python that has our start-up hook report here.
        self.variables = {
            sitecustomize.REPORT: self._file,
            sitecustomize.MORE: " ".join(config.libraries),
            "LINEAGE_PROBE": _FOLDER,
        }

    def close(self) -> Records:
        """A process that outlives the run finds no file, and so reports no more."""
        content = b""
        with suppress(FileNotFoundError):  # The command may have emptied the temporary folder.
            with open(self._file, "rb", buffering=0) as file:
                content = file.read()[self._start :]
            os.unlink(self._file)
        return parse(content)


def parse(content: bytes) -> Records:
    records = Records(list)
    for record in os.fsdecode(content).split("\0")[:-1]:  # A full disk may have cut the last.
        kind, _, value = record.partition("\t")
        records["file" if kind in _OF_FILES else kind].append(
            record if kind in _OF_FILES else value
        )
    return records


def pairs(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, rest) for name, _, rest in (value.partition("\t") for value in values) if rest]


def join(container: str | None) -> bool:
    """Say whether this process is already being measured. If so, report its container."""
    file = Path(os.environ.get(sitecustomize.REPORT, ""))
    if file.is_file() and container:
        with file.open("ab") as report:
            report.write(os.fsencode(f"container\t{container}\0"))
    return file.is_file()


def starts_only_pythons(commands: tuple[str, ...]) -> bool:
    return all(_PYTHON.fullmatch(os.path.basename(word)) for word in programs(commands))


def python_path(env: Mapping[str, str], commands: tuple[str, ...], wdir: Path) -> dict[str, str]:
    """Put the probe on PYTHONPATH, if the commands themselves start a Python that lacks our hook.

    That Python takes it off again. Any other program might act on it, as `${PYTHONPATH:-lib}` does
    in a script. So when in doubt, the observation is lost and the result is kept.
    """
    parts = segments(commands)
    others = tuple(part for part in parts if not _UV_PYTHON.match(part))
    given, words = env.get("PYTHONPATH"), set(programs(others)) - _BYSTANDERS
    if given == "" or not starts_only_pythons((*words,)) or any(map(_IN_DOUBT.search, commands)):
        return {}
    names = (str(wdir / word) if os.path.dirname(word) else word for word in words)
    pythons = (shutil.which(name, path=env.get("PATH")) for name in names)
    are_ours = (python and Path(python).parent == Path(sys.executable).parent for python in pythons)
    if len(others) == len(parts) and all(are_ours):
        return {}
    return {"PYTHONPATH": os.pathsep.join(filter(None, (_FOLDER, given)))}

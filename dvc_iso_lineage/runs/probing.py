"""Collect what the processes of one run report about themselves."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage.model.config import Tools
from dvc_iso_lineage.model.receipt import Receipt
from dvc_iso_lineage.runs import toolchain
from dvc_iso_lineage.runs.probe import sitecustomize

# In a report, this stands in the place of a tool's name.
_CONTAINER = "(container)"


def stamps(receipt: Receipt) -> dict[str, str]:
    """Give the variables with which a command can stamp what it writes."""
    return {"LINEAGE_RUN_ID": receipt.id, "LINEAGE_CODE_VERSION": receipt.code_version or "unknown"}


class Probe:
    def __init__(self, config: Tools) -> None:
        handle, self._file = tempfile.mkstemp(prefix="lineage-tools-")
        os.close(handle)
        self._libraries = " ".join(config.libraries)

    def variables(self, env: Mapping[str, str], commands: tuple[str, ...]) -> dict[str, str]:
        """Give the variables that make each Python in the commands report to this probe."""
        folder = os.path.dirname(sitecustomize.__file__)
        added = {sitecustomize.REPORT: self._file, sitecustomize.MORE: self._libraries}
        added["LINEAGE_PROBE"] = folder  # For the start-up hook.
        # To a command such as PYTHONPATH=$PYTHONPATH:src, it matters that the variable is unset.
        if "PYTHONPATH" in env or not any("PYTHONPATH" in each for each in commands):
            added["PYTHONPATH"] = os.pathsep.join(filter(None, (folder, env.get("PYTHONPATH"))))
        return added

    def added_to(self, receipt: Receipt) -> Receipt:
        """End the probe, and add what was reported to a receipt."""
        text = ""
        with suppress(FileNotFoundError):  # The command may have emptied the temporary folder.
            text = Path(self._file).read_text(encoding="utf-8", errors="replace")
            os.unlink(self._file)
        tools = toolchain.table(text.rpartition("\n")[0])  # A full disk may have cut a version.
        container = tools.pop(_CONTAINER, receipt.container)
        return structs.replace(receipt, tools=receipt.tools | tools, container=container)


def join(container: str | None) -> bool:
    """Say whether this process is already being measured. If so, report its container."""
    file = Path(os.environ.get(sitecustomize.REPORT, ""))
    if file.is_file() and container:
        with file.open("a", encoding="utf-8") as report:
            report.write(f"{_CONTAINER}\t{container}\n")
    return file.is_file()

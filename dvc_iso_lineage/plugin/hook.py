"""The start-up hook of dvc-iso-lineage. Set DVC_ISO_LINEAGE=0 to turn it off.

DVC has no entry point for code inside its process, so every Python in this environment runs
`install`. The hook waits for `dvc.repo` to be imported, and imports nothing until then. It is
installed as a top-level module, which loads in half the time of a module in a package.
"""

import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow every Python down.
if TYPE_CHECKING:
    from typing import Any


def install() -> None:
    if os.environ.get("DVC_ISO_LINEAGE") == "0" or _Finder in sys.meta_path:
        return
    sys.meta_path.insert(0, _Finder)
    # This Python is part of a measured stage, whose command may have replaced PYTHONPATH.
    if "LINEAGE_PROBE" in os.environ and not sys.flags.ignore_environment:
        sys.path.insert(0, os.environ["LINEAGE_PROBE"])


class _Finder:
    @staticmethod
    def find_spec(name: str, path: "Any", target: "Any" = None) -> "Any":
        if name != "dvc.repo":
            return None
        others = (f for f in sys.meta_path if f is not _Finder and hasattr(f, "find_spec"))
        spec: Any = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_wrap(module: "Any") -> None:
                execute(module)
                if module.__name__ == name:  # A loader may serve other modules too.
                    _wrap(module)

            spec.loader.exec_module = execute_and_wrap
        return spec


def _wrap(module: "Any") -> None:
    try:
        from dvc_iso_lineage.plugin import wrapping

        wrapping.wrap(module.Repo)
    except Exception as error:
        print(f"dvc-iso-lineage: no run will be recorded: {error!r}", file=sys.stderr)

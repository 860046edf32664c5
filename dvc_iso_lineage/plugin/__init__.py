"""The start-up hook. Every Python in this environment runs `install`, so keep this file tiny.

DVC has no entry point for code inside its process. The hook waits for `dvc.repo` to be imported,
and then lets `wrapping` wrap a few of DVC's functions. Until then it imports nothing.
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
    # This Python is part of a measured stage, which may have replaced PYTHONPATH.
    if "LINEAGE_TOOLS_FILE" in os.environ:
        sys.path.insert(0, os.path.join(os.path.dirname(__path__[0]), "runs", "probe"))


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
                    from dvc_iso_lineage.plugin import wrapping

                    wrapping.wrap(module.Repo)

            spec.loader.exec_module = execute_and_wrap
        return spec

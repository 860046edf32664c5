"""Make a fault happen in a Python that has this folder on PYTHONPATH.

FAULT_AT is a pattern for what is done to a file below FAULT_ROOT, such as "replace dvc.yaml". Just
before the first match, the process does FAULT: "kill", "full", or a shell command. It then creates
the file FAULT_NOTE. FAULT_SKIP lets that many matches pass, in all processes together.
"""

import errno
import os
import re
import signal
import sys

ROOT, NOTE = os.environ["FAULT_ROOT"], os.environ["FAULT_NOTE"]


def described(event, arguments):
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        return "write" if is_write else "read", arguments[0]
    if event == "os.rename":
        return "replace", arguments[1]
    return ("remove", arguments[0]) if event == "os.remove" else (None, None)


def watch(event, arguments):
    verb, path = described(event, arguments)
    if not verb or not (path := os.path.abspath(os.fsdecode(path))).startswith(ROOT + os.sep):
        return
    said = f"{verb} {os.path.relpath(path, ROOT)}"
    if not re.match(os.environ["FAULT_AT"], said) or os.path.exists(NOTE):
        return
    with open(f"{NOTE}.passed", "a") as passed:
        passed.write(".")
    if os.path.getsize(passed.name) <= int(os.environ.get("FAULT_SKIP", 0)):
        return
    with open(NOTE, "w") as note:
        note.write(said)
    fault = os.environ["FAULT"]
    if fault == "full":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    os.system(fault)


sys.addaudithook(watch)

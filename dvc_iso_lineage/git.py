"""Ask Git. Paths are from the project's root, which may lie below Git's own."""

import posixpath
import re
import shutil
import subprocess
from pathlib import Path


def ask(root: Path, *arguments: str) -> str | None:
    """Return Git's answer, or None if there is no Git, no repository or no such thing."""
    if not (git := shutil.which("git")):
        return None
    done = subprocess.run(
        [git, "--no-optional-locks", *arguments],
        cwd=root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
    return None if done.returncode else done.stdout.removesuffix("\n")


def _names(answer: str | None) -> list[str]:
    return (answer or "").split("\0")[:-1]


def is_repository(root: Path) -> bool:
    return ask(root, "rev-parse", "--is-inside-work-tree") == "true"


def is_shallow(root: Path) -> bool:
    return ask(root, "rev-parse", "--is-shallow-repository") == "true"


def commit_of(root: Path, revision: str) -> str | None:
    return ask(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}")


def tracked_files(root: Path, *patterns: str) -> list[str]:
    """List the index, which takes no walk through the data."""
    return _names(ask(root, "ls-files", "-z", "--", *patterns))


def uncommitted(root: Path) -> dict[str, bool]:
    """Map each path in the repository that differs from HEAD to whether Git tracks it."""
    status = ask(root, "status", "--porcelain", "-z", "--untracked-files=normal", "--no-renames")
    below_top = ask(root, "rev-parse", "--show-prefix") or "."
    return {posixpath.relpath(line[3:], below_top): line[0] != "?" for line in _names(status)}


def commits_changing(root: Path, pathspecs: list[str], limit: int | None = None) -> list[str]:
    """List the commits that changed any of the files, newest first, along the first parents."""
    options = ["--first-parent", f"--max-count={limit or -1}"]
    return (ask(root, "rev-list", *options, "HEAD", "--", *pathspecs) or "").split()


def origin(root: Path) -> str | None:
    """Give the address of the remote `origin`, without a login or a query; never a local path."""
    url = re.split("[?#]", ask(root, "config", "--get", "remote.origin.url") or "")[0]
    scheme, separator, rest = url.rpartition("://")
    if scheme == "file" or not (scheme or ":" in url[2:].partition("/")[0]):
        return None
    return scheme + separator + rest.rpartition("@")[2]

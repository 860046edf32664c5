"""Every question that we ask Git. Paths are from the project's root, which may be below Git's.

An answer of None, False or an empty list means that there is no such thing, or no repository.
If Git refuses to answer, as it does in a repository that another user owns, `GitError` is raised.
"""

import os
import posixpath
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile

from dvc_iso_lineage.errors import GitError

# The current commit, and those that a merge, a cherry-pick or a rebase is bringing in.
HEADS = ("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")

# How Git says that it found no repository. Without "(or any", it found a broken link to one.
_NO_REPOSITORY = b"not a git repository (or any"

_FULL_HOST = re.compile(r"(?:https?|ssh|git)://[^/]*[.\[]")

# For a changed, an unmerged and an untracked path in `git status --porcelain=v2`.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}

# Takes an object's name and a function that may refuse its size, and gives a blob. With no such
# function it gives a tree. Gives None if there is no object of that kind.
ReadBlob = Callable[[str, Callable[[int], None] | None], bytes | None]

# Git passes these to its hooks. They would change what our paths mean.
_OF_HOOKS = re.compile(r"GIT_(?:\w+_PATHSPECS|PREFIX)")
# The user's config must not change the answers.
_OPTIONS = (
    *("--no-optional-locks", "-c", "diff.autoRefreshIndex=true"),
    *("-c", "i18n.logOutputEncoding=UTF-8", "-c", "log.follow=false"),
)


def _start(root: Path, *arguments: str, stderr: int) -> subprocess.Popen[bytes] | None:
    has_repository = any((folder / ".git").exists() for folder in (root, *root.parents))
    if not (git := shutil.which("git")):
        if has_repository:
            raise GitError("Git cannot be asked, because `git` is not on PATH.")
        return None
    env = {name: value for name, value in os.environ.items() if not _OF_HOOKS.fullmatch(name)}
    if has_repository:  # In a worktree's hook, Git would take our root for the top of its files.
        env.pop("GIT_DIR", None)
        env.pop("GIT_WORK_TREE", None)
    return subprocess.Popen(
        [git, *_OPTIONS, *arguments],
        cwd=root,
        env=env | {"LC_ALL": "C"},  # We read one of its messages.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
    )


def _hear(said: bytes) -> None:
    """Raise Git's reason for failing, unless that is the lack of a repository."""
    if _NO_REPOSITORY not in said:
        reason = " ".join(said.decode(errors="replace").split()).removeprefix("fatal: ")
        raise GitError(f"Git says: {reason or 'it failed, and gave no reason'}")


def _ask(root: Path, *arguments: str, may_say_no: bool = False) -> str | None:
    """Run Git. A command that `may_say_no` does so by exiting with 1."""
    if not (git := _start(root, *arguments, stderr=subprocess.PIPE)):
        return None
    answer, said = git.communicate()
    if not git.returncode:
        return answer.decode(errors="surrogateescape").removesuffix("\n")
    if not (may_say_no and git.returncode == 1):
        _hear(said)
    return None


def _names(answer: str | None) -> list[str]:
    return (answer or "").split("\0")[:-1]


def is_repository(root: Path) -> bool:
    return _ask(root, "rev-parse", "--is-inside-work-tree") == "true"


def is_shallow(root: Path) -> bool:
    return _ask(root, "rev-parse", "--is-shallow-repository") == "true"


def prefix(root: Path) -> str:
    """Give the root's place in the repository, such as "maps/". It is empty at the top."""
    return _ask(root, "rev-parse", "--show-prefix") or ""


def places(root: Path) -> tuple[str, str, str]:
    """Give the root's `prefix`, the log that Git adds to whenever HEAD moves, and the index."""
    answer = _ask(
        root, "rev-parse", "--show-prefix", "--git-path", "logs/HEAD", "--git-path", "index"
    )
    below_top, reflog, index = answer.split("\n") if answer else ("", "", "")
    return below_top, reflog and str(root / reflog), index and str(root / index)


def origin(root: Path) -> str | None:
    """Give the `address` that the remote `origin` is fetched from, which is its first."""
    if not is_repository(root):  # `git config` would hide a refusal behind "no such key".
        return None
    urls = _names(_ask(root, "config", "-z", "--get-all", "remote.origin.url", may_say_no=True))
    return address(root, urls[0]) if urls and urls[0] else None


def address(root: Path, spelled: str) -> str | None:
    """Give the `public_url` of a repository, which may be spelled with an `insteadOf` alias.

    An address with a full host name is kept. To rewrite that is to choose one machine's way to the
    repository, such as a private mirror, and other clones would not share the name.
    """
    if (url := public_url(spelled)) and _FULL_HOST.match(url):
        return url
    return public_url(_ask(root, "ls-remote", "--get-url", "--", spelled) or spelled)


def public_url(address: str) -> str | None:
    """Write a repository's address as a URL without its login or query. A local one gives None."""
    # The login goes first, because a password may hold the characters that start a query.
    address = re.split("[?#]", re.sub(r"://(?:[^/]*|[^/:@\[]*:(?!\d*/)[^@]*)@", "://", address))[0]
    scheme, _, rest = address.rpartition("://")
    is_local = scheme == "file" or not (scheme or ":" in address[2:].partition("/")[0])
    if is_local or address.startswith("ext::"):  # That is a command, which may hold a password.
        return None
    rest = rest.rpartition("@")[2]
    # Git's short form, host:path, has no scheme and no port.
    return f"{scheme}://{rest}" if scheme else "ssh://" + re.sub(":/?", "/", rest, count=1)


def commit_of(root: Path, revision: str) -> str | None:
    name = f"{revision}^{{commit}}"
    return _ask(root, "rev-parse", "--verify", "-q", "--end-of-options", name, may_say_no=True)


def commits_among(root: Path, ids: Iterable[str]) -> set[str]:
    """Give those of some commits that this clone has."""
    wanted = [id for id in ids if re.fullmatch(r"[0-9a-f]{40,64}", id)]
    listing = ("rev-list", "--no-walk", "--ignore-missing")
    batches = (wanted[at : at + 500] for at in range(0, len(wanted), 500))
    return {id for batch in batches for id in (_ask(root, *listing, *batch, "--") or "").split()}


def refs(root: Path, folder: str) -> dict[str, str]:
    """Map the full name of each ref in a folder, such as refs/heads, to its object."""
    answer = _ask(root, "for-each-ref", "--format=%(refname) %(objectname)", folder) or ""
    return dict(row.split(" ") for row in answer.split("\n") if row)


def reflog(root: Path, ref: str) -> list[str]:
    """List the messages in a ref's log, which are a stash's entries."""
    options = ("--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%gs")
    return (_ask(root, "log", *options, ref, "--") or "").splitlines()


def stashes(root: Path) -> list[str]:
    options = ("--walk-reflogs", "--ignore-missing")
    return (_ask(root, "rev-list", *options, "refs/stash", "--") or "").split()


def commits_on_any_ref(root: Path, pathspec: str) -> list[str]:
    """List the commits that changed a file, on every branch, tag and experiment, newest first."""
    return (_ask(root, "rev-list", "--all", "--", pathspec) or "").split()


def commits_changing(root: Path, text: str, *pathspecs: str) -> list[str]:
    """List the commits on every ref that added a text to files or took it out, oldest first."""
    options = ("--all", "--reverse", "--no-show-signature", "--no-textconv", "--format=%H")
    return (_ask(root, "log", *options, f"-S{text}", "--", *pathspecs) or "").split()


def remotes(root: Path) -> list[str]:
    return (_ask(root, "remote") or "").splitlines()


def merge_base(root: Path, one: str, other: str) -> str | None:
    return _ask(root, "merge-base", one, other, may_say_no=True)


def date_and_subject(root: Path, commit: str) -> tuple[str, str]:
    """The date is in UTC, as every other that we print."""
    about = _ask(root, "show", "--no-patch", "--no-show-signature", "--format=%ct %s", commit)
    seconds, _, subject = (about or "0").partition(" ")
    return datetime.fromtimestamp(int(seconds), UTC).date().isoformat(), subject


def dated_commits(
    root: Path, pathspecs: list[str], tip: str = "HEAD"
) -> list[tuple[str, datetime]]:
    """List the commits that changed any of the files, newest first, along the first parents."""
    options = ["--ignore-missing", "--first-parent", "--timestamp"]
    answer = _ask(root, "rev-list", *options, tip, "--", *pathspecs) or ""
    rows = map(str.split, answer.splitlines())
    return [(commit, datetime.fromtimestamp(int(time), UTC)) for time, commit in rows]


def unstaged(root: Path, paths: Iterable[str]) -> list[str]:
    """List those of the files that differ from the index."""
    options = ["--name-only", "--relative", "--no-ext-diff", "-z"]
    return _names(_ask(root, "--literal-pathspecs", "diff", *options, "--", *paths))


def staged(root: Path, paths: Iterable[str]) -> list[str]:
    """List those of the files that the index has in another version than HEAD."""
    options = ["--cached", "--name-only", "--relative", "--no-ext-diff", "-z"]
    return _names(_ask(root, "--literal-pathspecs", "diff", *options, "--", *paths))


def new_files(root: Path, folder: str) -> set[str]:
    """List the files of a folder that are untracked, or staged and not committed."""
    untracked = _ask(root, "ls-files", "--others", "-z", "--", folder)
    return set() if untracked is None else {*_names(untracked), *staged(root, [folder])}


def unstage(root: Path, paths: Iterable[str]) -> None:
    if in_index := staged(root, paths):
        _ask(root, "--literal-pathspecs", "reset", "--quiet", "--", *in_index)


def outer_ignore_files(root: Path) -> list[tuple[str, Path]]:
    """List the ignore files above the root, strongest first, each with the way from it to there."""
    if not (answer := _ask(root, "rev-parse", "--git-path", "info/exclude", "--show-prefix")):
        return []
    exclude, _, below_top = answer.partition("\n")
    parts = below_top.split("/")[:-1]
    above = [
        ("/".join([*parts[-up:], ""]), root.parents[up - 1] / ".gitignore")
        for up in range(1, len(parts) + 1)
    ]
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    own = _ask(root, "config", "--path", "--get", "core.excludesFile", may_say_no=True)
    return [*above, (below_top, root / exclude), (below_top, root / (own or f"{home}/git/ignore"))]


def tracked_files(root: Path, *patterns: str) -> list[str]:
    """List the files in the index. This does not walk through the data."""
    return _names(_ask(root, "ls-files", "-z", "--", *patterns))


def status(root: Path, below_top: str, leave_out: str) -> tuple[str | None, dict[str, bool]]:
    """Give HEAD's commit, and map each path that differs from it to whether Git tracks that.

    `below_top` is the root's `prefix`, and `leave_out` a folder that need not be looked at.
    """
    options = ("--branch", "--no-ahead-behind", "--untracked-files=normal", "--no-renames")
    commit, changes = None, {}
    for line in _names(
        _ask(root, "status", "--porcelain=v2", "-z", *options, "--", ":/", f":!{leave_out}")
    ):
        if fields := _FIELDS_BEFORE_PATH.get(line[0]):
            changes[posixpath.relpath(line.split(" ", fields)[-1], below_top or ".")] = (
                line[0] != "?"
            )
        elif line.startswith("# branch.oid ") and not line.endswith("(initial)"):
            commit = line.split()[-1]
    return commit, changes


def setting(root: Path, key: str) -> str | None:
    return _ask(root, "config", "--local", "--get", key, may_say_no=True)


def remove_settings(root: Path, section: str) -> None:
    _ask(root, "config", "--local", "--remove-section", section)


def ignored(root: Path, paths: Iterable[str]) -> list[str]:
    return (_ask(root, "check-ignore", "--", *paths, may_say_no=True) or "").splitlines()


def add(root: Path, paths: Iterable[str]) -> None:
    _ask(root, "--literal-pathspecs", "add", "--", *paths)


def names_at(root: Path, commit: str, folder: str) -> set[str]:
    """Give the names in a folder of a commit."""
    paths = _names(_ask(root, "ls-tree", "--name-only", "-z", commit, f"{folder}/"))
    return {path[len(folder) + 1 :] for path in paths}


def deleted(root: Path, folders: Iterable[str]) -> dict[str, str]:
    """Map each file that HEAD or its first parents had and lost to a commit that has it."""
    if not (head := commit_of(root, "HEAD")):
        return {}
    files = _logged(root, "--diff-filter=D", "--format=%P", "--first-parent", "--", *folders)
    lost = _ask(root, "diff", "--diff-filter=D", *_ONLY_NAMES, head, "--", *folders)
    return files | dict.fromkeys(_names(lost), head)


def on_any_ref(root: Path, folder: str, change: str, unmerged: bool = False) -> dict[str, str]:
    """Map each file that a commit added ("A") or deleted ("D") to one such. A stash is no commit.

    `unmerged` leaves out HEAD's own history.
    """
    refs = ("--ignore-missing", "--exclude=refs/stash", "--all", *(["^HEAD"] if unmerged else []))
    return _logged(root, f"--diff-filter={change}", "--format=%H", *refs, "--", folder)


_ONLY_NAMES = ("--no-renames", "--name-only", "--relative", "-z")


def _logged(root: Path, *arguments: str) -> dict[str, str]:
    """Map each file in a log to the first commit id that is printed above its newest mention."""
    files, commit = dict[str, str](), ""
    for word in _names(
        _ask(root, "log", "-m", "--root", "--no-show-signature", *_ONLY_NAMES, *arguments)
    ):
        if "/" in word:
            files.setdefault(word.lstrip("\n"), commit)
        else:
            commit = word.partition(" ")[0]
    return files


def submodules(root: Path, commit: str | None) -> dict[str, str]:
    """Map each submodule below the root to its commit, in a commit or else in the index."""
    listing = ("ls-tree", "-r", "-d", "-z", commit) if commit else ("ls-files", "--stage", "-z")
    rows = (row.split("\t", 1) for row in _names(_ask(root, *listing)) if row.startswith("160000"))
    return {path: about.split()[2 if commit else 1] for about, path in rows}


@contextmanager
def blobs(root: Path) -> Iterator[ReadBlob]:
    """Read many blobs through one process. A name is an object's id, or `COMMIT:./PATH`."""
    with TemporaryFile() as said:
        git = _start(root, "cat-file", "--batch", stderr=said.fileno())

        def read(name: str, judge_size: Callable[[int], None] | None) -> bytes | None:
            if not (git and git.stdin and git.stdout):
                return None
            try:
                os.write(git.stdin.fileno(), os.fsencode(f"{name}\n"))
                header = git.stdout.readline().split()
            except BrokenPipeError:
                header = []
            if not header:
                git.wait()
                said.seek(0)
                _hear(said.read())
            if not header or not header[-1].isdigit():  # It says "missing".
                return None
            if judge_size:
                judge_size(int(header[-1]))
            content = git.stdout.read(int(header[-1]) + 1)[:-1]
            return content if header[1] == (b"blob" if judge_size else b"tree") else None

        with git or nullcontext():
            yield read

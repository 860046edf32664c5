"""Read a commit with its submodules, as DVC reads a workspace in which they are checked out."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dvc_iso_lineage import git
from dvc_iso_lineage.files import trees
from dvc_iso_lineage.files.trees import Listing, Tree
from dvc_iso_lineage.model.content import parents
from dvc_iso_lineage.model.paths import folder_of

# The commit of each submodule, by its path from the project's root.
Pins = dict[str, str]


def find(root: Path, commit: str | None) -> tuple[Pins, Pins]:
    """Give the submodules that this clone can read, and those that it cannot, at any depth."""
    present: Pins = {}
    absent: Pins = {}
    for path, pin in git.submodules(root, commit).items():
        # In an empty folder, Git would answer for the repository around it.
        if (root / path / ".git").exists() and (not commit or git.commit_of(root / path, pin)):
            present[path] = pin
            inner = find(root / path, commit and pin)
            for ours, theirs in zip((present, absent), inner, strict=True):
                ours.update({f"{path}/{below}": each for below, each in theirs.items()})
        else:
            absent[path] = pin
    return present, absent


@contextmanager
def opened(
    root: Path, commit: str | None, present: Pins, hidden: Collection[str]
) -> Iterator[Tree]:
    """Open a commit or the workspace. The `hidden` folders seem empty."""
    with ExitStack() as stack:
        top = stack.enter_context(trees.revision(root, commit)) if commit else trees.Workspace(root)
        mounts: dict[str, Tree | None] = dict.fromkeys(hidden)
        for path, pin in present.items() if commit else ():
            if not any(each in hidden for each in (path, *parents(path))):
                mounts[path] = stack.enter_context(trees.revision(root / path, pin))
        yield _Mounted(top, mounts) if mounts else top


class _Mounted:
    def __init__(self, top: Tree, mounts: dict[str, Tree | None]) -> None:
        self.root, self._top, self._mounts = top.root, top, mounts
        # A commit's own listing lacks its submodules, and the folders that hold nothing else.
        self._folders = {each for path in mounts for each in (path, *parents(path))} - {"."}

    def _place(self, path: str) -> tuple[Tree | None, str]:
        for folder in (path, *parents(path)):
            if folder in self._mounts:
                return self._mounts[folder], path[len(folder) + 1 :] or "."
        return self._top, path

    def read(self, path: str) -> bytes | None:
        tree, inside = self._place(path)
        return tree.read(inside) if tree else None

    def exists(self, path: str) -> bool:
        tree, inside = self._place(path)
        return path in self._folders or bool(tree and tree.exists(inside))

    def list(self, folder: str, holds_data: bool = False) -> Listing:
        tree, inside = self._place(folder)
        folders, files = tree.list(inside, holds_data) if tree else Listing([], [])
        more = (each.rpartition("/")[2] for each in self._folders if folder_of(each) == folder)
        return Listing(sorted({*folders, *more}), files)

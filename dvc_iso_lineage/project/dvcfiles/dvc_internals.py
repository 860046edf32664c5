"""Ask DVC's internals about this project. Imports are late, as each takes a tenth of a second."""

import io
import json
import math
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import IO, Any

from dvc_iso_lineage.errors import InputError

MAX_STAGES = 200_000

# An item that no project has. A group is expanded once with it, and then copied for each member.
_STAND_IN = "item-5f0c1e7a9b3d4c68"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def message_of(error: BaseException) -> str:
    """Give DVC's message on one line, without its colours."""
    return " ".join(_COLOUR.sub("", str(error)).split())


class _Variables:
    """The file system that DVC's resolver reads its variables from.

    We parse every file and serve it as JSON, so that our limits and error messages apply.
    """

    join = staticmethod(posixpath.join)
    normpath = staticmethod(posixpath.normpath)

    def __init__(self, load: Callable[[str], Any]) -> None:
        self._load = load

    def exists(self, path: str) -> bool:
        return self._load(posixpath.normpath(path)) is not None

    def isdir(self, path: str) -> bool:
        return False

    def suffix(self, path: str) -> str:
        return ".json"

    def open(self, path: str, **_: Any) -> io.StringIO:
        return io.StringIO(json.dumps(_text_keys_only(self._load(path)), default=str))


def _text_keys_only(value: Any) -> Any:
    """Drop non-string keys, as DVC's resolver does. JSON would turn them into strings."""
    if isinstance(value, dict):
        return {k: _text_keys_only(v) for k, v in value.items() if isinstance(k, str)}
    return [*map(_text_keys_only, value)] if isinstance(value, (list, tuple)) else value


def expand(
    pipeline: str,
    document: dict[str, Any],
    load: Callable[[str], Any],
    parsing: Callable[[], dict[str, str]],
    only: str | None = None,
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Expand the stages of a dvc.yaml, or one of them. Yield each one's group, name and body."""
    from dvc.exceptions import DvcException
    from dvc.parsing import DataResolver, EntryDefinition, MatrixDefinition

    # DVC reads these settings only to spell out a map in a command, so they are loaded then.
    settings = SimpleNamespace(get=lambda key, default: parsing().get(key, default))
    repo = SimpleNamespace(fs=_Variables(load), config={"parsing": settings})
    try:
        resolver = DataResolver(repo, posixpath.dirname(pipeline), document)
        # Skip DVC's syntax checks, which load a parser library and take a third of the time. A
        # malformed ${...} still fails, as a key that cannot be found.
        resolver.context.resolve = partial(resolver.context.resolve, skip_interpolation_checks=True)
        grids = (d for d in resolver.definitions.values() if isinstance(d, MatrixDefinition))
        if sum(math.prod(map(len, d.resolved_iterable.values())) for d in grids) > MAX_STAGES:
            raise InputError(pipeline, f"expands to over {MAX_STAGES:,} stages", "Split it.")
        for group, definition in resolver.definitions.items():
            if isinstance(definition, EntryDefinition):
                yield group, *definition.resolve(skip_checks=True).popitem()
            else:
                definition.template = definition._template
                keys = (k for k in definition.normalized_iterable if only in (None, f"{group}@{k}"))
                yield from ((group, f"{group}@{k}", body) for k, body in _members(definition, keys))
    # We skip DVC's schema check, so a malformed stage can make the resolver raise any of these.
    except (DvcException, AssertionError, AttributeError, LookupError, TypeError) as error:
        cause = message_of(error) or "has a malformed template"
        raise InputError(pipeline, cause, "Mend it so that `dvc stage list` works.") from None


def _members(group: Any, keys: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Expand a group. If its items are plain names, expand a stand-in and substitute each name."""
    items = group.resolved_iterable
    names = [] if isinstance(items, Mapping) else [getattr(item, "value", item) for item in items]
    if not names or "vars" in group.template or not all(map(_is_name, names)):
        return ((key, group.resolve_one(key).popitem()[1]) for key in keys)
    keys = list(keys)
    group.normalized_iterable[_STAND_IN] = _STAND_IN
    text = json.dumps(group.resolve_one(_STAND_IN).popitem()[1])
    return ((key, json.loads(text.replace(_STAND_IN, json.dumps(key)[1:-1]))) for key in keys)


def _is_name(item: Any) -> bool:
    return type(item) is int or (type(item) is str and not {"$", "\\"} & set(item))


def parse_python_params(text: str, file: str) -> Any:
    """Read a params file's constants. DVC does this without running it."""
    from dvc.exceptions import DvcException
    from dvc.utils.serialize import parse_py

    try:
        return parse_py(text, file)
    except DvcException:
        raise ValueError("not valid Python") from None


def legacy_md5(file: IO[bytes]) -> str:
    from dvc_data.hashfile.hash import fobj_md5

    return str(fobj_md5(file, name="md5-dos2unix"))


def directory_md5(files: Iterable[tuple[str, str]]) -> str:
    """Hash a directory from each file's relative path and md5."""
    from dvc_data.hashfile.hash_info import HashInfo
    from dvc_data.hashfile.tree import Tree

    tree = Tree()
    for path, md5 in files:
        tree.add(tuple(path.split("/")), None, HashInfo("md5", md5))
    tree.digest()
    return str(tree.oid)


def file_finder(root: Path) -> Callable[[Path], Iterator[str]]:
    """Make a function that lists the files that DVC counts as part of a directory."""
    from dvc.fs import localfs
    from dvc.ignore import DvcIgnoreFilter

    with _reading_dvcignore():
        ignore = DvcIgnoreFilter(localfs, str(root))

    def find(directory: Path) -> Iterator[str]:
        with _reading_dvcignore():
            yield from ignore.find(localfs, str(directory))

    return find


def ignored(root: Path, paths: Iterable[str]) -> list[str]:
    """List those of the files that .dvcignore hides from DVC. They need not exist."""
    from dvc.fs import localfs
    from dvc.ignore import DvcIgnoreFilter

    with _reading_dvcignore():
        ignore = DvcIgnoreFilter(localfs, str(root))
        return [path for path in paths if ignore.is_ignored_file(str(root / path))]


@contextmanager
def _reading_dvcignore() -> Iterator[None]:
    """DVC fails on a line that Git would pass over, so there is no hash of DVC's to agree with."""
    try:
        yield
    except (ValueError, LookupError, re.error) as error:
        cause = f"or one in a folder below has a line that DVC cannot read: {error}"
        raise InputError(".dvcignore", cause, "Mend it so that `dvc status` works.") from None


def saved_hashes(root: Path, paths: Iterable[tuple[str, bool]]) -> dict[str, str]:
    """Hash paths as `dvc status` does, which reads only files whose size or time has changed.

    Each path comes with whether its hash is of the legacy kind.
    """
    from dvc.repo import Repo
    from dvc_data.hashfile.build import build

    found = {}
    with Repo(str(root)) as repo:
        for path, legacy in paths:
            if (root / path).exists():
                cache, name = (
                    (repo.cache.legacy, "md5-dos2unix") if legacy else (repo.cache.local, "md5")
                )
                *_, built = build(
                    cache, str(root / path), repo.fs, name, dry_run=True, ignore=repo.dvcignore
                )
                found[path] = built.hash_info.value
    return found


def config(root: Path, committed: bytes | None = None) -> dict[str, Any]:
    """Return DVC's settings, merged from the system, global, project and local config files.

    `committed` is the content of .dvc/config at another revision, to use instead of the current
    one.
    """
    from dvc.config import Config, ConfigError

    with TemporaryDirectory() as folder:
        if committed is not None:
            Path(folder, "config").write_bytes(committed)
        here = str(root / ".dvc")
        try:
            # Skip validation. The user's DVC may know settings that the version we import does not.
            return dict(Config(here if committed is None else folder, here, validate=False))
        except ConfigError as error:
            cause = f"or another of DVC's config files cannot be read: {error}"
            raise InputError(
                ".dvc/config", cause, "Mend it so that `dvc config -l` works."
            ) from None


def version() -> str:
    from dvc import __version__

    return str(__version__)

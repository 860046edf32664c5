"""Read and check the config, metadata/lineage.yaml."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any

import msgspec
from msgspec import structs

from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.files import as_typed
from dvc_iso_lineage.files.as_typed import Misfit
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.masking import patterns
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.paths import resolve

REMEDY = "Correct it; the JSON Schema at `dvc-iso-lineage schemas config` has every key."


_MOST_FAULTS = 50
_PATHS = frozenset({"deliverables", "targets", "output", "into"})
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


# Finds the faults of a config that matter only to some commands.
Check = Callable[[Config], Iterable[Misfit]]


class _Faults(InputError):
    """The fields hold the first fault. The message of each further one follows in `args`."""

    def __init__(self, *args: Any) -> None:
        LineageError.__init__(self, *args)

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.args[4:]])


def read(tree: Tree, check: Check | None = None, later: Check | None = None) -> Config:
    """Read the config, or raise one error for all its faults, including those that `check` finds.

    `later` finds those that the caller would report next. They join an error, but cause none.
    """
    content = tree.read(layout.CONFIG) or b""
    config, faults = _sorted_out(as_typed.load(content, layout.CONFIG))
    faults += [*_bad_patterns(config), *_bad_paths(config)]
    faults += check(config) if check else ()
    if faults:
        # A key that was dropped or mistyped is not missing as well.
        told = [(*fault.path[:-1], fault.meant) if fault.meant else fault.path for fault in faults]
        more = later(config) if later and config != Config() else ()
        faults += (
            misfit for misfit in more if not any(_overlap(misfit.path, path) for path in told)
        )
        first, *rest = (
            fault.error(content, layout.CONFIG, REMEDY) for fault in faults[:_MOST_FAULTS]
        )
        raise _Faults(*first.args, *map(str, rest))
    return _resolved(config)


def read_foreign(tree: Tree) -> tuple[Config, bool]:
    """Read another repository's config without its faulty keys, and say whether it had any.

    A fault in `mask` is still an error, because we would publish what its author meant to hide.
    One in `observe` turns that off, as a misspelt key or value was meant to.
    """
    data = as_typed.load(tree.read(layout.CONFIG) or b"", layout.CONFIG)
    config, faults = _sorted_out(data)
    # A key that is indented too far ends the path.
    keys = {key for fault in faults for key in (*fault.path[:1], *fault.path[-1:], fault.meant)}
    if "mask" in keys or any(_bad_patterns(config)) or (faults and data and config == Config()):
        return read(tree), True
    config = structs.replace(config, observe=config.observe and "observe" not in keys)
    return _resolved(config), bool(faults)


def read_despite_faults(tree: Tree) -> tuple[Config, LineageError | None]:
    """Give what can be read of a config. If `mask` is in doubt, give a safe one and the error."""
    try:
        return read_foreign(tree)[0], None
    except LineageError as error:
        return Config(observe=False), error


def _resolved(config: Config) -> Config:
    return structs.replace(
        config,
        sources={resolve(".", path): source for path, source in config.sources.items()},
        deliverables=tuple(resolve(".", path) for path in config.deliverables),
    )


def _overlap(one: as_typed.Path, other: as_typed.Path) -> bool:
    return one[: len(other)] == other[: len(one)]


def _sorted_out(data: Any) -> tuple[Config, list[Misfit]]:
    """Give the part of a config that fits its shape, and the faults of the rest."""
    for fault in [*islice(as_typed.misfits(data, Config), _MOST_FAULTS)]:
        if fault.cause.startswith("should be true or false"):
            holder, key = reduce(getitem, fault.path[:-1], data), fault.path[-1]
            holder[key] = _SWITCHES.get(str(holder[key]).lower(), holder[key])
    faults = [*map(_placed, islice(as_typed.misfits(data, Config), _MOST_FAULTS))]
    return _without(data, faults), faults


def _placed(fault: Misfit) -> Misfit:
    """Say where a key belongs that is known in another section."""
    paths = as_typed.places(Config, fault.path[-1]) if fault.cause == as_typed.UNKNOWN else ()
    if not (places := [f"under `{'.'.join(p)}`" if p else "at the top level" for p in paths]):
        return fault
    where = f"belongs {' or '.join(places[:3])}."
    return fault._replace(hint=f"{fault.hint} If not, it {where}" if fault.meant else f"It {where}")


def _without(data: Any, faults: list[Misfit]) -> Config:
    """Convert what is left without the faulty keys. A list goes whole, so no index changes."""
    while faults and len(faults) < _MOST_FAULTS and all(fault.path for fault in faults):
        for fault in sorted(faults, key=lambda fault: -len(fault.path)):
            holders = [data]
            for step in fault.path[:-1]:
                last = holders[-1]
                holders.append(last.get(step, {}) if isinstance(last, dict) else last[step])
            pairs = reversed([*zip(holders, fault.path, strict=True)])
            holder, key = next(pair for pair in pairs if isinstance(pair[0], dict))
            holder.pop(key, None)
        faults = [*as_typed.misfits(data, Config)]
    return Config() if faults else msgspec.convert(data, Config, strict=False)


def _bad_patterns(config: Config) -> Iterator[Misfit]:
    for index, pattern in enumerate(config.mask.patterns):
        if cause := patterns.fault(pattern):
            yield Misfit(("mask", "patterns", index), cause, "Correct it.")


def _bad_paths(config: Config) -> Iterator[Misfit]:
    for key, text in typed.texts(config):
        if "\0" in text and not _PATHS.isdisjoint(key):
            cause = r"holds a NUL character, which is what \0 means in double quotes"
            yield Misfit(key, cause, "Write the path with /.")


def placeholders(config: Config) -> Iterator[Misfit]:
    """Find placeholders such as TODO in the texts that every format publishes."""
    for key, text in typed.in_lineage(config):
        if typed.is_placeholder(text):
            remedy = "Give the real value, or leave the key out."
            yield Misfit(key, f"is a placeholder: `{text.strip()}`", remedy)


def line_of(tree: Tree, key: typed.Key) -> int | None:
    return as_typed.line_of(tree.read(layout.CONFIG) or b"", [*key])


def doubts(tree: Tree) -> Iterator[str]:
    """Warn of what a sound config may not mean. Call `read` first."""
    for line, word in as_typed.cut_by_comments(tree.read(layout.CONFIG) or b""):
        yield (
            f"{layout.CONFIG}:{line}: the value ends before `{word}`, which YAML takes for a "
            "comment. Put the value in quotes, or a space after the #."
        )

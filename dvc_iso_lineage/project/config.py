"""Read and check the config, metadata/lineage.yaml."""

import re
from typing import Any

from msgspec import structs

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.files import shapes, yaml12
from dvc_iso_lineage.files.trees import Tree
from dvc_iso_lineage.model import layout, typed
from dvc_iso_lineage.model.config import Config
from dvc_iso_lineage.model.paths import resolve

REMEDY = "Correct it; the JSON Schema at `dvc-iso-lineage schemas config` has every key."


def read(tree: Tree) -> Config:
    content = tree.read(layout.CONFIG) or b""
    # Load scalars as text, so that `NO`, `1.10` and `2024` stay as they were typed.
    data = _filled_in(yaml12.load(content, layout.CONFIG, typed=False) or {})
    config = shapes.convert(data, Config, content, layout.CONFIG, REMEDY)
    for index, pattern in enumerate(config.mask.patterns):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            line = shapes.line_of(content, ["mask", "patterns", index])
            cause = f"has a pattern that is not a regular expression: {error}"
            raise InputError(layout.CONFIG, cause, "Correct it.", line) from None
    return structs.replace(
        config,
        sources={resolve(".", path): source for path, source in config.sources.items()},
        deliverables=tuple(resolve(".", path) for path in config.deliverables),
    )


def refuse_placeholders(tree: Tree, config: Config) -> None:
    """Raise if a value for the lineage is a placeholder.

    `read` does not do this, because an old revision's config is only compared, never published.
    """
    for key, text in typed.in_lineage(config):
        if typed.is_placeholder(text):
            cause = f"`{typed.dotted(key)}` is a placeholder: `{text.strip()}`"
            remedy = "Give the real value, or leave the key out."
            raise InputError(layout.CONFIG, cause, remedy, line_of(tree, key))


def line_of(tree: Tree, key: typed.Key) -> int | None:
    return shapes.line_of(tree.read(layout.CONFIG) or b"", [*key])


def _filled_in(value: Any) -> Any:
    """Drop the keys that have no value. Commenting out the lines under a key leaves such a key."""
    if isinstance(value, dict):
        return {key: _filled_in(item) for key, item in value.items() if item not in (None, "")}
    return [*map(_filled_in, value)] if isinstance(value, list) else value

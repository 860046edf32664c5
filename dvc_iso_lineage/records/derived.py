"""Describe a dataset that the config does not, from what also holds for it in `record`."""

import re
import uuid
from collections.abc import Sequence

from msgspec import structs

from dvc_iso_lineage.model import typed
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.record_config import Conformity, RecordConfig
from dvc_iso_lineage.text.language import named
from dvc_iso_lineage.text.wording import moment

# These say who publishes the project's data, on what terms and on what subject. Any other key may
# be true of the main dataset alone.
_SHARED = """targets output into language metadata_date contact parties keywords themes topics
    licence licence_url access""".split()
# Catalogues hold the identifiers that come from this, so it must never change.
_NAMESPACE = uuid.UUID("8f1f6c0e-3b0d-4a57-9d55-2c6e7a41b9d3")
_UUID = re.compile(r"(?i)(urn:uuid:|\{)?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?")


def description(main: RecordConfig, names: Sequence[str], lineage: Lineage) -> RecordConfig:
    """`names` are the dataset's paths, sorted. A key that `main` lacks stays missing."""
    identifier, title = _given(main.identifier), _given(main.title)
    own = uuid.uuid5(_NAMESPACE, "\0".join([identifier or "", *names]))
    if identifier:
        identifier = str(own) if _UUID.fullmatch(identifier) else f"{identifier}-{own.hex[:12]}"
    language = named(main.language and main.language.strip().lower())
    say, words = language.say, {"names": language.listed(names, 3), "title": title}
    runs = (step.receipt or step.locked_in for step in lineage.steps)
    return structs.replace(
        RecordConfig(**{key: getattr(main, key) for key in _SHARED}),
        identifier=identifier,
        # The profiles require an identifier of the data, and a URN promises no address.
        uri=own.urn,
        title=title and say("derived.title", **words),
        abstract=say("derived.abstract", **words),
        revised=max((moment(run.time)[:10] for run in runs if run), default=None),
        # The specifications still apply, but nobody has tested this data against them.
        conformity=tuple(Conformity(e.specification, e.published) for e in main.conformity or ()),
    )


def _given(text: str | None) -> str | None:
    """Drop a placeholder, which would no longer be seen as one inside a longer text."""
    return text.strip() if text and not typed.is_placeholder(text.strip()) else None

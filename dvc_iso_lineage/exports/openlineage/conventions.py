"""The time and the namespace that an event must have, where the project gives none that fits."""

import hashlib
import os
import re
from contextlib import suppress
from datetime import UTC, datetime

from dvc_iso_lineage import git
from dvc_iso_lineage.errors import LineageError
from dvc_iso_lineage.exports import addresses
from dvc_iso_lineage.model.paths import join

# Marquez refuses an event unless its namespaces match [a-zA-Z0-9_@+:;=/.-]{1,1024}. We also escape
# `=`, which starts an escape, so that different names stay different.
_UNFIT = re.compile(rb"[^a-zA-Z0-9_@+:;/.-]")
MAX_NAMESPACE = 1024


def namespace(name: str) -> str:
    """Write each byte that Marquez refuses as `=XX`. A name that is too long ends in its hash."""
    raw = name.encode(errors="surrogatepass")
    fit = _UNFIT.sub(lambda found: b"=%02X" % ord(found[0]), raw).decode()
    if len(fit) <= MAX_NAMESPACE:
        return fit
    ending = f"=={hashlib.sha256(raw).hexdigest()}"
    return fit[: MAX_NAMESPACE - len(ending)] + ending


def project_at(url: str, folder: str) -> str | None:
    """Name another project as its own export does. A local path gives no name."""
    public = git.public_url(url)
    return public and addresses.project_name(public, join(folder, ""))


def time_of_export() -> tuple[datetime, str]:
    """Give the time for a description that nothing dates, and the name of its basis."""
    if not (given := os.environ.get("SOURCE_DATE_EPOCH", "").strip()):
        return datetime.now(UTC), "export"
    with suppress(ValueError, OverflowError, OSError):
        # A time in 1970 is a placeholder, which a catalogue would show as a date.
        if given.isdecimal() and (time := datetime.fromtimestamp(int(given), UTC)).year > 1970:
            return time, "SOURCE_DATE_EPOCH"
    raise LineageError(
        f"SOURCE_DATE_EPOCH is `{given[:40]}`, but must be a time in the years 1971 to 9999, in "
        "whole seconds since 1970, as `date +%s` prints it. Correct it or unset it."
    )

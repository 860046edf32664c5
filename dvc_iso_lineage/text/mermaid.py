"""Escape text for a label in a Mermaid diagram."""

import re

from dvc_iso_lineage.text.wording import visible

# Mermaid reads a label as Markdown, HTML and TeX, and looks for its own keywords in it. So only
# what is inert in all of these stays as it is.
_ACTIVE = re.compile(
    r"""[^\w ,./()'=+-]|[ßﬂ]   # Those two letters are its placeholders for a character code.
    | ^\W | \s$ | ^\d+(?=[.)]\s) # The start of a list, or an indent.
    | (?<![^\W_])_ | _(?![^\W_]) # Emphasis.
    | (?<=www)\.
    | (?<=direction)\s""",
    re.VERBOSE,
)


def label(text: str) -> str:
    """Escape text so that it shows literally between the double quotes of a label."""
    coded = _ACTIVE.sub(lambda found: "".join(f"#{ord(c)};" for c in found[0]), visible(text))
    return coded or "#32;"

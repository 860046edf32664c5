"""The table of dialects. Each has a file in `iso/dialects`. `--help` loads this, so it is light."""

from enum import StrEnum


class Dialect(StrEnum):
    GMD = "19139"
    GMI = "19115-2"
    MRL = "19115-3"

"""The ISO dialects. Each has a file in `iso/dialects`. Keep imports light: `--help` loads this."""

from enum import StrEnum


class Dialect(StrEnum):
    GMD = "19139"
    GMI = "19115-2"
    MRL = "19115-3"

"""The editions of ISO 19115 that can be written. Kept apart so that `--help` loads nothing else."""

from enum import StrEnum


class Dialect(StrEnum):
    GMD = "19139"
    GMI = "19115-2"
    MRL = "19115-3"

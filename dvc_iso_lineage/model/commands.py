"""Recognise calls to dvc-iso-lineage in a stage's command."""

import re

_PROGRAM = (
    r"""(?<![^\s;&|("'])"""
    r"""(?:(?:[^\s;&|("']*[/\\])?dvc-iso-lineage(?:\.exe)?"""
    r"""|[^\s;&|("']*python[\d.]*\s+-m\s+dvc_iso_lineage)"""
)
_VALUE = r"""(?:"[^"]*"|'[^']*'|\$\([^()]*\)|[^\s"'])++"""
_WRAPPER = re.compile(rf"{_PROGRAM}\s+run\s+(?:(?:--container[=\s]|-C)\s*{_VALUE}\s+)*(?:--\s+)?")
_DESCRIBES = re.compile(rf"{_PROGRAM}\s+(?:-C\s+\S+\s+)?(?:emit|record|export)\b")


def unwrapped(commands: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_WRAPPER.sub("", each) if "lineage" in each else each for each in commands)


def describes_lineage(command: str) -> bool:
    return "lineage" in command and bool(_DESCRIBES.search(command))


def segments(commands: tuple[str, ...]) -> list[str]:
    """Split commands at the shell's operators. Quoting is ignored, so the result is a guess."""
    return [part for each in commands for part in re.split(r"[;&|]+", each) if part.strip()]

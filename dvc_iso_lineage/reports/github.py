"""Workflow commands, which GitHub Actions shows as annotations."""

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(
    level: str, title: str, message: str, file: str | None = None, line: int | None = None
) -> str:
    """Return one workflow command, with no newline. Its text is escaped to stay on the line.

    `level` is "error", "warning" or "notice".
    """
    given = {"file": file, "line": line, "title": title}
    properties = ",".join(f"{k}={str(v).translate(_PROPERTY)}" for k, v in given.items() if v)
    return f"::{level} {properties}::{message.translate(_DATA)}"

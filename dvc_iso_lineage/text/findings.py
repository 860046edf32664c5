"""Put findings into words. A rule passes a case and values, and the language file has the text."""

from dvc_iso_lineage.model.finding import Code, Finding, NotChecked
from dvc_iso_lineage.text.language import ENGLISH, say


def found(
    code: Code,
    subject: str,
    case: str = "found",
    /,
    *,
    step: str | None = None,
    paths: tuple[str, ...] = (),
    **values: object,
) -> Finding:
    """Make a finding whose message has the key CODE.CASE."""
    key = f"{code.value}.{case}"
    remedy = f"{key}.remedy" if ENGLISH.has(f"{key}.remedy") else f"{code.value}.remedy"
    values["subject"] = subject
    return Finding(code, subject, say(key, **values), say(remedy, **values), step=step, paths=paths)


def unchecked(code: Code, subject: str, case: str, /, **values: object) -> NotChecked:
    return NotChecked(code, subject, say(f"{code.value}.unchecked.{case}", **values))

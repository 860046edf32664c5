"""A verdict as annotations of GitHub Actions."""

from dvc_iso_lineage.model.finding import Finding, Severity, Verdict
from dvc_iso_lineage.reports import terminal
from dvc_iso_lineage.reports.github import annotation
from dvc_iso_lineage.text import conclusion, facts


def verdict(found: Verdict, strict: bool) -> str:
    lines = [_finding(each) for each in found.findings]
    doubt = "error" if strict else "notice"
    lines += [annotation(doubt, "not checked", line) for line in terminal.not_checked(found)]
    return terminal.joined([*lines, conclusion.summary(found, strict)])


def _finding(each: Finding) -> str:
    quiet = each.disclosure or each.severity == Severity.NOTE
    then = facts.advice(each)
    level = "notice" if quiet else each.severity.value
    return annotation(level, each.code, f"{each.message}\n{then}", each.file)

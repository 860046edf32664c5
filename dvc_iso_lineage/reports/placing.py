"""Make a verdict's commands and paths right for where its reader stands."""

import re
import shlex

from msgspec import structs

from dvc_iso_lineage.model.finding import Finding, Verdict
from dvc_iso_lineage.model.paths import resolve

_OPTION = {"dvc": "--cd", "git": "-C", "dvc-iso-lineage": "-C"}
_COMMAND = re.compile(f"`({'|'.join(_OPTION)}) ")


def placed(verdict: Verdict, from_user: str, from_top: str) -> Verdict:
    """The last two are the paths to the project's root, from the user's folder and Git's top."""

    def command(found: re.Match[str]) -> str:
        return f"{found[0]}{_OPTION[found[1]]} {shlex.quote(from_user)} "

    def place(finding: Finding) -> Finding:
        remedy = finding.remedy if from_user == "." else _COMMAND.sub(command, finding.remedy)
        file = finding.file and resolve(from_top or ".", finding.file)
        return structs.replace(finding, remedy=remedy, file=file)

    return structs.replace(verdict, findings=tuple(map(place, verdict.findings)))

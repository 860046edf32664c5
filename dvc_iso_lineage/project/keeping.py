"""Find out whether every source can still be had, from Git or from one of DVC's remotes."""

from collections.abc import Iterator

from dvc_iso_lineage import git
from dvc_iso_lineage.audit.evidence import Result
from dvc_iso_lineage.model.content import is_url
from dvc_iso_lineage.model.finding import Code
from dvc_iso_lineage.model.lineage import Lineage
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project.dvcfiles import dvc_remotes
from dvc_iso_lineage.project.opening import Project
from dvc_iso_lineage.text.verdicts import new_finding, unchecked


def unkept_sources(project: Project, lineage: Lineage) -> Iterator[Result]:
    root, code = project.root, Code.UNKEPT_SOURCE
    in_git = PathIndex.of(git.tracked_files(root, ":/"))
    changes = git.status(root, git.prefix(root), ".dvc/tmp")[1]
    uncommitted = PathIndex.of(changes)
    # A .dvc file with `cache: false` leaves its data to Git.
    by_dvc = (t for t in project.snapshot.tracked if not in_git.overlapping(t.path))
    tracked = PathIndex.by_path(by_dvc)
    # An undeclared file has no hash if it may hold a secret. It has a finding of its own.
    sources = (s for s in lineage.sources if s.entry.hash or not s.entry.undeclared)
    holders = {source.path: tracked.overlapping(source.path) for source in sources}
    asked = {holder.path for of_one in holders.values() for holder in of_one}
    answers = dvc_remotes.holdings(root, asked) if asked else {}
    for path, of_one in holders.items():
        lacking = [holder for holder in of_one if answers.get(holder.path) is not True]
        if is_url(path):
            yield unchecked(code, path, "remote")
        elif not (of_one or in_git.overlapping(path)):
            yield new_finding(code, path, "unversioned")
        elif in_git.overlapping(path) and uncommitted.overlapping(path):
            yield new_finding(code, path, "uncommitted")
        for holder in lacking[:1]:
            if (answer := answers.get(holder.path, "DVC does not list it")) is not False:
                yield unchecked(code, path, "unanswered", reason=answer)
            elif holder.is_import:  # DVC pushes no import, and pulls it from where it came.
                yield unchecked(code, path, "import")
            else:
                yield new_finding(code, path, file=holder.file)

"""An import's .dvc file has another hash than its repository has at the locked revision."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from dvc_iso_lineage.audit.evidence import Recorded
from dvc_iso_lineage.graph import grafting
from dvc_iso_lineage.model.content import same_content
from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.text.findings import found


def of_project(recorded: Recorded) -> Iterator[Finding]:
    if not (borders := grafting.borders(recorded.snapshot)):
        return
    used = defaultdict(list)
    for source in recorded.lineage.sources:
        for file in source.tracked_by:
            used[file].append(source.path)
    for border in borders:
        here, part = border.entry, border.part
        if part and same_content(part.entry.hash, here.hash) is False:
            update = shlex.join(["dvc", "update", "--rev", part.commit, border.file])
            values = {"file": border.file, "here": here.hash, "there": part.entry.hash}
            # The finding is on what the steps read, because that is where a trace meets it.
            for path in dict.fromkeys(used[border.file] or [here.path]):
                yield found(Code.IMPORT_MISMATCH, path, update=update, **values)  # type: ignore[arg-type]

"""The statement, which is all that most catalogues show. One sentence a line."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from dvc_iso_lineage.model.finding import BREAKS, Code
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, final_outputs
from dvc_iso_lineage.model.receipt import Basis, Receipt
from dvc_iso_lineage.text import wording
from dvc_iso_lineage.text.wording import counted, listed

MOST_FINDINGS = 5

_RUNS = {
    Basis.MEASURED: ("measured while running", "The measured tools were"),
    Basis.OBSERVED: ("recorded after running", "The environment then held"),
    Basis.REPRODUCED: ("later reproduced byte for byte", "The reproduction used"),
}
_GAPS = {
    Code.STALE_INPUT: ("A link is broken at {}", "step"),
    Code.UNRECORDED_CHANGE: ("An output is unexplained at {}", "step"),
    Code.ORPHAN_OUTPUT: ("No stage produced {}", "deliverable"),
    Code.DEFINITION_CHANGED: ("The definition has changed since the run of {}", "step"),
    Code.NEVER_RUN: ("There is no run of {}", "defined stage"),
    Code.PATH_COLLISION: ("Several versions were used of {}", "source"),
    Code.UNPINNED: ("An input, value, code version or tool is not pinned in {}", "step"),
    Code.STALE_LOCK_ENTRY: ("The lock also holds {} no longer defined, left out here", "stage"),
}


def sentences(lineage: Lineage) -> list[str]:
    lines = (*_making(lineage), *_links(lineage), *_runs(lineage), *_gaps(lineage))
    return [
        wording.visible(line if line.endswith((".", "!", "?")) else f"{line}.") for line in lines
    ]


def _making(lineage: Lineage) -> Iterator[str]:
    steps, sources = counted(len(lineage.steps), "step"), counted(len(lineage.sources), "source")
    title = wording.prose(lineage.title or "This dataset")
    if lineage.title and lineage.targets:
        title = f"This part of {title}"
    origin = f"from {sources}" if lineage.sources else "with no source"
    yield (
        f"{title} was made in {steps} {origin}, "
        "as recorded by its Data Version Control (DVC) pipeline"
    )
    if made := final_outputs(lineage):
        yield f"The {'result is' if len(made) == 1 else 'results are'} {listed(made)}"
    if lineage.sources:
        # Those that someone took the trouble to name say the most.
        named_first = sorted(
            lineage.sources, key=lambda source: not (source.config or source.origins)
        )
        names = list(dict.fromkeys(map(_source, named_first)))
        yield f"The {'source is' if len(names) == 1 else 'sources are'} {listed(names, 8)}"
    groups = Counter(_name(step) for step in lineage.steps)
    purposes = {_name(step): step.desc for step in lineage.steps} if len(groups) <= 12 else {}
    names = [_group(name, count, purposes.get(name)) for name, count in groups.items()]
    which = "step is" if len(lineage.steps) == 1 else "steps, in order, are"
    yield f"The {which} {listed(names, 12)}"


def _name(step: Step) -> str:
    return group_of(step.id).removeprefix(f"{step.pipeline}:")


def _source(source: Source) -> str:
    title = wording.source_title(source)
    if title == source.path and len(source.origins) == 1:
        return f"{title} (imported from {source.origins[0].location})"
    return title


def _group(name: str, count: int, purpose: str | None) -> str:
    if count > 1:
        return f"{name} ({count:,} times)"
    brief = wording.prose(purpose or "").rstrip(".")
    return f"{name} ({brief})" if 0 < len(brief) <= 80 else name


def _links(lineage: Lineage) -> Iterator[str]:
    statuses = Counter(link.status for step in lineage.steps for link in step.links)
    total = statuses.total()
    if total and statuses[LinkStatus.CONFIRMED] == total:
        yield "Every link between steps is confirmed by matching hashes"
    elif total == 1:
        yield f"The one link between steps is {statuses.most_common()[0][0]}"
    elif total:
        meanings = ("confirmed by matching hashes", "broken", "not comparable by hash")
        counts = [
            f"{statuses[status]:,} {'is' if statuses[status] == 1 else 'are'} {meaning}"
            for status, meaning in zip(LinkStatus, meanings, strict=True)
            if statuses[status]
        ]
        yield f"Of {counted(total, 'link')} between steps, {listed(counts)}"


def _runs(lineage: Lineage) -> Iterator[str]:
    receipts = [receipt for step in lineage.steps for receipt in step.receipts]
    for basis, (done, used) in _RUNS.items():
        if found := [receipt for receipt in receipts if receipt.basis == basis]:
            were = "was" if len(found) == 1 else "were"
            yield f"{counted(len(found), 'step')} {were} {done}, {_period(found)}, {_code(found)}"
            pairs = {pair for receipt in found for pair in receipt.tools.items()}
            if tools := [f"{name} {version}" for name, version in sorted(pairs)]:
                yield f"{used} {listed(tools, 20)}"
    if unknown := sum(not step.receipt for step in lineage.steps):
        which = "any step" if unknown == len(lineage.steps) else counted(unknown, "step")
        yield f"No run time, commit or tool version was recorded for {which}"


def _period(receipts: list[Receipt]) -> str:
    times = [receipt.time for receipt in receipts]
    first, last = wording.moment(min(times))[:10], wording.moment(max(times))[:10]
    return f"on {first}" if first == last else f"between {first} and {last}"


def _code(receipts: list[Receipt]) -> str:
    newest_first = sorted(receipts, key=lambda receipt: receipt.time, reverse=True)
    commits = list(dict.fromkeys(each.commit[:12] for each in newest_first if each.commit))
    if not commits:
        return "with no commit recorded"
    text = f"on {'commit' if len(commits) == 1 else 'commits'} {listed(commits, 3)}"
    if dirty := sum(bool(each.commit and each.uncommitted) for each in receipts):
        text += f", {dirty:,} with uncommitted code"
    if unknown := sum(not each.commit for each in receipts):
        text += f", {unknown:,} with no commit recorded"
    return text


def _gaps(lineage: Lineage) -> Iterator[str]:
    grave = [each for each in lineage.findings if each.is_grave]
    grave.sort(key=lambda each: each.code not in BREAKS)
    told = grave[:MOST_FINDINGS]
    for each in told:
        label = "Break in the record" if each.code in BREAKS else "Gap in the record"
        yield f"{label} ({each.code}): {shorten(each.message, 400, placeholder=' ...')}"
    rest = [*grave[MOST_FINDINGS:], *(each for each in lineage.findings if not each.is_grave)]
    for code, (sentence, noun) in _GAPS.items():
        if found := [each for each in rest if each.code == code]:
            subjects = list(dict.fromkeys(each.subject for each in found))
            further = "further " if any(each.code == code for each in told) else ""
            # Those on a step are told in full there.
            names = "" if found[0].step else f": {listed(subjects, 3)}"
            yield f"{sentence.format(counted(len(subjects), further + noun))} ({code}){names}"
    yield from map(wording.disclosure, lineage.disclosures)

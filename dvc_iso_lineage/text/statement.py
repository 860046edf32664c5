"""Write the lineage statement, one sentence to a line. Most catalogues show nothing else."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from msgspec import structs

from dvc_iso_lineage.model.finding import Code, Finding
from dvc_iso_lineage.model.layout import group_of
from dvc_iso_lineage.model.lineage import Lineage, LinkStatus, Source, Step, joined, results
from dvc_iso_lineage.model.receipt import Basis
from dvc_iso_lineage.text import facts, wording
from dvc_iso_lineage.text.language import ENGLISH, Language, Several

# Past this many results, those that share a folder are named by it.
MOST_RESULTS = 40
MOST_BREAKS = 5


def sentences(
    lineage: Lineage,
    language: Language = ENGLISH,
    title: str = "",
    has_break: bool = False,
    steady: bool = False,
) -> list[str]:
    """Give the statement's sentences.

    `title` is that of the record which holds it, if there is one. `has_break` says that the caller
    shows a break that the lineage lacks, such as one that `check` found in the data. A `steady`
    statement leaves to the steps all that an ordinary rerun changes, so that Git can merge it.
    """
    making = partial(_making, title=_subject(lineage, language, title))
    links = partial(_links, has_break=has_break)
    state = (_whole_links, _by_step, _grave_gaps) if steady else (links, _runs, _observed, _gaps)
    parts: tuple[Any, ...] = (making, _upstream, *state, _details)
    lines = (line for part in parts for line in part(lineage, language))
    return [
        wording.visible(line if line.endswith((".", "!", "?")) else f"{line}.") for line in lines
    ]


def text(
    lineage: Lineage, language: Language = ENGLISH, title: str = "", steady: bool = False
) -> str:
    return "\n".join(sentences(lineage, language, title, steady=steady))


def _subject(lineage: Lineage, language: Language, title: str) -> str:
    if not (name := wording.prose(title or lineage.title or "")):
        return language.say("title.default")
    return language.say(
        "title.part" if lineage.targets and not title else "title.named", title=name
    )


def _making(lineage: Lineage, language: Language, title: str) -> Iterator[str]:
    say = language.say
    if not lineage.steps:
        yield say("statement.made.nothing", title=title)
        return
    short = _shortening(lineage)

    def name_of(step: Step) -> str:
        return short(group_of(step.id))

    steps = [step for step in lineage.steps if not step.repository]
    sources = [source for source in lineage.sources if not source.repository]
    key = "statement.made" if sources else "statement.made.unrecorded"
    yield say(key, title=title, steps=len(steps), sources=len(sources))
    if made := _results(results(lineage), language):
        yield say("statement.results", results=Several(made, len(made)))
    if sources:
        # Sources that have a title or an origin tell the reader the most.
        named_first = sorted(sources, key=lambda source: not (source.config or source.origins))
        names = list(dict.fromkeys(_source(source, language) for source in named_first))
        yield say("statement.sources", sources=Several(names, 8))
        if silent := [name_of(step) for step in lineage.steps if not (step.inputs or step.links)]:
            yield say("statement.undeclared", steps=list(dict.fromkeys(silent)))
    groups = Counter(name_of(step) for step in steps)
    purposes = {name_of(step): step.desc for step in steps} if len(groups) <= 12 else {}
    names = [_group(name, count, purposes.get(name), language) for name, count in groups.items()]
    yield say("statement.steps", count=len(steps), steps=Several(names, 12))


def _upstream(lineage: Lineage, language: Language) -> Iterator[str]:
    """Say where the trail goes on. The sentences after this one count those steps too."""
    homes = [step.repository for step in reversed(lineage.steps) if step.repository]
    if repositories := [home for home in homes if home.commit]:
        places = [
            f"{repository.label} ({repository.url}, {repository.commit[:7]})"
            for repository in dict.fromkeys(repositories)
        ]
        yield language.say("statement.upstream", count=len(repositories), places=Several(places, 8))
    if reported := len(homes) - len(repositories):
        yield language.say("statement.events", count=reported)


def _results(paths: list[str], language: Language) -> list[str]:
    """Name every result, by its folder if there are too many, or by the folder above that."""
    counts, depth = Counter(paths), max((path.count("/") for path in paths), default=0)
    while len(counts) > MOST_RESULTS and depth >= 0:
        crowded = Counter("/".join(path.split("/")[:depth]) for path in counts)
        merged = Counter[str]()
        for path, count in counts.items():
            folder = "/".join(path.split("/")[:depth])
            merged[folder if crowded[folder] > 3 else path] += count
        counts, depth = merged, depth - 1
    return [
        path
        if count == 1
        else language.say("results.in" if path else "results.rest", folder=path, count=count)
        for path, count in counts.items()
    ]


def _shortening(lineage: Lineage) -> Callable[[str], str]:
    """Give a function that names a step. Its dvc.yaml is left out if all steps share that."""
    pipelines = {step.pipeline for step in lineage.steps if not step.repository}
    prefix = f"{pipelines.pop()}:" if len(pipelines) == 1 else ""
    return lambda id: id.removeprefix(prefix)


def _source(source: Source, language: Language) -> str:
    title = facts.source_title(source)
    if title == source.path and len(source.origins) == 1:
        return language.say("source.imported", title=title, location=source.origins[0].location)
    return title


def _group(name: str, count: int, purpose: str | None, language: Language) -> str:
    if count > 1:
        return language.say("step.repeated", name=name, count=count)
    brief = wording.prose(purpose or "").rstrip(".")
    return language.say("step.purpose", name=name, purpose=brief) if 0 < len(brief) <= 80 else name


def _links(lineage: Lineage, language: Language, has_break: bool) -> Iterator[str]:
    statuses = Counter(link.status for step in joined(lineage).steps for link in step.links)
    total = statuses.total()
    has_break = has_break or any(finding.is_break for finding in lineage.findings)
    if has_break and total == statuses[LinkStatus.CONFIRMED]:
        return  # It would be true, and would read as if nothing were broken.
    if total == 1 or 0 < total == statuses[LinkStatus.CONFIRMED]:
        yield language.say(f"statement.links.{statuses.most_common()[0][0]}")
    elif total:
        counts = [language.say(f"links.{s}", count=statuses[s]) for s in LinkStatus if statuses[s]]
        yield language.say("statement.links", total=total, counts=counts)


def _whole_links(lineage: Lineage, language: Language) -> Iterator[str]:
    """A link into a directory is confirmed by a receipt, so a rerun can change what is known."""
    links = [link for step in joined(lineage).steps for link in step.links]
    if all(k.status == LinkStatus.CONFIRMED and k.input.path == k.output.path for k in links):
        yield from _links(lineage, language, has_break=False)


def _by_step(lineage: Lineage, language: Language) -> Iterator[str]:
    if lineage.steps:
        yield language.say("statement.by_step")


def _grave_gaps(lineage: Lineage, language: Language) -> Iterator[str]:
    grave = (finding for finding in lineage.findings if finding.is_grave)
    return _gaps(structs.replace(lineage, findings=(*grave,)), language)


def _runs(lineage: Lineage, language: Language) -> Iterator[str]:
    """Tell how the steps are known to have run. It is one line, as every rerun changes it."""
    times = defaultdict[str, list[datetime | None]](list)
    for step in lineage.steps:
        if step.receipt:
            times[step.receipt.basis.value].append(step.receipt.time)
        elif step.locked_in:
            times["committed"].append(step.locked_in.time)
        else:
            times["unknown"].append(None)
        if step.reproduced:
            times[Basis.REPRODUCED].append(step.reproduced.time)
    kinds = ("measured", "locked", "observed", "reported", "committed", "unknown", "reproduced")
    clauses = [
        language.say(f"runs.{kind}", count=len(times[kind]), when=_when(times[kind], language))
        for kind in kinds
        if kind in times
    ]
    if len(times) == 1 and clauses:
        [(kind, known)] = times.items()
        yield language.say(f"statement.runs.{kind}", when=_when(known, language))
    elif clauses:
        told = language.say("list.clauses").join(clauses)
        yield language.say("statement.runs", total=len(lineage.steps), clauses=told)


def _observed(lineage: Lineage, language: Language) -> Iterator[str]:
    """Say how far the list of sources can be trusted."""
    if count := sum(not step.is_fully_observed for step in lineage.steps):
        yield language.say("statement.observed.some", count=count)
    elif lineage.steps:
        yield language.say("statement.observed.all")


def _when(times: list[datetime | None], language: Language) -> str:
    if not (days := sorted(time.astimezone(UTC).date() for time in times if time)):
        return ""
    key = "when.day" if days[0] == days[-1] else "when.days"
    return language.say(key, first=days[0], last=days[-1])


def _plain(path: str, language: Language) -> str:
    return language.say("variable", name=path[2:-1]) if path.startswith("${") else path


def _gaps(lineage: Lineage, language: Language) -> Iterator[str]:
    """Tell each kind of finding once and in plain words, the breaks first, then each disclosure."""
    short = _shortening(lineage)
    groups: dict[tuple[str, str | None], list[Finding]] = defaultdict(list)
    for finding in sorted(lineage.findings, key=lambda finding: not finding.is_break):
        keys = (f"statement.of.{finding.code}.{finding.case}", f"statement.of.{finding.code}")
        if key := next(filter(language.has, keys), None):
            # The first few steps with a break get a sentence each, which says whose file is whose.
            is_alone = finding.is_break and (
                len(groups) < MOST_BREAKS or (key, finding.subject) in groups
            )
            groups[key, finding.subject if is_alone else None].append(finding)
    for (key, _), alike in groups.items():
        subjects = Several(list(dict.fromkeys(short(finding.subject) for finding in alike)), 10)
        paths = list(
            dict.fromkeys(_plain(path, language) for finding in alike for path in finding.paths)
        )
        yield language.say(key, subjects=subjects, paths=paths)
    for disclosure in lineage.disclosures:
        # A stage that was deleted made nothing of this dataset, so it is not named.
        is_named = disclosure.code != Code.STALE_LOCK_ENTRY
        yield language.say(
            "statement.disclosure" if is_named else "statement.disclosure.unnamed",
            date=disclosure.time.astimezone(UTC).date(),
            subject=short(disclosure.subject),
            reason=wording.prose(disclosure.reason),
        )


def _details(lineage: Lineage, language: Language) -> Iterator[str]:
    """ISO can mark a text's language only by repeating the text, so one sentence does it."""
    if lineage.steps and language is not ENGLISH:
        yield language.say("statement.details")

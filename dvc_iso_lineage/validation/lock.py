"""Compare the lineage in a document with the lineage from the current locks.

Generated steps and sources are recognised by their ids. Those that a publisher wrote are skipped.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.graph.selection import upstream
from dvc_iso_lineage.iso import generated
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.lineage import Lineage, Source, Step
from dvc_iso_lineage.model.problem import Problem
from dvc_iso_lineage.text import facts, identifiers, wording

# The other facts about a step come from receipts and the config.
_FROM_LOCK = ("then", "input", "software", "settings", "parameter", "output")
_REMEDY = "Write the file again."


def problems(root: etree._Element, lineage: Lineage, required: Collection[str]) -> list[Problem]:
    """List where the document differs from `lineage`, the whole project's masked lineage.

    The document must contain the steps in `required`.
    """
    written = generated.elements(root)
    top = next(root.iter("{*}LI_Lineage"), root).sourceline
    present = {step.id for step in lineage.steps if identifiers.step(step.id) in written}
    needed = upstream(lineage, {*required, *present})
    found: list[Problem] = []
    for step in lineage.steps:
        if step.id in present:
            found += _step(written.pop(identifiers.step(step.id)), step)
        elif step.id in needed:
            message = (
                f"The stage {step.id} is in {layout.IMPORTS if step.repository else 'dvc.lock'}, "
                "but not in this file. Write the file again, or name the --target that it was "
                "made for."
            )
            found.append(Problem("missing-stage", message, top))
    for id, source in identifiers.sources(_used_by(lineage, present)):
        if id in written:
            found += _source(written.pop(id), source)
        else:
            message = f"The source {source.path} is in dvc.lock, but not in this file. {_REMEDY}"
            found.append(Problem("missing-source", message, top))
    for element in filter(generated.is_ours, written.values()):
        message = f"This is no longer in dvc.lock: {_description(element)[0]}. {_REMEDY}"
        found.append(Problem("not-in-lock", message, element.sourceline))
    return found


def _used_by(lineage: Lineage, steps: set[str]) -> Lineage:
    """Keep only the sources that `steps` use, so that they get the same ids as in `emit TARGET`."""
    sources = (
        structs.replace(source, used_by=tuple(id for id in source.used_by if id in steps))
        for source in lineage.sources
    )
    return structs.replace(lineage, sources=tuple(each for each in sources if each.used_by))


def _step(element: etree._Element, step: Step) -> Iterator[Problem]:
    now = _facts(
        [wording.visible(str(each)) for each in (facts.headline(step), *facts.of_step(step))]
    )
    then = _facts(_description(element))
    changes = [f"The file has `{fact}`." for fact in then if fact not in now][:1]
    changes += [f"dvc.lock has `{fact}`." for fact in now if fact not in then][:1]
    if len(lines := _description(element)) == 1:  # A catalogue may have joined the lines.
        changes = [f"dvc.lock has `{fact}`." for fact in now if fact not in lines[0]][:1]
    known = {each.digest for each in (*step.deps, *step.outputs)}
    known |= {link.input.digest for link in step.links}
    names = ("}sourceCitation", "}softwareReference")
    # A step of another repository holds its sources, which are compared by themselves.
    nodes = generated.own_nodes(element) if step.repository else element.iter()
    citations = (each for each in nodes if str(each.tag).endswith(names))
    cited = [code for citation in citations for code in _codes(citation)]
    changes = changes or [f"It cites {code}." for code in cited if code not in known][:1]
    if changes:
        message = f"The stage {step.id} is out of date. {' '.join(changes)} {_REMEDY}"
        yield Problem("outdated-stage", message, element.sourceline)


def _source(element: etree._Element, source: Source) -> Iterator[Problem]:
    cited = [
        code for citation in element.iterfind("{*}sourceCitation") for code in _codes(citation)
    ]
    entry = wording.prose(wording.visible(facts.entry(source.entry)))
    digest = source.entry.digest
    if not _description(element)[0].startswith(entry) or (digest and cited[:1] != [digest]):
        message = f"This source is out of date: dvc.lock has {entry}. {_REMEDY}"
        yield Problem("outdated-source", message, element.sourceline)


def _description(element: etree._Element) -> list[str]:
    text = element.findtext("{*}description/{*}CharacterString") or ""
    return [wording.prose(line) for line in text.strip().split("\n")]


def _facts(lines: list[str]) -> dict[str, None]:
    """Return the lines of a step's description that come from the lock, as an ordered set."""
    headline, *rest = map(wording.prose, lines)
    locked = (line for line in rest if generated.is_fact(line, *_FROM_LOCK))
    return dict.fromkeys([generated.without_level(headline), *locked])


def _codes(citation: etree._Element) -> list[str]:
    codes = citation.iterfind("*/{*}identifier/*/{*}code/*")
    return [(code.text or "").strip() for code in codes]

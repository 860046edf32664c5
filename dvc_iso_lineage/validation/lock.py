"""Compare the lineage in a document with the project's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from lxml import etree
from msgspec import structs

from dvc_iso_lineage.graph.selection import upstream
from dvc_iso_lineage.iso import dialects, encode, generated, merge
from dvc_iso_lineage.iso import lineage as mapping
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.model.lineage import Lineage, Source, Step
from dvc_iso_lineage.text import facts, identifiers, statement, wording
from dvc_iso_lineage.text.language import ENGLISH, Language
from dvc_iso_lineage.text.wording import prose

# --- Compare the generated text and times in a document with what would be written now.

_WORDING_REMEDY = "Write the file again, or name the --target that it was made for."
_METRICS = ("metric", "more_metrics")
_TOOLS = "{*}processingInformation/*/{*}softwareReference/*/{*}otherCitationDetails"


def compare_wording(root: etree._Element, lineage: Lineage) -> tuple[list[Problem], list[Problem]]:
    """Return the problems, and warnings about what was not checked. `lineage` must be masked."""
    now = encode.encode(mapping.tree(lineage), dialects.of(Dialect.GMI).lineage)
    written, expected = generated.elements(root), generated.elements(now)
    of_elements = [
        p for id in written if id in expected for p in _element(written[id], expected[id])
    ]
    holder = next(next(iter(written.values())).iterancestors("{*}LI_Lineage"), root)
    told = next(holder.iterchildren("{*}statement"), holder)
    texts = {
        string: prose("".join(string.xpath("text()"))) for string in merge.localised_strings(told)
    }
    faults = [
        _statement(
            text,
            merge.as_told(root, locale, lineage),
            language,
            merge.title_of(root, locale),
            told.sourceline,
        )
        for locale, text in texts.items()
        if (language := generated.language_of(text) or (generated.BLOCK.search(text) and ENGLISH))
    ]
    if not faults:
        message = "The statement was not checked, as no generated text was found in it."
        return of_elements, [Problem("unchecked-statement", message, told.sourceline)]
    outdated = [fault for fault in faults if fault and fault.rule == "outdated-statement"]
    return of_elements + outdated[:1], [] if outdated else [*filter(None, faults)][:1]


def _statement(
    text: str, lineage: Lineage, language: Language, title: str, line: int | None
) -> Problem | None:
    # A statement that was pasted from `emit` has the config's title, and not the record's.
    title = title if prose(title) in text else ""
    steady = ENGLISH.say("statement.by_step") in text
    sentences = [*map(prose, statement.sentences(lineage, language, title, steady=steady))]
    marked = generated.BLOCK.search(text)
    # If the statement has no marks, allow the publisher's own text around the generated text.
    text, holds = (marked[1].strip(), re.fullmatch) if marked else (text, re.search)
    if holds(re.escape(" ".join(sentences)), text):
        return None
    if holds(generated.for_any_target(sentences, language), text):
        message = (
            "The results that the statement names were not checked. "
            "Name the --target that the file was made for."
        )
        return Problem("unchecked-statement", message, line)
    lacking = next(
        (f" It lacks `{sentence}`" for sentence in sentences if sentence not in text), ""
    )
    message = f"The statement is not what would be written now.{lacking} {_WORDING_REMEDY}"
    return Problem("outdated-statement", message, line)


def _element(written: etree._Element, now: etree._Element) -> Iterator[Problem]:
    paths = [("{*}description",), ("{*}rationale",), ("{*}dateTime", "{*}stepDateTime")]
    if written.find("{*}processingInformation") is not None:  # ISO 19139 has no place for it.
        paths.append((_TOOLS,))
    for path in paths:
        has, wanted = _lines(written, *path), _lines(now, *path)
        if not str(written.getroottree().getroot().tag).endswith("LI_Lineage"):
            # A record quotes the metrics of its own files only, and need not say which those are.
            lacking = {line for line in wanted if line not in " ".join(has)}
            wanted = [w for w in wanted if not (w in lacking and generated.is_fact(w, *_METRICS))]
        if " ".join(has) != " ".join(wanted):
            changes = [f"The file has `{line}`." for line in has if line not in wanted][:1]
            changes += [f"It would have `{line}`." for line in wanted if line not in has][:1]
            kind = "stage" if str(now.tag).endswith("Step") else "source"
            head = f"This {kind} is not what would be written now."
            yield Problem(
                f"outdated-{kind}", " ".join([head, *changes, _WORDING_REMEDY]), written.sourceline
            )
            return


def _lines(element: etree._Element, *paths: str) -> list[str]:
    # The first child has the text in the record's own language.
    strings = (holder.find("*") for path in paths for holder in element.iterfind(path))
    text = "".join(str(string.xpath("string()")) for string in strings if string is not None)
    return [prose(line) for line in text.split("\n") if line.strip()]


# --- Compare the lineage in a document with the lineage from the current locks. Generated steps and
# sources are recognised by their ids. Those that a publisher wrote are skipped.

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
    faults: list[Problem] = []
    for step in lineage.steps:
        if step.id in present:
            faults += _step(written.pop(identifiers.step(step.id)), step)
        elif step.id in needed:
            message = (
                f"The stage {step.id} is in {layout.IMPORTS if step.repository else 'dvc.lock'}, "
                "but not in this file. Write the file again, or name the --target that it was "
                "made for."
            )
            faults.append(Problem("missing-stage", message, top))
    for id, source in identifiers.sources(_used_by(lineage, present)):
        if id in written:
            faults += _source(written.pop(id), source)
        else:
            message = f"The source {source.path} is in dvc.lock, but not in this file. {_REMEDY}"
            faults.append(Problem("missing-source", message, top))
    for element in filter(generated.is_ours, written.values()):
        message = f"This is no longer in dvc.lock: {_description(element)[0]}. {_REMEDY}"
        faults.append(Problem("not-in-lock", message, element.sourceline))
    return faults


def _used_by(lineage: Lineage, steps: set[str]) -> Lineage:
    """Keep only the sources that `steps` use, so that they get the same ids as in `emit TARGET`."""
    sources = (
        structs.replace(source, used_by=tuple(id for id in source.used_by if id in steps))
        for source in lineage.sources
    )
    return structs.replace(lineage, sources=tuple(source for source in sources if source.used_by))


def _step(element: etree._Element, step: Step) -> Iterator[Problem]:
    now = _facts(
        [wording.visible(str(line)) for line in (facts.headline(step), *facts.of_step(step))]
    )
    then = _facts(_description(element))
    changes = [f"The file has `{fact}`." for fact in then if fact not in now][:1]
    changes += [f"dvc.lock has `{fact}`." for fact in now if fact not in then][:1]
    if len(lines := _description(element)) == 1:  # A catalogue may have joined the lines.
        changes = [f"dvc.lock has `{fact}`." for fact in now if fact not in lines[0]][:1]
    known = {entry.digest for entry in (*step.deps, *step.outputs, *step.written)}
    known |= {link.input.digest for link in step.links}
    names = ("}sourceCitation", "}softwareReference")
    # A step of another repository holds its sources, which are compared by themselves.
    nodes = generated.own_nodes(element) if step.repository else element.iter()
    citations = (node for node in nodes if str(node.tag).endswith(names))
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

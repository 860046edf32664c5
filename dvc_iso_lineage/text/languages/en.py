"""English, the original of the other languages. `text/language.py` explains the templates.

Merged records are recognised by the `statement.` lines. When you reword one, keep the old template
in english/former.py, under the same prefix.
"""

from dvc_iso_lineage.text.english import (
    changes,
    descriptions,
    findings,
    former,
    page,
    releases,
    verdicts,
)

_BY_DVC = "as recorded by its Data Version Control (DVC) pipeline"
_BREAK = "There is a break in the trail: "
_THE_STEPS = "the {subjects:step|steps} {subjects}"

_STATEMENT = {
    "statement.made": (
        "{title} was made in {steps:# step|# steps} from at least {sources:# source|# sources}, "
        + _BY_DVC
    ),
    "statement.made.unrecorded": (
        "{title} was made in {steps:# step|# steps}, " + _BY_DVC + ", with no recorded source"
    ),
    "statement.made.nothing": "{title} has no step that has run yet, " + _BY_DVC,
    "statement.results": "The {results:result is|results are} {results}",
    "statement.sources": "The {sources:source is|sources are} {sources}",
    "statement.observed.all": (
        "Every file that the steps opened in the project was observed, but data from elsewhere may "
        "be missing from the sources"
    ),
    "statement.observed.some": (
        "Sources may be missing, as {count:# step was|# steps were} not fully observed"
    ),
    "statement.steps": "The {count:step is|steps, in order, are} {steps}",
    "statement.upstream": (
        "The trail goes on through {count:# earlier step|# earlier steps} in the "
        "{places:repository|repositories} {places}"
    ),
    "statement.events": (
        "The trail goes on through {count:# earlier step|# earlier steps} that other systems "
        "reported in OpenLineage events, where a link is only declared unless hashes match"
    ),
    "statement.links.confirmed": "Every link between steps is confirmed by matching hashes",
    "statement.links.broken": "The one link between steps is broken",
    "statement.links.not comparable": "The one link between steps is not comparable",
    "statement.links.declared": "The one link between steps is only declared",
    "statement.links": "Of {total:# link|# links} between steps, {counts}",
    "statement.undeclared": (
        "The {steps:step|steps} {steps} {steps:declares|declare} no input, so where any data that "
        "{steps:it|they} fetched came from is not recorded"
    ),
    "statement.runs.measured": "Every step was measured while running, {when}",
    "statement.runs.locked": "Every step was entered in the lock without being run, {when}",
    "statement.runs.observed": (
        "No step was seen running, and the results were first noticed {when}"
    ),
    "statement.runs.committed": (
        "No step has a recorded run time, and the results were committed to Git {when}"
    ),
    "statement.runs.unknown": "No step has a recorded time",
    "statement.runs": "Of the {total:# recorded step|# recorded steps}, {clauses}",
    # A finding is told by statement.of.CODE.CASE, or else by statement.of.CODE, or not at all.
    "statement.of.stale-input": (
        _BREAK + _THE_STEPS + " used another version of {paths} than the one that is recorded now"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + _THE_STEPS + " did not run again after {paths} changed"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "the present version of {paths} was not made by a run of " + _THE_STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK + "{paths} changed while " + _THE_STEPS + " ran, so what was read is not known"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:was|were} changed between runs of " + _THE_STEPS
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "no recorded run of " + _THE_STEPS + " explains the present version of {paths}"
    ),
    "statement.of.orphan-output": _BREAK + "no step made {subjects}",
    "statement.of.import-mismatch": (
        _BREAK + "what was imported of {subjects} is not what the repository of origin recorded"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "The code or file names of " + _THE_STEPS + " were changed after the last run"
    ),
    "statement.of.unrecorded-change.during_code": (
        "The code of " + _THE_STEPS + " was changed during the run"
    ),
    "statement.of.unwitnessed": "No run of "
    + _THE_STEPS
    + " was witnessed for the present results",
    "statement.of.undeclared-input": (
        "The pipeline does not declare {paths}, which " + _THE_STEPS + " read"
    ),
    "statement.of.undeclared-input.inferred": (
        "The pipeline does not declare {paths}, which " + _THE_STEPS + " probably read"
    ),
    "statement.of.definition-changed": (
        "The instructions for " + _THE_STEPS + " have changed since the results were made"
    ),
    "statement.of.never-run": "The pipeline also defines " + _THE_STEPS + ", with no recorded run",
    "statement.of.path-collision": "The steps used more than one version of {subjects}",
    "statement.of.unpinned": "Not every input, value or tool of "
    + _THE_STEPS
    + " has a fixed version",
    "statement.of.unsure-origin": (
        "The trail in the OpenLineage events may be incomplete at {subjects}"
    ),
    "statement.disclosure": "The makers disclosed on {date}, about {subject}: {reason}",
    "statement.disclosure.unnamed": "The makers disclosed on {date}, about a former step: {reason}",
    # Parts of those sentences.
    "list.more": "{count} more",
    "list.clauses": "; ",
    "title.named": "{title}",
    "title.default": "This dataset",
    "title.part": "This part of {title}",
    "source.imported": "{title} (imported from {location})",
    "step.repeated": "{name} ({count} variants)",
    "step.purpose": "{name} ({purpose})",
    "variable": "the value of {name}",
    "results.in": "{count} outputs in {folder}/",
    "results.rest": "{count} other outputs",
    "runs.measured": "{count:# was|# were} measured while running, {when}",
    "runs.locked": "{count:# was|# were} entered in the lock without being run, {when}",
    "runs.observed": "{count:# was|# were} not seen running, and first noticed {when}",
    "runs.committed": (
        "{count:# has|# have} no recorded run time, and {count:was|were} committed to Git {when}"
    ),
    "runs.reported": "{count:# was|# were} reported by other systems, {when}",
    "runs.unknown": "{count:# has|# have} no recorded time",
    "runs.reproduced": (
        "{count:# of these was|# of these were} later reproduced byte for byte, {when}"
    ),
    "links.confirmed": "{count:# is|# are} confirmed by matching hashes",
    "links.broken": "{count:# is|# are} broken",
    "links.not comparable": "{count} could not be compared",
    "links.declared": "{count:# is|# are} only declared",
    "when.day": "on {first}",
    "when.days": "between {first} and {last}",
    # Phrases that nobody writes by chance. They give away a statement that was edited.
    "telltale.sign": _BY_DVC,
    "telltale.dvc": "by its Data Version Control (DVC) pipeline",
    "telltale.made": "was made in {steps:# step|# steps} from",
    "telltale.links": "{total:link|links} between steps,",
    "telltale.confirmed": "link between steps is confirmed",
    "telltale.steps": "The steps, in order, are",
    # The record of a dataset that the config does not describe.
    "derived.title": "{names}, from the pipeline of {title}",
    "derived.abstract": (
        "This record describes {names}, as made by the data pipeline of {title}. "
        "It has no summary of its own. Its lineage gives the steps and the sources."
    ),
    # What a record says for INSPIRE's codes.
    "terms.noLimitations": "No limitations on public access",
    "terms.article_13": (
        "Public access is limited under Article 13(1)({letter}) of the INSPIRE Directive"
    ),
    "terms.noConditionsApply": "No conditions apply to access and use",
    "terms.conditionsUnknown": "The conditions of access and use are unknown",
}

_UNTRANSLATED = (former, descriptions, findings, verdicts, page, changes, releases)
SENTENCES = {key: text for module in _UNTRANSLATED for key, text in module.SENTENCES.items()}
SENTENCES |= _STATEMENT

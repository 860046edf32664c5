"""English sentences that are no longer written. Merged records still hold them."""

_STEPS, _FURTHER_STEPS = "{count:# step|# steps}", "{count:# further step|# further steps}"
_BY_DVC = "as recorded by its Data Version Control (DVC) pipeline"

SENTENCES = {
    "where.uncommitted.former": "{where} with uncommitted code",
    "label.tools.observed": "Tools present when recorded",
    "statement.former.made": (
        "{title} was made in {steps:# step|# steps} from {sources:# source|# sources}, " + _BY_DVC
    ),
    "statement.former.by_step": (
        "Each step says whether its run was witnessed, and gives what is known of its time, its "
        "tools and its links, with any warning"
    ),
    "statement.made.no_source": (
        "{title} was made in {steps:# step|# steps} with no source, " + _BY_DVC
    ),
    "statement.former.measured": (
        "{count:# step was|# steps were} measured while running, {when}, {where}"
    ),
    "statement.former.observed": (
        "{count:# step was|# steps were} recorded after running, {when}, {where}"
    ),
    "statement.former.reproduced": (
        "{count:# step was|# steps were} later reproduced byte for byte, {when}, {where}"
    ),
    "statement.former.tools.measured": "The measured tools were {tools}",
    "statement.former.tools.observed": "The environment then held {tools}",
    "statement.former.tools.reproduced": "The reproduction used {tools}",
    "statement.former.no_run": "No run time, commit or tool version was recorded for " + _STEPS,
    "statement.former.no_run.any": "No run time, commit or tool version was recorded for any step",
    "statement.former.break": "Break in the record ({code}): {message}",
    "statement.former.gap": "Gap in the record ({code}): {message}",
    "statement.former.count.stale-input": "A link is broken at " + _STEPS + " ({code})",
    "statement.former.further.stale-input": "A link is broken at " + _FURTHER_STEPS + " ({code})",
    "statement.former.count.unrecorded-change": "An output is unexplained at "
    + _STEPS
    + " ({code})",
    "statement.former.further.unrecorded-change": (
        "An output is unexplained at " + _FURTHER_STEPS + " ({code})"
    ),
    "statement.former.count.orphan-output": (
        "No stage produced {count:# deliverable|# deliverables} ({code}): {subjects}"
    ),
    "statement.former.further.orphan-output": (
        "No stage produced {count:# further deliverable|# further deliverables} ({code}): "
        "{subjects}"
    ),
    "statement.former.count.definition-changed": (
        "The definition has changed since the run of " + _STEPS + " ({code})"
    ),
    "statement.former.further.definition-changed": (
        "The definition has changed since the run of " + _FURTHER_STEPS + " ({code})"
    ),
    "statement.former.count.never-run": (
        "There is no run of {count:# defined stage|# defined stages} ({code}): {subjects}"
    ),
    "statement.former.further.never-run": (
        "There is no run of {count:# further defined stage|# further defined stages} ({code}): "
        "{subjects}"
    ),
    "statement.former.count.path-collision": (
        "Several versions were used of {count:# source|# sources} ({code}): {subjects}"
    ),
    "statement.former.further.path-collision": (
        "Several versions were used of {count:# further source|# further sources} ({code}): "
        "{subjects}"
    ),
    "statement.former.count.unpinned": (
        "An input, value, code version or tool is not pinned in " + _STEPS + " ({code})"
    ),
    "statement.former.further.unpinned": (
        "An input, value, code version or tool is not pinned in " + _FURTHER_STEPS + " ({code})"
    ),
    "statement.former.count.stale-lock-entry": (
        "The lock also holds {count:# stage|# stages} no longer defined, left out here ({code}): "
        "{subjects}"
    ),
    "statement.former.further.stale-lock-entry": (
        "The lock also holds {count:# further stage|# further stages} no longer defined, "
        "left out here ({code}): {subjects}"
    ),
    # Phrases of those sentences that give away a statement that was edited.
    "telltale.no_run": "No run time, commit",
    "telltale.measured": "{count:step was|steps were} measured while",
    "telltale.observed": "{count:step was|steps were} recorded after",
    "telltale.tools.measured": "The measured tools were",
    "telltale.tools.observed": "The environment then held",
}

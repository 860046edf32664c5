"""What `check` and `trace` conclude."""

_STEPS = "{count:# step|# steps}"

SENTENCES = {
    "disclosed": "disclosed",
    "verdict": "{outcome}: {counts}",
    "verdict.passed": "Passed",
    "verdict.passed_in_part": "Passed what could be checked",
    "verdict.failed": "Failed",
    "verdict.failed.xml": "Failed, as the XML is out of date",
    "verdict.failed.git": "Failed, as some files were not added to Git",
    "verdict.failed.checkout": "Failed, as the data needs `dvc checkout`",
    "verdict.failed.no_stage": "Failed, as the project has no lineage stage to watch its runs",
    "verdict.failed.broken": "Failed, as the trail is broken",
    "verdict.failed.outdated": "Failed, as the pipeline needs `dvc repro`",
    "verdict.failed.broken.outdated": (
        "Failed, as the trail is broken and the pipeline needs `dvc repro`"
    ),
    "verdict.more": "{line} (and {count} more like it)",
    "verdict.more.named": "{line} (and {count} more like it, for {names})",
    "verdict.unchecked.all": "not checked: {checks}",
    "verdict.unchecked.one": "{subject} for {code} ({reason})",
    "verdict.unchecked.stage": "{count} stages for {code} ({reason})",
    "verdict.unchecked.file": "{count} files for {code} ({reason})",
    "verdict.unchecked.hashes": "the hashes of {count} files ({reason})",
    "verdict.more.remedies": "--verbose has the remedy for each.",
    "verdict.reasons": "such as: {reason}",
    "verdict.repro_all": "Run {command}. --verbose has the remedy for each stage.",
    "verdict.with_break": "{outcome}, with a break in the trail",
    "verdict.with_break_upstream": "{outcome}, with a break in a repository that it imports from",
    "verdict.counts": (
        "{errors:# error|# errors}, {warnings:# warning|# warnings}, {unchecked} not checked "
        "({steps:# step|# steps}, {files:# file|# files} verified)."
    ),
    "verdict.counts.disclosed": (
        "{errors:# error|# errors}, {warnings:# warning|# warnings}, {disclosed} disclosed, "
        "{unchecked} not checked ({steps:# step|# steps}, {files:# file|# files} verified)."
    ),
    "verdict.unchecked": "not checked: {subjects} for {code}: {reason}",
    "follow.done": (
        "{path}: {steps:# step|# steps} in {repositories:# repository|# repositories}, {status}"
    ),
    "follow.events": "{path}: {steps:# run|# runs} in OpenLineage events, {status}",
    "follow.unclaimed": "no run in the events has {dataset} as an output.",
    "follow.unmade": "no run that wrote {dataset} had completed when it was read.",
    "follow.undated": "it is not known when {dataset} was read, so its latest run was taken.",
    "follow.differs": "run {run} of {job} gives {dataset} another hash, {version}.",
    "follow.later": "run {run} of {job} wrote {dataset} at {time}, after it was read at {read}.",
    "follow.source": "{path}: no step made it upstream, {status}",
    "follow.breaks": "; {count:# break|# breaks} upstream, which `trace` shows.",
    "follow.nothing": "Nothing here came from `dvc import`.",
    "trace.step": "step {step}: {commands}",
    "trace.step.repeated": "step {step} (see above)",
    "trace.source": "source {entry}",
    "trace.has_code": "Commit {commit} has all of this software, with the same hashes.",
    "trace.stops": "The trail stops here.",
    "trace.run": "Run {id} of {stage}",
    "trace.run.failed": "Run {id} of {stage}, which failed,",
    "trace.run.superseded": "Run {id} of {stage}, since superseded,",
    # The conclusion is one of the next five clauses, and then those of the rest that apply.
    "trace.broken": "{subject} is traceable to {steps}; upstream unverified ({causes})",
    "trace.untraceable": "{subject} is not traceable; upstream unverified ({causes})",
    "trace.is_source": "{subject} is a source: no stage made it, so the trail begins with it",
    "trace.whole": (
        "{subject} is traceable through {steps:# step|# steps} to {sources:# source|# sources}"
    ),
    "trace.whole.no_source": (
        "{subject} is traceable through {steps:# step|# steps}, with no recorded source"
    ),
    "trace.hashed": "{clause}, identified by hash",
    "trace.unversioned": "{paths} {paths:is|are} not versioned",
    "trace.no_input": "{steps} recorded no input",
    "trace.no_run": "no run was recorded for " + _STEPS,
    "trace.partly_observed": _STEPS + " may have read more than was observed",
    "trace.varies": "{steps} gave another result before, from the same recorded inputs",
    "trace.beyond": "further upstream, nobody has disclosed {causes}",
    "trace.border": "{paths} could not be compared with what was recorded upstream",
    "trace.declared": "the {paths:link|links} upstream from {paths} {paths:is|are} only declared",
    "trace.unsure": "the trail there may be incomplete ({causes})",
    "trace.unchecked": "{count:# check|# checks} could not be made here",
    "trace.cause": "{code} at {place}",
    "trace.cause.disclosed": "{code} at {place}, disclosed as: {reason}",
}

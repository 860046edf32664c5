"""English. `text/language.py` explains the templates.

Merged records hold the `statement.`, `label.` and `remark.` lines, and are recognised by them.
When you reword one, keep the old template in former_en.py, under the same prefix.
"""

from dvc_iso_lineage.text.languages import former_en, page_en

_STEPS = "{count:# step|# steps}"
_BY_DVC = "as recorded by its Data Version Control (DVC) pipeline"
_BREAK = "There is a break in the record: "
_THE_STEPS = "the {subjects:step|steps} {subjects}"

_STATEMENT = {
    "statement.made": (
        "{title} was made in {steps:# step|# steps} from {sources:# source|# sources}, " + _BY_DVC
    ),
    "statement.made.unrecorded": (
        "{title} was made in {steps:# step|# steps}, " + _BY_DVC + ", with no recorded source"
    ),
    "statement.made.nothing": "{title} has no step that has run yet, " + _BY_DVC,
    "statement.results": "The {results:result is|results are} {results}",
    "statement.sources": "The {sources:source is|sources are} {sources}",
    "statement.steps": "The {count:step is|steps, in order, are} {steps}",
    "statement.upstream": (
        "The trail goes on through {count:# earlier step|# earlier steps} in the "
        "{places:repository|repositories} {places}"
    ),
    "statement.links.confirmed": "Every link between steps is confirmed by matching hashes",
    "statement.links.broken": "The one link between steps is broken",
    "statement.links.not comparable": "The one link between steps is not comparable",
    "statement.links": "Of {total:# link|# links} between steps, {counts}",
    "statement.undeclared": (
        "The {steps:step|steps} {steps} {steps:declares|declare} no input, so where any data that "
        "{steps:it|they} fetched came from is not recorded"
    ),
    "statement.runs": "Of its {total:# recorded step|# recorded steps}, {clauses}",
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
    "statement.of.definition-changed": (
        "The instructions for " + _THE_STEPS + " have changed since the results were made"
    ),
    "statement.of.never-run": "The pipeline also defines " + _THE_STEPS + ", with no recorded run",
    "statement.of.path-collision": "The steps used more than one version of {subjects}",
    "statement.of.unpinned": "Not every input, value or tool of "
    + _THE_STEPS
    + " has a fixed version",
    "statement.disclosure": "The makers disclosed on {date}, about {subject}: {reason}",
    "statement.disclosure.unnamed": "The makers disclosed on {date}, about a former step: {reason}",
    # Parts of those sentences.
    "list.more": "{count} more",
    "title.default": "This dataset",
    "title.part": "This part of {title}",
    "source.imported": "{title} (imported from {location})",
    "step.repeated": "{name} ({count} times)",
    "step.purpose": "{name} ({purpose})",
    "variable": "the value of {name}",
    "results.in": "{count} outputs in {folder}/",
    "results.rest": "{count} other outputs",
    "runs.measured": "{count:# was|# were} measured while running, {when}",
    "runs.locked": "{count:# was|# were} entered in the record without being run, {when}",
    "runs.observed": "{count:# was|# were} not seen running, and first noticed {when}",
    "runs.committed": (
        "{count:# has|# have} no recorded run time, and {count:was|were} locked in {when}"
    ),
    "runs.unknown": "{count:# has|# have} no recorded time",
    "runs.reproduced": "{count:# was|# were} later reproduced byte for byte, {when}",
    "links.confirmed": "{count:# is|# are} confirmed by matching hashes",
    "links.broken": "{count:# is|# are} broken",
    "links.not comparable": "{count} could not be compared",
    "when.day": "on {first}",
    "when.days": "between {first} and {last}",
    "where.unknown": "with no commit recorded",
    "where.commits": "on {commits:commit|commits} {commits}",
    "where.uncommitted": "{where} with uncommitted code",
    # Phrases that nobody writes by chance. They give away a statement that was edited.
    "telltale.sign": _BY_DVC,
    "telltale.dvc": "by its Data Version Control (DVC) pipeline",
    "telltale.made": "was made in {steps:# step|# steps} from",
    "telltale.links": "{total:link|links} between steps,",
    "telltale.confirmed": "link between steps is confirmed",
    "telltale.steps": "The steps, in order, are",
    "telltale.no_run": "No run time, commit",
    "telltale.measured": "{count:step was|steps were} measured while",
    "telltale.observed": "{count:step was|steps were} recorded after",
    "telltale.tools.measured": "The measured tools were",
    "telltale.tools.observed": "The environment then held",
}

# The description of a step or a source: a headline, then facts, then remarks.
_DESCRIPTION = {
    "headline": "[{level}] {step}: {command}",
    "entry": "{path} ({kind} {digest})",
    "entry.no_hash": "{path} (no hash recorded)",
    "fact": "{label}: {value}",
    "label.then": "Then",
    "label.purpose": "Purpose",
    "label.wdir": "Working directory",
    "label.frozen": "Frozen",
    "label.input": "Input",
    "label.params_file": "Params file",
    "label.software": "Software",
    "label.settings": "Settings",
    "label.parameter": "Parameter",
    "label.output": "Output",
    "label.run": "Run",
    "label.locked_in": "Locked in",
    "label.reproduced": "Reproduced",
    "label.tools.measured": "Tools used",
    "label.tools.observed": "Tools present when recorded",
    "label.tools.reproduced": "Tools that reproduced it",
    "label.container": "Container, as declared",
    "label.recorded_by": "Recorded by",
    "label.metric": "Metric",
    "label.description": "Description",
    "label.title": "Title",
    "label.licence": "Licence",
    "label.doi": "DOI",
    "label.uuid": "Catalogue record",
    "label.url": "Obtained from",
    "label.origin": "Imported from",
    "label.tracked_by": "Versioned by",
    "label.meta": "Meta",
    "label.same_as": "Same content as",
    "label.repository": "Repository",
    "label.upstream": "Upstream",
    "label.upstream_fact": "Stated upstream",
    "upstream.made": "{entry} from {step}, {status}",
    "upstream.source": "{entry}, which no step there made, {status}",
    "upstream.confirmed": "link confirmed",
    "upstream.broken": "link broken",
    "upstream.not comparable": "hashes not comparable",
    "upstream.stop.cycle": "not followed, as the imports form a cycle",
    "upstream.stop.limit": "not followed, as the chain of imports is too long",
    "upstream.stop.unread": "not followed, as its repository could not be read",
    "remark.finding": "Finding {code} ({severity}): {message}",
    "remark.disclosure": "Disclosed on {date}, for {code} of {subject}: {reason}",
    "frozen": "DVC does not rerun it when its inputs change",
    "input.confirmed": "{input} from {producers}",
    "input.broken": "{input} from {producers}, link broken",
    "input.not comparable": "{input} from {producers}, hashes not comparable",
    "run.unknown": "time, commit and tools not recorded",
    "locked_in": "commit {commit} of {date}",
    "run.measured": "{id}, measured from {started} to {time}, exit status {status}, {where}",
    "run.measured.no_start": "{id}, measured ending {time}, exit status {status}, {where}",
    "run.observed": "not measured; its result was first recorded at {time}, {where}",
    "run.locked": "none; DVC locked this entry without running it at {time}, {where}",
    "run.reproduced": "a rerun gave identical bytes at {time}, {where}",
    "run.failed": "The command ended with status {status}.",
    "tools.unknown": "not recorded",
    "tools.title": "Toolchain",
    "recorded_by": "{user} on {host}",
    "origin.path": "{path} in {origin}",
    "origin.revision": "{origin} at revision {revision}",
    "origin.query": "{origin} by the query {query}",
    "parameter.file": "From {file}",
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

_REPRO = "Run {repro}."
_UNVERSIONED = "that no stage produces, and neither DVC nor Git versions"
_LOCKED = "{subject} was locked without being run{frozen}, although {changes}"
_DIFFERS = "{subject} has {now} on disk, but the lock records {locked}"
_OR_DISCLOSE = (
    ", or say what happened with "
    "`dvc-iso-lineage disclose unrecorded-change {quoted} --reason TEXT`."
)

# A finding has the keys CODE.CASE and CODE.CASE.remedy. If the second is absent, CODE.remedy
# is used. The reason why it could not be checked is under CODE.unchecked.CASE.
_FINDINGS = {
    "remedy.deleted": "{commands}, once you have deleted {files}",
    "remedy.then": " and then ",
    "remedy.frozen": "{commands}, once you have deleted `frozen` from {stages}",
    "never-run.found": "{subject} is defined but is not in {lock}",
    "never-run.remedy": _REPRO,
    "stale-lock-entry.found": "{subject} is in {lock} but is no longer defined, so it is left out",
    "stale-lock-entry.remedy": "Delete its entry in {lock}.",
    "hash-mismatch.input": _DIFFERS,
    "hash-mismatch.input.remedy": _REPRO,
    "hash-mismatch.import": _DIFFERS,
    "hash-mismatch.import.remedy": "Discard the change with `dvc checkout --force {quoted}`.",
    "hash-mismatch.output": _DIFFERS,
    "hash-mismatch.output.remedy": (
        "Discard the change with `dvc checkout --force {quoted}`, or make it again with {repro}."
    ),
    "hash-mismatch.in_git": _DIFFERS,
    "hash-mismatch.in_git.remedy": "Restore it from Git, or make it again with {repro}.",
    "hash-mismatch.unchecked.remote": "it is remote",
    "hash-mismatch.unchecked.no_hash": "no hash of its content was recorded",
    "hash-mismatch.unchecked.absent": "its data is not here",
    "hash-mismatch.unchecked.bytecode": (
        "DVC hashes __pycache__ with it, which no clone has; add that name to .dvcignore"
    ),
    "missing-file.found": "{subject} is missing",
    "missing-file.remedy": "Put it back. Neither DVC nor Git has it.",
    "missing-file.data": "{subject} is missing",
    "missing-file.data.remedy": "Fetch it with `dvc pull {quoted}`.",
    "missing-file.in_git": "{subject} is missing",
    "missing-file.in_git.remedy": "Restore it with `git checkout -- {quoted}`.",
    "stale-input.recorded": "{subject} used {path} with {used}, but {holder} now records {now}",
    "stale-input.in_directory": (
        "{subject} used {path} with {used}, but {holder} now records another version"
    ),
    "stale-input.on_disk": "{subject} used {path} with {used}, but it is now {now}",
    "stale-input.remedy": _REPRO,
    "stale-input.no_writer": "no receipt shows which run wrote {path} with {used}",
    "stale-input.no_writer.remedy": (
        "Look for that hash in the lock's history with `dvc-iso-lineage log`."
    ),
    "stale-input.unchecked.absent": "only the data can show that it used the current {path}",
    "undeclared-source.source": "{subject} is an input " + _UNVERSIONED,
    "undeclared-source.source.remedy": (
        "Run `dvc add {quoted}`, or add it to Git, or list it under `sources` in {config}."
    ),
    "undeclared-source.software": "{subject} is code " + _UNVERSIONED,
    "undeclared-source.software.remedy": "Run `git add {quoted}`.",
    "undeclared-source.settings": "{subject} holds settings " + _UNVERSIONED,
    "undeclared-source.settings.remedy": (
        "Add it to Git if it holds no secret. Otherwise, list it under `sources` in {config} "
        "with `role: settings`."
    ),
    "undeclared-source.absent": "{subject} is not here, and is a dependency " + _UNVERSIONED,
    "undeclared-source.absent.remedy": (
        "Add it to DVC or Git in a clone that has it, or list it under `sources` in {config}."
    ),
    "undeclared-source.unchecked.no_git": "there is no Git repository",
    "unrecorded-change.output": (
        "{changes}, although {subject} has the same command, inputs and parameters"
    ),
    "unrecorded-change.output.remedy": "With a DVC that has the plugin, run {repro}" + _OR_DISCLOSE,
    "unrecorded-change.locked": _LOCKED,
    "unrecorded-change.locked_output": _LOCKED,
    "frozen.locked": ", as it is frozen",
    "unrecorded-change.locked_code": "{subject} has not run as it now stands: {changes}",
    "unrecorded-change.during": "while {subject} ran, {changes}",
    "unrecorded-change.during_code": "the code of {subject} changed while it ran: {changes}",
    "unrecorded-change.remedy": "Run {repro}" + _OR_DISCLOSE,
    "unrecorded-change.persist": "between two runs of {subject}, {changes}",
    "unrecorded-change.variable": "{path} has another value in the command",
    "unrecorded-change.command": "the command changed",
    "unrecorded-change.params": "a parameter changed in {path}",
    "unrecorded-change.new": "{path} is new",
    "unrecorded-change.dropped": "{path} is no longer declared",
    "unrecorded-change.went": "{path} went from {old} to {new}",
    "unrecorded-change.wrapped": (
        "{subject} is wrapped, but no measured run wrote the outputs that its lock entry has"
    ),
    "unrecorded-change.wrapped.remedy": (
        "Commit {receipts}/ where it ran, or run {repro}. "
        "The wrapper must be around the last command that writes an output."
    ),
    "unrecorded-change.unchecked.history": (
        "it has no receipt, and Git's history of the lock is absent, partial or too long"
    ),
    "definition-changed.found": "{subject} has changed since it ran: {changes}",
    "definition-changed.remedy": _REPRO,
    "definition-changed.command": "dvc.yaml gives another command",
    "definition-changed.added.deps": "the dependency {path} was added",
    "definition-changed.removed.deps": "the dependency {path} was removed",
    "definition-changed.added.outs": "the output {path} was added",
    "definition-changed.removed.outs": "the output {path} was removed",
    "definition-changed.added.params": "the params file {path} was added",
    "definition-changed.removed.params": "the params file {path} was removed",
    "definition-changed.added.key": "{key} is now read from {file}",
    "definition-changed.removed.key": "{key} is no longer read from {file}",
    "definition-changed.value": "it ran with {key} = {old} and {file} now gives {key} = {new}",
    "definition-changed.long_value": "{file} now gives another {key}",
    "unpinned.found": "{subject} {gaps}",
    "unpinned.remedy": "Give it fixed values and versioned inputs, and keep its code in Git.",
    "unpinned.no_hash": "has no hash for {path}",
    "unpinned.weak": "has only a weak ETag for {path}, which does not identify its bytes",
    "unpinned.script": "runs a script that is neither a dependency nor at a commit",
    "unpinned.value": "has {key} = {value}",
    "unpinned.latest": "has `latest` in its command",
    "unpinned.container": "ran in a container that is named without a digest",
    "unpinned.required": "{subject} lacks what the config requires: {pins}",
    "unpinned.required.remedy": "Supply it and rerun the stage, or narrow `require.stages`.",
    "unpinned.pin.container": "a container digest",
    "unpinned.pin.commit": "committed code",
    "unpinned.pin.parameter": "a fixed value for the parameter {name}",
    "path-collision.found": "{subject} was used with {count:# content|# contents}: {uses}",
    "path-collision.use": "{hash} by {step}",
    "path-collision.remedy": _REPRO,
    "orphan-output.found": "no stage produced {subject}",
    "orphan-output.remedy": (
        "Define the stage that makes it, then run `dvc-iso-lineage backfill STAGE`."
    ),
    "orphan-output.unchecked.absent": "the file that was disclosed is not here",
    "import-mismatch.found": (
        "{file} records {here}, but the repository has {there} at the locked revision"
    ),
    "import-mismatch.remedy": (
        "Import it again with `{update}`, or say what happened with "
        "`dvc-iso-lineage disclose import-mismatch {quoted} --reason TEXT`."
    ),
    "import-mismatch.committed": "{subject} was committed with {now}, but {locked} was recorded",
    "import-mismatch.committed.remedy": "Make it again, and commit it with its lock.",
    "lapsed-import.found": (
        "{subject} has been updated since it was followed, so the trail now ends at it"
    ),
    "lapsed-import.found.remedy": "Run `dvc-iso-lineage follow {quoted}`.",
    "lapsed-import.unneeded": "{subject} describes a version that is no longer imported",
    "lapsed-import.remedy": "Run `dvc-iso-lineage follow`.",
    "upstream.finding": "in {label}, {message}",
    "upstream.remedy": "Only {label} can mend it. Then update the import, and follow it again.",
    "outdated-xml.differs": "{subject} differs from what would be written now",
    "outdated-xml.missing": "{subject} is missing",
    "outdated-xml.remedy": "Run `{command}`, and commit the result.",
    "outdated-xml.fails": "{subject} cannot be written now",
    "outdated-xml.fails.remedy": "{error}",
    "outdated-xml.missing_and_fails": "{subject} is missing",
    "outdated-xml.missing_and_fails.remedy": "{error}",
    "outdated-xml.unchecked.none": "no lineage has been written",
    "uncommitted-receipt.found": (
        "Git lacks {count:# file|# files} in {subject} that the committed lock or XML needs, "
        "so other clones will fail"
    ),
    "uncommitted-receipt.remedy": "Run `git add --force {quoted}`, and commit.",
    "unwitnessed.found": "nothing saw {subject} run, so its result is only what the lock claims",
    "unwitnessed.remedy": "With a DVC that has the plugin, run {repro}.",
    "before-adoption.found": (
        "{count:# step|# steps} ran before adoption, with no recorded time or tools"
    ),
    "before-adoption.remedy": "Nothing is needed. Each is measured when it next runs.",
    "before-adoption.unwired": (
        "{count:# step|# steps} ran before adoption; `dvc-iso-lineage init` records later runs"
    ),
    "before-adoption.unwired.remedy": "Run `dvc-iso-lineage init`.",
}

_VERDICT_AND_TRACE = {
    "disclosed": "disclosed",
    "verdict": "{outcome}: {counts}",
    "verdict.passed": "Passed",
    "verdict.passed_in_part": "Passed what could be checked",
    "verdict.failed": "Failed",
    "verdict.failed.broken": "Failed, as the record is broken",
    "verdict.failed.outdated": "Failed, as the pipeline needs `dvc repro`",
    "verdict.failed.broken.outdated": (
        "Failed, as the record is broken and the pipeline needs `dvc repro`"
    ),
    "verdict.more": "{line} (and {count} more like it)",
    "verdict.more.named": "{line} (and {count} more like it, for {names})",
    "verdict.unchecked.all": "not checked: {checks}",
    "verdict.unchecked.one": "{code} for {subject} ({reason})",
    "verdict.unchecked.stage": "{code} for {count} stages ({reason})",
    "verdict.unchecked.file": "{code} for {count} files ({reason})",
    "verdict.reasons": "such as: {reason}",
    "verdict.repro_all": (
        "Run `{program}repro --all-pipelines`. --verbose has the remedy for each stage."
    ),
    "verdict.with_break": "{outcome}, with a break in the record",
    "verdict.with_break_upstream": "{outcome}, with a break in a repository that it imports from",
    "verdict.counts": (
        "{errors:# error|# errors}, {warnings:# warning|# warnings}, {unchecked} not checked "
        "({steps:# step|# steps}, {files:# file|# files} verified)."
    ),
    "verdict.counts.disclosed": (
        "{errors:# error|# errors}, {warnings:# warning|# warnings}, {disclosed} disclosed, "
        "{unchecked} not checked ({steps:# step|# steps}, {files:# file|# files} verified)."
    ),
    "verdict.unchecked": "not checked: {code} for {subjects}: {reason}",
    "follow.done": (
        "{path}: {steps:# step|# steps} in {repositories:# repository|# repositories}, {status}"
    ),
    "follow.source": "{path}: no step made it upstream, {status}",
    "follow.breaks": "; {count:# break|# breaks} upstream, which `trace` shows.",
    "follow.nothing": "Nothing here came from `dvc import`.",
    "trace.step": "step {step}: {commands}",
    "trace.step.repeated": "step {step} (see above)",
    "trace.source": "source {entry}",
    "trace.stops": "The trail stops here.",
    "trace.run": "Run {id} of {stage}",
    "trace.run.failed": "Run {id} of {stage}, which failed,",
    "trace.run.superseded": "Run {id} of {stage}, since superseded,",
    # The conclusion is one of the next five clauses, and then those of the rest that apply.
    "trace.broken": "{subject} is traceable to {steps}; upstream unverified ({causes})",
    "trace.untraceable": "{subject} is not traceable; upstream unverified ({causes})",
    "trace.is_source": "{subject} is a source: no stage made it, so the record begins with it",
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
    "trace.border": "{paths} could not be compared with what was recorded upstream",
    "trace.unchecked": "{count:# check|# checks} could not be made here",
    "trace.cause": "{code} at {place}",
    "trace.cause.disclosed": "{code} at {place}, disclosed as: {reason}",
}

_DIAGRAMS_AND_PAGE = page_en.SENTENCES | {
    "count.source": "{count:# source|# sources}",
    "count.step": _STEPS,
    "count.result": "{count:# result|# results}",
    "count.event": "{count:# event|# events}",
    "count.file": "{count:# file|# files}",
    "diagram.disclosed": "{code} (disclosed)",
    "diagram.findings": "Finding {code} ({severity}) for {subjects}",
}

_CHANGES = {
    "diff.nothing": "Nothing that the locks record has changed.",
    "diff.nothing.else": "Nothing that was compared has changed.",
    "diff.submodules": "{count:# submodule was|# submodules were} not compared.",
    "diff.submodule": (
        "Any stages in the submodule {path} were not compared, because this clone lacks it at one "
        "of the revisions. Run `git submodule update --init --recursive`, and fetch its history."
    ),
    "diff.list.added": "added {items}",
    "diff.list.removed": "removed {items}",
    "diff.list.reordered": "the order changed",
    "diff.list.masked": "a masked item changed",
    "diff.files": "{files:# file|# files} changed.",
    "diff.files.causes": "{files:# file|# files} changed, from {causes:# cause|# causes}.",
    "diff.idle": "{count:# change|# changes} reached no file.",
    "diff.unexplained": "{count} changed with no recorded cause.",
    "diff.none": "(none)",
    "diff.fetched": "has no dependencies or always runs, so it may have fetched",
    "diff.added": "added",
    "diff.removed": "removed",
    "diff.other_outputs": "declares other outputs",
    "diff.reach": "{count:# file|# files} downstream",
    "diff.reach.none": "no file changed",
    "diff.more": "... and {count} more",
    "diff.more.narrow": "{more}; --for PATH narrows it down",
    "diff.no_cause": "NO RECORDED CAUSE: no command, input, parameter or code accounts for it",
    "diff.follows": "follows {paths}, which changed with no recorded cause",
    "diff.also": "Also changed:",
    "log.commit": "commit {commit}  {date}  {subject}",
    "log.uncommitted": "not committed",
    "log.gone": "(gone)",
    "log.first": "first recorded",
    "comment.title": "Lineage: {old} to {new}",
    "comment.unexplained": "Changed with no recorded cause",
    "comment.heads.unexplained": "File | Change | Stage",
    "comment.heads.metrics": "Metric | Change | Because of",
    "comment.heads.causes": "Cause | Name | Change | Reaches",
    "comment.heads.files": "File | Change | Because of",
    "comment.files": "{count:# changed file|# changed files}",
    "comment.more": "{more}; `dvc-iso-lineage diff --format json` has them all.",
    "comment.metric": "{metric} in {file}",
    "comment.follows": "the unexplained {path}",
    "comment.no_cause": "no recorded cause",
    "comment.disclosure": "Disclosed, {code} of {subject}: {reason}",
    "comment.group": "{group} ({count:# stage|# stages})",
    "comment.partial": "(the graph shows only part of the change)",
}

SENTENCES = former_en.SENTENCES | (
    _STATEMENT | _DESCRIPTION | _FINDINGS | _VERDICT_AND_TRACE | _DIAGRAMS_AND_PAGE | _CHANGES
)

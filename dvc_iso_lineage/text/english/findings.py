"""The message and the remedy of each finding."""

_REPRO = "Run {repro}."
_UNVERSIONED = "that no stage produces, and neither DVC nor Git versions"
_LOCKED = "{subject} was locked without being run{frozen}, although {changes}"
_DIFFERS = "{subject} has {now} on disk, but the lock records {locked}"
_UNKNOWN_TO_DVC = "{subject} read {path} with {used}, which it does not declare, and "
_DECLARE = "Add {lines} to its `deps` in {pipeline}, and run {command}{unless}."
_OR_DISCLOSE = (
    ", or say what happened with "
    "`dvc-iso-lineage disclose unrecorded-change {subject} --reason TEXT`."
)

# A finding has the keys CODE.CASE and CODE.CASE.remedy. If the second is absent, CODE.remedy
# is used. The reason why it could not be checked is under CODE.unchecked.CASE.
SENTENCES = {
    "remedy.deleted": "{commands}, but first move {files} away, as a run builds on what is there",
    "remedy.then": " and then ",
    "remedy.frozen": "{commands}, once you have deleted `frozen` from {stages}",
    "never-run.found": "{subject} is defined but is not in {lock}",
    "never-run.remedy": _REPRO,
    "stale-lock-entry.found": "{subject} is in {lock} but is no longer defined, so it is left out",
    "stale-lock-entry.remedy": "Delete its entry in {lock}.",
    "hash-mismatch.input": _DIFFERS,
    "hash-mismatch.input.remedy": _REPRO,
    "hash-mismatch.import": _DIFFERS,
    "hash-mismatch.import.remedy": "Discard the change with `dvc checkout --force {subject}`.",
    "hash-mismatch.output": _DIFFERS,
    "hash-mismatch.output.remedy": (
        "Get the locked version with `dvc checkout --force {subject}`, or make it again with "
        "{repro}."
    ),
    "hash-mismatch.other_version": _DIFFERS,
    "hash-mismatch.other_version.remedy": (
        "DVC's cache has these bytes too, as it does after a change of branch. Run `dvc checkout`."
    ),
    "hash-mismatch.numbers": "{subject} holds other values than those that the lock records",
    "hash-mismatch.numbers.remedy": "Run `dvc-iso-lineage check` there to see what to do.",
    "hash-mismatch.failed": "{subject} differs from the lock, and the last run of {maker} failed",
    "hash-mismatch.failed.remedy": _REPRO,
    "hash-mismatch.in_git": _DIFFERS,
    "hash-mismatch.in_git.remedy": "Restore it from Git, or make it again with {repro}.",
    "hash-mismatch.unchecked.remote": "it is remote",
    "hash-mismatch.unchecked.no_hash": "no hash of its content was recorded",
    "hash-mismatch.unchecked.absent": "its data is not here",
    "hash-mismatch.unchecked.bytecode": (
        "DVC hashes __pycache__ with it, which no clone has; add that name to .dvcignore"
    ),
    "hash-mismatch.unchecked.ignored": "it was hashed with files that Git lacks, and may ignore",
    "missing-file.found": "{subject} is missing",
    "missing-file.remedy": "Put it back. Neither DVC nor Git has it.",
    "missing-file.data": "{subject} is missing",
    "missing-file.data.remedy": "Fetch it with `dvc pull {subject}`.",
    "missing-file.undeclared": "{subject} is missing, which {user} read without declaring it",
    "missing-file.undeclared.remedy": "Put it back, or if it is no longer needed, run {repro}.",
    "missing-file.in_git": "{subject} is missing",
    "missing-file.in_git.remedy": "Restore it with `git checkout -- {subject}`.",
    "stale-input.recorded": "{subject} used {path} with {used}, but {holder} now records {now}",
    "stale-input.in_directory": (
        "{subject} used {path} with {used}, but {holder} now records another version"
    ),
    "stale-input.on_disk": "{subject} used {path} with {used}, but it is now {now}",
    "stale-input.remedy": _REPRO,
    "stale-input.recorded.undeclared": _UNKNOWN_TO_DVC + "{holder} now records {now}",
    "stale-input.in_directory.undeclared": _UNKNOWN_TO_DVC + "{holder} now records another version",
    "stale-input.on_disk.undeclared": _UNKNOWN_TO_DVC + "it is now {now}",
    "stale-input.probably.undeclared": (
        "{subject} probably read {path} with {used}, which it does not declare, and it is now {now}"
    ),
    **{
        f"stale-input.{case}.undeclared.remedy": "DVC sees nothing to do, so run {repro}."
        for case in ("recorded", "in_directory", "on_disk", "probably")
    },
    "stale-input.unchecked.no_hash": "no hash can show that the undeclared {path} is unchanged",
    "undeclared-input.seen": "{subject} read {files}, which it does not declare",
    "undeclared-input.inferred": "{subject} probably read {files}, which it does not declare",
    "undeclared-input.remedy": _DECLARE,
    "undeclared-input.params": "{subject} read {files}, which it does not declare",
    "undeclared-input.params.remedy": (
        "List the keys that it needs under its `params` in {pipeline}, and run {repro}."
    ),
    "undeclared-input.unless": ". If one of them has changed since, leave out the commit",
    "undeclared-input.rewritten": "{subject} read and changed {files}, which it does not declare",
    "undeclared-input.rewritten.remedy": (
        "Add {lines} to its `outs` in {pipeline}, with `persist: true`, and with `cache: false` if "
        "Git has it. Then run {command}."
    ),
    "undeclared-input.loop": "{subject} read {files}, which it or a later stage writes",
    "undeclared-input.loop.remedy": (
        "DVC cannot declare such a loop. Have it read a copy that no stage writes, or say why with "
        "`dvc-iso-lineage disclose undeclared-input {subject} --reason TEXT`."
    ),
    "undeclared-input.fetched": "{subject} fetched {files}, which it does not declare",
    "undeclared-input.fetched.remedy": (
        "Add the address to its `deps` in {pipeline}, or describe it under `sources` in {config}."
    ),
    "undeclared-code.found": "{subject} used the code in {files}, which it does not declare",
    "undeclared-code.remedy": _DECLARE + " DVC then reruns it when that code changes.",
    "stale-input.no_writer": "no receipt shows which run wrote {path} with {used}",
    "stale-input.no_writer.remedy": (
        "Look for that hash in the lock's history with `dvc-iso-lineage log`."
    ),
    "stale-input.unchecked.absent": "only the data can show that it used the current {path}",
    "undeclared-source.source": "{subject} is an input " + _UNVERSIONED,
    "undeclared-source.source.remedy": (
        "Run `dvc add {subject}`, or add it to Git, or list it under `sources` in {config}."
    ),
    "undeclared-source.software": "{subject} is code " + _UNVERSIONED,
    "undeclared-source.software.remedy": "Run `git add {subject}`.",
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
    "unrecorded-change.output.remedy": (
        "A run that no receipt shows cannot be told from an edit, even if DVC's run cache had it. "
        "With a DVC that has the plugin, run {repro}" + _OR_DISCLOSE
    ),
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
    "definition-changed.command.template": "dvc.yaml or a variable in it gives another command",
    "definition-changed.added.deps": "the dependency {path} was added",
    "definition-changed.removed.deps": "the dependency {path} was removed",
    "definition-changed.added.outs": "the output {path} was added",
    "definition-changed.removed.outs": "the output {path} was removed",
    "definition-changed.added.params": "the params file {path} was added",
    "definition-changed.removed.params": "the params file {path} was removed",
    "definition-changed.added.key": "{key} is now read from {file}",
    "definition-changed.removed.key": "{key} is no longer read from {file}",
    "definition-changed.value": "it ran with {key} = {old} and {file} now gives {key} = {new}",
    "definition-changed.more": "and {count:# more change|# more changes}",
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
        "Import it again with {update}, or say what happened with "
        "`dvc-iso-lineage disclose import-mismatch {subject} --reason TEXT`."
    ),
    "import-mismatch.committed": "{subject} was committed with {now}, but {locked} was recorded",
    "import-mismatch.committed.remedy": "Make it again, and commit it with its lock.",
    "lapsed-import.found": (
        "{subject} has been updated since it was followed, so the trail now ends at it"
    ),
    "lapsed-import.found.remedy": "Run `dvc-iso-lineage follow {subject}`.",
    "lapsed-import.events": (
        "{subject} or its dataset has changed since it was followed, so the trail now ends at it"
    ),
    "lapsed-import.events.remedy": "Run `dvc-iso-lineage follow --events FILE_OR_URL {subject}`.",
    "lapsed-import.unneeded": "{subject} describes a version that is no longer imported",
    "lapsed-import.remedy": "Run `dvc-iso-lineage follow`.",
    "unsure-origin.failed": (
        "run {run} of {job} was to write {dataset} before it was read, and failed at {time}"
    ),
    "unsure-origin.unended": (
        "run {run} of {job} was to write {dataset} before it was read, and has reported no end "
        "since {time}"
    ),
    "unsure-origin.limit": "{dataset} was not followed, as the trail has reached {most} runs",
    "unsure-origin.remedy": "Look the dataset up in the system that sent the events.",
    "upstream.finding": "in {label}, {message}",
    "upstream.remedy": "Only {label} can mend it. Then update the import, and follow it again.",
    "outdated-xml.differs": "{subject} differs from what would be written now",
    "outdated-xml.unwitnessed": "{subject} differs from what would be written now",
    "outdated-xml.unwitnessed.remedy": (
        "Run {command}, and commit the result. But if {steps} ran with the plugin, commit "
        "metadata/receipts in that clone instead. Git's `commit -a` leaves it out."
    ),
    "outdated-xml.missing": "{subject} is missing",
    "outdated-xml.remedy": "Run {command}, and commit the result.",
    "outdated-xml.fails": "{subject} cannot be written now",
    "outdated-xml.fails.remedy": "{error}",
    "outdated-xml.missing_and_fails": "{subject} is missing",
    "outdated-xml.missing_and_fails.remedy": "{error}",
    "outdated-xml.unchecked.none": "no lineage has been written",
    "uncommitted-receipt.found": (
        "Git lacks {count:# file|# files} in {subject} that the committed lock or XML needs, "
        "so other clones will fail"
    ),
    "uncommitted-receipt.remedy": "Run `git add --force {subject}`, and commit.",
    "uncommitted-receipt.kept": (
        "the plugin saw {steps} run, but {subject} no longer has the receipt, as after `git stash`"
    ),
    "uncommitted-receipt.kept.remedy": "Run {command}, which puts it back, and commit.",
    "unwitnessed.found": "nothing saw {subject} run, so its result is only what the lock claims",
    "unwitnessed.remedy": (
        "If it ran in another clone, commit metadata/receipts there. Otherwise, with a DVC that "
        "has the plugin, run {repro}."
    ),
    "deleted-evidence.found": (
        "{count:# committed file|# committed files} in {subject} {count:was|were} deleted, "
        "without which newer results would pass as from before adoption"
    ),
    "deleted-evidence.remedy": "Bring the evidence back with {restore}, and commit.",
    "before-adoption.found": (
        "{count:# step|# steps} ran before adoption, so {count:its|their} times, tools and "
        "undeclared inputs are unknown"
    ),
    "before-adoption.remedy": "Each is observed when it next runs, as it does in `dvc repro -f`.",
    "before-adoption.unwired": (
        "{count:# step|# steps} ran before adoption; `dvc-iso-lineage init` records later runs"
    ),
    "before-adoption.unwired.remedy": "Run `dvc-iso-lineage init`.",
    "unkept-source.found": "no DVC remote has all of the source {subject}",
    "unkept-source.remedy": (
        "Run `dvc push {file}` in a clone that has it, once the project has a remote."
    ),
    "unkept-source.unversioned": "neither Git nor DVC keeps the source {subject}",
    "unkept-source.unversioned.remedy": "Run `dvc add {subject}` and push it, or add it to Git.",
    "unkept-source.uncommitted": "Git has no commit with the source {subject} as it is now",
    "unkept-source.uncommitted.remedy": "Commit it.",
    "unkept-source.unchecked.remote": "it is read from its own address",
    "unkept-source.unchecked.import": "it is kept by the repository that it was imported from",
    "unkept-source.unchecked.unanswered": "the remote could not be asked: {reason}",
}

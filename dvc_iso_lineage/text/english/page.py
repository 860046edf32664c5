"""The words of the HTML page, which is read by people who have never seen our terms."""

# For each finding: its title, what it means, and what stays unknown if it could not be checked.
_FINDINGS = {
    "hash-mismatch": (
        "File was changed",
        "The file is not the one that the pipeline recorded.",
        "whether files still match their recorded hash",
    ),
    "stale-input": (
        "Input has changed since",
        "The step read another version of an input than the one that is recorded now.",
        "whether steps read the current version of their inputs",
    ),
    "unrecorded-change": (
        "Changed without a run",
        "The record of the step was changed, and no run accounts for that.",
        "whether a run accounts for each change",
    ),
    "orphan-output": (
        "Made by no step",
        "The file is meant to be a result, but no step made it.",
        "whether a file that no step made is still the same",
    ),
    "import-mismatch": (
        "Import differs from its origin",
        "What was imported is not what the repository that it came from recorded.",
        "whether imports are what their repositories recorded",
    ),
    "lapsed-import": (
        "Import not followed since it changed",
        "What was stored about an import's repository is for another version, so it is not shown.",
        "whether imports were followed since they changed",
    ),
    "definition-changed": (
        "Step edited since it ran",
        "Its command, files or parameters were edited, and it has not run since.",
        "whether steps were edited since they ran",
    ),
    "never-run": (
        "Step never ran",
        "The pipeline defines the step, but no run of it is recorded.",
        "whether every step has run",
    ),
    "outdated-xml": (
        "Metadata is out of date",
        "The XML file does not say what the project's files say now.",
        "whether the XML metadata is up to date",
    ),
    "uncommitted-receipt": (
        "Run records not in Git",
        "Other copies of the project will lack the records of some runs.",
        "whether the records of runs are in Git",
    ),
    "unwitnessed": (
        "Run was not seen",
        "The step has a new result, and nothing saw it being made.",
        "whether each run was seen",
    ),
    "undeclared-input": (
        "Input is not declared",
        "The step read data that its instructions do not list, so it is not run again by itself "
        "when that data changes.",
        "whether steps read only what they declare",
    ),
    "undeclared-code": (
        "Code is not declared",
        "The step used code that its instructions do not list. That is common, and no fault.",
        "whether steps used only the code that they declare",
    ),
    "undeclared-source": (
        "File is not versioned",
        "A step uses a file that neither DVC nor Git keeps, so it may be hard to get again.",
        "whether every input is kept in DVC or Git",
    ),
    "path-collision": (
        "Used in several versions",
        "Steps read different contents under the same file name.",
        "whether all steps read the same version of a file",
    ),
    "unpinned": (
        "Version is not fixed",
        "An input, value or tool has no fixed version, so a new run may use another one.",
        "whether inputs and tools have fixed versions",
    ),
    "stale-lock-entry": (
        "Step was removed",
        "A run is recorded for a step that the pipeline no longer has. It is left out here.",
        "whether runs of removed steps are still recorded",
    ),
    "missing-file": (
        "File is missing",
        "The file was not in the copy of the project in which this page was made.",
        "whether any file is missing",
    ),
    "deleted-evidence": (
        "Run records were deleted",
        "Git's history has records of the present results, and the project no longer does.",
        "whether records of runs were deleted",
    ),
    "before-adoption": (
        "Ran before runs were recorded",
        "The files of these steps are recorded, but not when they ran or with which tools.",
        "which steps ran before runs were recorded",
    ),
}

# The key has a section for each prefix. A term is under its name, and its meaning under NAME.means.
_TERMS = {
    "kind.source": ("source", "A file that the pipeline starts from."),
    "kind.step": ("step", "A command that read some files and wrote others."),
    "kind.file": ("intermediate file", "A file that one step wrote and another read."),
    "kind.result": ("result", "A file that the pipeline ends with."),
    "kind.group": ("group", "Steps that repeat one command, or files that share their steps."),
    "arrow.plain": ("used by", "The lower box used what the upper box holds or made."),
    "arrow.unsure": (
        "version not confirmed",
        "The recorded hashes cannot be compared, so they do not show that the version is the same.",
    ),
    "arrow.broken": ("broken link", "What was read is not what is recorded, or is there, now."),
    "state.whole": ("traceable", "The trail leads back to its start with no break."),
    "state.unchecked": (
        "traceable, partly unchecked",
        "No break was found, but some checks could not be made. That is not a pass.",
    ),
    "state.disclosed": ("break, disclosed", "The trail has a break, and its makers have said why."),
    "state.broken": ("trail is broken", "What lies behind the break cannot be vouched for."),
    "rank.broken": ("break", "A finding that cuts the trail from a result back to its sources."),
    "rank.error": ("error", "It fails the project's check, but cuts no trail."),
    "rank.disclosed": ("disclosed", "The makers have accepted the finding, and given a reason."),
    "rank.warning": ("warning", "It is worth knowing, and does not fail the check."),
    "rank.note": ("note", "It is only for information."),
    "rank.unchecked": ("not checked", "The check could not be made, so it has no outcome."),
    "run.measured": ("seen running", "The run's time, tools and code were recorded as it ran."),
    "run.observed": ("not seen running", "Its result was noticed later. The run was not watched."),
    "run.locked": ("saved without a run", "Its files were recorded without running the command."),
    "run.reproduced": ("confirmed by a rerun", "A later run gave exactly the same files."),
    "run.unknown": ("no run recorded", "Its files are recorded, but not its time or its tools."),
    "word.trail": ("trail", "All the steps and sources that something was made from."),
    "word.hash": ("hash, md5", "A fingerprint of a file. It changes when the content does."),
    "word.lock": ("the lock", "The file dvc.lock, in which DVC records what each step used."),
    "word.repro": ("dvc repro", "The command that runs again every step that is out of date."),
    "word.stage": ("stage", "DVC's word for a step."),
}

SENTENCES = {
    "page.title": "Lineage of {name}",
    "page.scope.default": "Data lineage",
    "page.verdict": "Overall:",
    "page.footer": (
        "Written by dvc-iso-lineage from the project's DVC files and its records of runs. The "
        "verdicts hold for the copy of the project in which this page was made."
    ),
    "page.no_script": "The graph and the search need JavaScript. All the facts are below.",
    "page.overview": "Overview",
    "page.graph": "The pipeline, from its sources down to its results",
    "page.panel": "Details",
    "page.search": "Search for anything",
    "page.only": "Only this trail",
    "page.smaller": "Zoom out",
    "page.larger": "Zoom in",
    "page.fit": "Fit",
    "page.expand": "Enlarge",
    "page.statement": "Summary from the committed files",
    "page.disclosures": "Other disclosures",
    "page.unchecked": "Not checked: {whether}",
    "page.unchecked.why": "{subject}, because {reason}",
    "page.unchecked.one": "{subject}: {whether}, because {reason}",
    "page.count.finding": "{count:# finding|# findings}",
    "page.count.check": "{count:# check|# checks}",
    "page.label.command": "Command",
    "page.label.file": "File",
    "page.label.size": "Size",
    "page.label.unchecked": "Not checked",
    "page.label.where": "Where, and why",
    "page.label.found": "What was found",
    "page.label.meaning": "What it means",
    "page.label.remedy": "What to do",
    "page.label.disclosure": "The makers' reason",
    "page.label.code": "Code",
    "page.label.subject": "About",
    "page.bytes": "{bytes:# byte|# bytes}",
    "page.bytes_in_files": "{bytes:# byte|# bytes} in {files:# file|# files}",
    "page.key": "Key",
    "page.key.kind": "Boxes",
    "page.key.arrow": "Arrows",
    "page.key.state": "Verdicts on a trail",
    "page.key.rank": "Kinds of finding",
    "page.key.run": "What is known of a step's run",
    "page.key.word": "Other words",
    "page.key.findings": "Findings",
    "page.key.controls": "Mouse and keyboard",
    "page.key.controls.text": (
        "Drag or scroll to move the graph, and hold Ctrl while you scroll to zoom. Tab reaches "
        "the graph, the arrow keys move between boxes, and Enter selects one. Press / to search, "
        "and Escape for the overview."
    ),
    **{
        f"page.finding.{code}{part}": text
        for code, texts in _FINDINGS.items()
        for part, text in zip(("", ".means", ".whether"), texts, strict=True)
    },
    **{
        f"page.{name}{part}": text
        for name, texts in _TERMS.items()
        for part, text in zip(("", ".means"), texts, strict=True)
    },
}

# The page's script fills these in. They take counts and text, but no lists.
SCRIPT = {
    **{name: term for name, (term, _) in _TERMS.items() if name.startswith("state.")},
    "verdict.whole": "Traceable",
    "verdict.unchecked": "Traceable, as far as could be checked",
    "verdict.disclosed": "The trail has a break, which is disclosed",
    "verdict.broken": "The trail is broken",
    "extent": "It leads through {steps:# step|# steps} to {sources:# source|# sources}.",
    "extent.no_source": "It leads through {steps:# step|# steps}, with no recorded source.",
    "extent.source": "No step made this, so the record begins here.",
    "extent.broken": "What lies behind a break cannot be vouched for.",
    "gap.unversioned": "{count:# file is|# files are} not versioned.",
    "gap.no_input": "{count:# step|# steps} recorded no input.",
    "gap.no_run": "No run was recorded for {count:# step|# steps}.",
    "gap.unchecked": "{count:# check|# checks} could not be made.",
    "breaks": "Breaks on this trail",
    "other_findings": "Its other findings",
    "before": "Comes from",
    "after": "Leads to",
    "sources": "Sources further back",
    "members": "Members",
    "group": "Part of the group",
    "results": "Results",
    "last_steps": "Last steps",
    "findings": "Findings",
    "unchecked": "Checks that could not be made",
    "affected.results": "Results that it affects",
    "affected.steps": "Steps that it affects",
    "affected": "It affects {count:# result|# results}.",
    "affected.no_break": "It is no break, so it cuts no trail.",
    "affected.none": "It lies on the trail of no result.",
    "box.affected": "affected",
    "box.source": "{count:# source|# sources}",
    "box.step": "{count:# step|# steps}",
    "box.result": "{count:# result|# results}",
    "box.some": "{count} of {all}",
    "box.findings": "{count:# finding|# findings}",
    "search": "Search",
    "search.found": "{count:# match|# matches}",
    "search.matches": "Matches",
    "search.name": "Found in its name",
    "search.kind": "Kind: ",
    "filter": "Filter",
    "filter.label": "Filter: {title}",
    "filter.none": "Nothing matches.",
    "more": "Show more ({count} left)",
    "all_text": "Show all {count} characters",
    "unknown": "Not on this page",
    "unknown.why": (
        "Nothing here has the address {address}. It may have been renamed or removed, or the "
        "link may be for another version of this page."
    ),
}

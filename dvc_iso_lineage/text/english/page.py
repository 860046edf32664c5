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
    "unsure-origin": (
        "Origin in another system not certain",
        "A run that did not complete may have changed the data, or the trail is cut short.",
        "whether runs of other systems completed",
    ),
    "unkept-source": (
        "Source not kept",
        "Neither Git nor DVC's remote holds a source, so the result may not be made again.",
        "whether the sources are still kept",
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
        "Description is out of date",
        "The description that is kept for catalogues does not say what the project says now.",
        "whether the description for catalogues is up to date",
    ),
    "uncommitted-receipt": (
        "Run records not shared",
        "Other copies of the project will lack the records of some runs.",
        "whether the records of runs are shared",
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
        "A step uses a file of which the project keeps no copy, so it may be hard to get again.",
        "whether the project keeps a copy of every input",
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
        "Records of the runs that made the present results were once saved, and are now gone. "
        "Without them, those results would seem to be older than any record.",
        "whether records of runs were deleted",
    ),
    "before-adoption": (
        "Ran before runs were recorded",
        "These steps ran before the makers began to record runs. Their files are recorded, but "
        "not when they ran or with which tools.",
        "which steps ran before runs were recorded",
    ),
}

# The words that recorded facts and messages cannot do without, each with its other forms. A panel
# explains those that it uses.
WORDS = {
    "hash, md5, ETag": "A fingerprint of a file. It changes when the content does.",
    "commit, revision": "One saved version of the project's code and records.",
    "lock, locked": "The record of the files that each step read and wrote. It is in dvc.lock.",
    "dvc.yaml": "The file that defines the steps.",
    "stage": "Another word for a step.",
    "dependency": "A file that a step reads.",
    "receipt": "The record of one run of a step.",
    "plugin, wrapped": "The two ways in which a run is watched and recorded.",
    "exit status": "How a command ended. 0 means that it reported no failure.",
    "frozen": "The step is not run again, even if its inputs change.",
    "clone": "A copy of the project.",
    "DVC": "Data Version Control, the program that runs the steps and keeps versions of the data.",
    "Git": "The program that keeps versions of the project's code and records.",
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
    "state.whole": (
        "traceable",
        "Its trail, which is all the steps and sources that it was made from, has no break.",
    ),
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
    "run.reported": ("reported by another system", "Its OpenLineage events say that it completed."),
    "run.unknown": ("no run recorded", "Its files are recorded, but not its time or its tools."),
    **{f"word.{word}": (word, meaning) for word, meaning in WORDS.items()},
}

SENTENCES = {
    "page.title": "Lineage of {name}",
    "page.scope.default": "Data lineage",
    "page.verdict": "Overall:",
    # These stand in for the outcomes of `check` that name a tool or a format.
    "page.verdict.failed.xml": "Failed, as the description for catalogues is out of date",
    "page.verdict.failed.git": "Failed, as some records of runs were not shared",
    "page.verdict.failed.checkout": "Failed, as the data here is of another version",
    "page.verdict.failed.outdated": "Failed, as some steps are out of date",
    "page.verdict.failed.broken.outdated": (
        "Failed, as the trail is broken and some steps are out of date"
    ),
    "page.commit.same": "Made from commit {short} of {date}",
    "page.commit.same.means": (
        "This page was made from commit {commit}, which is one saved version of the project."
    ),
    "page.commit.differs": "Made from files with changes that are in no commit",
    "page.commit.differs.means": (
        "This page was made from files that differ from the last commit, or saved version, of "
        "the project. So it names no commit, and another copy may give other verdicts."
    ),
    "page.commit.unknown": "Made from no known commit",
    "page.commit.unknown.means": (
        "It is not known from which commit, or saved version, of the project this page was made."
    ),
    "page.footer": (
        "The program dvc-iso-lineage wrote it from the project's own records. The verdicts hold "
        "for the copy of the project in which it was made."
    ),
    "page.no_script": "The graph and the search need JavaScript. All the facts are below.",
    "page.overview": "Overview",
    "page.graph": "The pipeline, from its sources down to its results",
    "page.panel": "Details",
    "page.search": "Search",
    "page.search.label": "Search for anything",
    "page.only": "Only this trail",
    "page.smaller": "Zoom out",
    "page.larger": "Zoom in",
    "page.fit": "Fit",
    "page.expand": "Enlarge",
    "page.undeclared": "read without being declared",
    "page.editions": "Released editions",
    "page.editions.shown": "This page describes the results of {names:edition|editions} {names}.",
    "page.editions.none": "This page describes other results than those of any released edition.",
    "page.statement": "What the records say",
    "page.statement.limit": "This leaves out what was found by checking the files themselves.",
    "page.reason": "Given on {date}: {reason}",
    "page.unmade": "planned result · no run recorded",
    "page.unmade.means": "The step {step} is meant to make this, but no run of it is recorded.",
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
    "page.label.remedy": "What the makers can do",
    "page.label.disclosure": "The makers' reason",
    "page.label.code": "The finding's code",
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
    "gap.partly_observed": "{count:# step|# steps} may have read more than was observed.",
    "gap.unchecked": "{count:# check|# checks} could not be made.",
    "breaks": "Breaks on this trail",
    "other_findings": "Its other findings",
    "mark": "Why its box is marked",
    "mark.one": "{finding}: {name}",
    "mark.output": "It made that file. The trail of whatever was made from the file breaks there.",
    "trail_so_far": "Up to here: {verdict}",
    "made": "Results made from it",
    "all_sources": "Sources",
    "words": "Words used here",
    "makers": "For the makers",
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
    "affected.unmade": "No recorded run has made {count} of them.",
    "affected.steps_only": "It affects {count:# step|# steps}, from which no result is made.",
    "affected.general": "It concerns the project's records as a whole.",
    "affected.none": "No result on this page depends on it.",
    "paper.results": "The results and their verdicts",
    "paper.affects": "What it affects",
    "paper.numbers": "In the list of results: {numbers}.",
    "paper.range": "{first} to {last}",
    "box.whole": "traceable",
    "box.unchecked": "partly unchecked",
    "box.disclosed": "break, disclosed",
    "box.broken": "trail is broken",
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
    "search.kind": "Kind: {kind}",
    "search.matched": "What matched",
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

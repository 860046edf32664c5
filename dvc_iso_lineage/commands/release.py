"""Freeze one dataset as an edition, in a bag that a stranger can verify."""

import copy
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import structs

from dvc_iso_lineage import git
from dvc_iso_lineage.audit.evidence import Result
from dvc_iso_lineage.commands import arguments, check, documents
from dvc_iso_lineage.commands.arguments import Names
from dvc_iso_lineage.errors import InputError, LineageError, RejectedError
from dvc_iso_lineage.exports import json_graph, ro_crate
from dvc_iso_lineage.exports.deposit import Deposit
from dvc_iso_lineage.exports.html import page
from dvc_iso_lineage.exports.subject import Subject
from dvc_iso_lineage.files import trees, xml
from dvc_iso_lineage.geodata.surveying import Surveys
from dvc_iso_lineage.iso import host
from dvc_iso_lineage.model import layout
from dvc_iso_lineage.model.content import Entry, brief, can_hash, in_project
from dvc_iso_lineage.model.edition import Edition, Release
from dvc_iso_lineage.model.finding import Code, Verdict
from dvc_iso_lineage.model.lineage import upstream_findings
from dvc_iso_lineage.model.outcomes import Released
from dvc_iso_lineage.model.paths import PathIndex
from dvc_iso_lineage.project import opening, usage
from dvc_iso_lineage.project.dvcfiles import dvc_internals, metrics
from dvc_iso_lineage.project.dvcfiles.hashing import Cache, Progress
from dvc_iso_lineage.project.opening import Folder, Project, opened
from dvc_iso_lineage.records import datasets, draft
from dvc_iso_lineage.records.datasets import Dataset
from dvc_iso_lineage.releases import bag, contents, signing
from dvc_iso_lineage.reports import as_json, releases
from dvc_iso_lineage.text import editions, wording
from dvc_iso_lineage.text.english.releases import README
from dvc_iso_lineage.text.language import listed, say


def release(
    edition: str,
    output: Folder,
    targets: Names = (),
    *,
    reason: str | None = None,
    approved_by: str | None = None,
    sign: Folder | None = None,
    with_sources: bool = False,
    folder: Folder = ".",
    progress: Progress | None = None,
) -> Released:
    """Write a dataset and its lineage as a BagIt bag, and store its edition in the project.

    Either all of that is written, or none.

    Args:
        edition: The edition's name, such as "2". It can never stand for other results.
        output: The folder to make.
        targets: The dataset, by its name under `records` or by its outputs, if there are several.
        reason: Why this edition replaces the one before it. This is published.
        approved_by: Who approved it. This is published.
        sign: The SSH key to sign with.
        with_sources: Put the sources in too.
        folder: A folder in the project, as with `-C`. Targets are relative to it.
        progress: Called while copying, with the bytes just read and the bytes to read in all.

    Returns:
        The edition, the verdict on its trail, and the files of the project that changed.

    Raises:
        RejectedError: `check` fails at the default severities, or the record fails a profile.
        LineageError: Work is uncommitted, data is absent, the edition stands for other results, a
            later edition has no reason, or the config lacks something.
    """
    with opened(folder, draft.faults) as project:
        dataset = _dataset(project.local, arguments.several(targets))
        commit = _committed(dataset)
        sources = _sources(dataset) if with_sources else []
        files = _files(dataset, sources)
        _refuse_place(project, Path(output))
        _refuse_broken(dataset, Verdict(dataset.lineage.findings, (), 0, 0))
        said = (project.mask.prose(wording.prose(text or "")) for text in (reason, approved_by))
        entry = _edition(dataset, edition.strip(), commit, *said)
        dataset = _as_of(dataset, entry)
        # A branch that began before an edition gets its entry too, as the new record cites it.
        lacking = [known for known in dataset.editions if known not in project.editions]
        with _drafted(Path(output)) as (writer, undo):
            verdict = _fill(writer, project, dataset, commit, sources, files, progress)
            if sign:
                signing.sign(writer.folder, Path(sign))
            written = opening.add_metadata(project, layout.RELEASES, lacking)
            for path in written:
                undo.callback((project.root / path).unlink)
    with opened(folder) as project:
        assert dataset.release
        changed = (*written, *documents.refresh(project))
        return Released(_title(dataset), dataset.release, verdict, changed)


# --- Decide whether there is something to release, before anything is copied.


def _dataset(project: Project, targets: list[str]) -> Dataset:
    (dataset,) = datasets.chosen(project, targets, only_one=True)
    if not (dataset.is_described and (project.config.record or project.config.records)):
        raise LineageError(
            f"Only a dataset that {layout.CONFIG} describes can be released. Give it a `record`, "
            "or an entry under `records` with its `targets`."
        )
    if not dataset.outputs:
        raise LineageError("The dataset has no outputs to release. Name some in its `targets`.")
    return dataset


def _committed(dataset: Dataset) -> str:
    """Give HEAD's commit. An untracked file matters only if the lineage rests on it."""
    project, steps = dataset.project, dataset.lineage.steps
    commit, changes = git.status(project.root, git.prefix(project.root), ".dvc/tmp")
    if not commit:
        raise LineageError("A release names its commit, and there is none. Commit the project.")
    needed = [layout.CONFIG, *(file for s in dataset.lineage.sources for file in s.tracked_by)]
    for step in steps:
        needed += [step.pipeline, layout.lock_of(step.pipeline), *step.params]
        needed += [entry.path for entry in step.software]
    # What is read from the data may have been stored by a release that then failed.
    needed += [folder for folder in layout.STORES if folder != layout.GEODATA]
    rests_on = PathIndex.of(needed)
    if uncommitted := [
        path
        for path, is_tracked in sorted(changes.items())
        if rests_on.overlapping(path) or (is_tracked and in_project(path))
        if not path.endswith("__pycache__")
    ]:
        raise LineageError(f"There is uncommitted work in {listed(uncommitted)}. Commit it first.")
    return commit


def _sources(dataset: Dataset) -> list[Entry]:
    """Choose the sources to pack. What could hold an unmasked secret is left out."""
    project, steps = dataset.project, dataset.project.whole.lineage.steps
    private = [".dvc", *(step.pipeline for step in steps)]
    private += [layout.lock_of(step.pipeline) for step in steps]
    private += [entry.path for step in steps for entry in (*step.software, *step.settings)]
    unmasked = PathIndex.of([*private, *(file for step in steps for file in step.params)])
    every = [source.entry for source in dataset.lineage.sources]
    # Nobody chose to publish what a run read undeclared, which may be a file of credentials.
    declared = (entry for entry in every if not entry.undeclared)
    fit = [e for e in declared if _can_pack(project, e) and not unmasked.overlapping(e.path)]
    if left_out := sorted({entry.path for entry in every} - {entry.path for entry in fit}):
        project.warn(
            f"These sources are left out: {listed(left_out)}. A release holds none that is "
            "undeclared or outside the project, has a masked name, or holds code or settings."
        )
    return fit


def _can_pack(project: Project, entry: Entry) -> bool:
    path = entry.path
    return can_hash(entry) and in_project(path) and project.mask.name(path) == path


def _files(dataset: Dataset, sources: list[Entry]) -> dict[str, str]:
    """Map each name in the bag to the file that is copied there."""
    project, root = dataset.project, dataset.project.root
    if unfit := [entry.path for entry in dataset.outputs if not _can_pack(project, entry)]:
        raise LineageError(
            f"{listed(unfit)} cannot be released. A result must lie in the project, and have a "
            "hash of its content and a name that is not masked. Name others in `targets`."
        )
    paths = [entry.path for entry in (*dataset.outputs, *sources)]
    if absent := [path for path in paths if not (root / path).exists()]:
        raise LineageError(f"The data of {listed(absent)} is not here. Run `dvc pull`.")
    files = {contents.place(path): str(root / path) for path in paths if (root / path).is_file()}
    if folders := [root / path for path in paths if (root / path).is_dir()]:
        find, start = dvc_internals.file_finder(root), len(os.path.join(root, ""))
        inside = (file for folder in folders for file in find(folder) if os.path.isfile(file))
        files |= {contents.place(file[start:].replace(os.sep, "/")): file for file in inside}
    bag.refuse_count("The release", len(files) + len({*map(os.path.dirname, files)}))
    for name in files:
        bag.refuse_path(name)
        bag.refuse_name(name.removeprefix(contents.place("")))
    return files


def _refuse_place(project: Project, output: Path) -> None:
    if os.path.lexists(output) and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(
            str(output), "exists, and a release replaces nothing", "Name a new folder."
        )
    usage.guard(project, output)
    used = usage.places(project.root, [*usage.data_paths(project), *usage.inputs(project)])
    if not used.isdisjoint(map(str, (output.resolve(), *output.resolve().parents))):
        raise InputError(str(output), "belongs to the pipeline", "Name another folder.")


def _refuse_broken(dataset: Dataset, verdict: Verdict) -> Verdict:
    """Judge as `verify` will: at the default severities, and with the breaks upstream."""
    upstream = (f for f in upstream_findings(dataset.published) if f.is_break)
    verdict = dataset.project.mask(verdict)
    verdict = structs.replace(verdict, findings=(*verdict.findings, *upstream)).strictly()
    if not verdict.passes():
        raise RejectedError(f"Nothing was released.\n{releases.errors(verdict)}".rstrip())
    return verdict


def _edition(dataset: Dataset, name: str, commit: str, reason: str, approved_by: str) -> Edition:
    """Make the edition's entry, or give the one that is stored if it is released again."""
    project = dataset.project
    if not name or name != wording.line(name) or project.mask.prose(name) != name:
        raise LineageError("Give the edition a name of one line that holds no secret, such as 2.")
    # A withdrawn edition may have been handed out, so its name and its identifier stay taken.
    released = [*filter(dataset.owns, project.ever_released)]
    standing = [*filter(dataset.owns, project.not_withdrawn)]
    for same in (edition for edition in released if edition.name == name):
        return _repeated(dataset, same, standing, reason, approved_by)
    if dataset.about.edition not in (None, name, *(edition.name for edition in released)):
        project.warn(f"The record will say edition {name}, and not the config's `edition`.")
    if git.is_shallow(project.root):
        project.warn("This clone is shallow, so it may lack the editions of other branches.")
    earlier = standing[-1] if standing else None
    if earlier and not reason:
        raise LineageError(f"This revises edition {earlier.name}. Say why with --reason.")
    (record,) = draft.render_records([dataset], outputs=[project.root / dataset.output])
    given = dataset.about.identifier or ""
    if dataset.into:
        given = host.identifier(xml.parse(record, dataset.into).getroot())
    if not (given := given.strip()):
        raise InputError(dataset.into or layout.CONFIG, "has no identifier", "Give it one.")
    is_taken = any(edition.identifier == given for edition in released)
    files = project.snapshot.open_metrics.intersection(entry.path for entry in dataset.outputs)
    tree, cache = trees.Workspace(project.root), Cache(project.root)
    now = datetime.now(UTC)
    edition = Edition(
        name=name,
        dataset=dataset.name,
        dataset_identifier=given,
        identifier=datasets.derived_identifier(given, ["", name]) if is_taken else given,
        uri=dataset.about.uri and dataset.about.uri.strip(),
        # Editions are ordered by their times, and another machine's clock may be ahead.
        time=max(now, earlier.time + timedelta.resolution) if earlier else now,
        commit=commit,
        results=dataset.outputs,
        metrics=metrics.read(tree, (*files,), dataset.outputs, cache),
        revises=earlier.identifier if earlier else None,
        reason=reason or None,
        approved_by=approved_by or None,
    )
    return project.mask_edition(edition)


def _repeated(
    dataset: Dataset, same: Edition, standing: list[Edition], reason: str, approved_by: str
) -> Edition:
    name = same.name
    if not dataset.is_in(same):
        raise LineageError(
            f"Edition {name} was released from commit {same.commit[:12]} with other results, "
            "and stands for those even if it was withdrawn. Release these as a new edition, "
            "with --reason."
        )
    if reason not in ("", same.reason) or approved_by not in ("", same.approved_by):
        raise LineageError(
            f"Edition {name} was released with another reason or approval, and its entry is "
            "never changed. Leave those options out, or release a new edition."
        )
    if later := Release.among(standing, same).later:
        dataset.project.warn(f"Edition {later.name} supersedes it, which this folder does not say.")
    return same


def _as_of(dataset: Dataset, edition: Edition) -> Dataset:
    """Give the dataset in a project whose newest edition is this one."""
    project = copy.copy(dataset.project)
    known = project.not_withdrawn
    project.editions = (*(known[: known.index(edition)] if edition in known else known), edition)
    return Dataset(project, dataset.section, dataset.about)


# --- Write the bag.


@contextmanager
def _drafted(output: Path) -> Iterator[tuple[bag.Writer, ExitStack]]:
    """Write beside the output, and rename at the end. The stack undoes the rest on a failure."""
    output = output.resolve()
    beside = next(folder for folder in output.parents if folder.is_dir())
    hidden = Path(tempfile.mkdtemp(prefix=".unfinished-release-", dir=beside))
    try:
        with ExitStack() as undo:
            (hidden / ".gitignore").write_text("*\n")  # A kill leaves the draft behind.
            (hidden / "bag").mkdir()
            yield bag.Writer(hidden / "bag"), undo
            output.parent.mkdir(parents=True, exist_ok=True)
            (hidden / "bag").replace(output)
            undo.pop_all()
    except OSError as error:
        raise LineageError(f"Nothing was released, as {output} cannot be made: {error}") from error
    finally:
        shutil.rmtree(hidden, ignore_errors=True)


def _fill(
    writer: bag.Writer,
    stored: Project,
    dataset: Dataset,
    commit: str,
    sources: list[Entry],
    files: dict[str, str],
    progress: Progress | None,
) -> Verdict:
    """`stored` is the project as it is on disk, which does not have the new edition yet."""
    project, release = dataset.project, dataset.release
    assert release
    # These two come first, as they may find the config wanting.
    surveys = Surveys(project, progress)
    record = draft.Draft(dataset, surveys).as_released()
    subject = Subject(project, dataset.scope, None, dataset.published, lambda: verdict)
    packed = [*dataset.outputs, *sources]
    crate = ro_crate.render(Deposit(subject, dataset, surveys, writer.folder, packed))

    md5s = writer.copy(files, progress)
    made = {out.path for step in dataset.lineage.steps for out in step.outputs}
    whole = [*(entry for entry in dataset.outputs if entry.path in made), *sources]
    wrong = {*contents.differing(writer.folder, md5s, whole)}
    verified = [entry for entry in whole if entry.path not in wrong]
    verdict = check.judge(stored, dataset.scope, progress, verified=verified)[1]
    rated = _refuse_broken(dataset, verdict)
    # A disclosure, or Git's conversion of line endings, lets `check` pass such a file.
    remarks: list[Result] = [*verdict.findings, *verdict.not_checked]
    doubted = {remark.subject for remark in remarks if remark.code == Code.HASH_MISMATCH}
    held = PathIndex.by_path(dataset.outputs)
    if wrong := wrong.union(path for path in doubted if held.within(path)):
        raise RejectedError(
            f"Nothing was released, as {listed(sorted(wrong))} lacks the bytes that dvc.lock "
            "records. Run `dvc pull`, or lock these bytes with `dvc commit` and disclose that."
        )

    summary = contents.Summary(
        title=_title(dataset),
        edition=release.edition,
        earlier=release.earlier,
        rewritten_from=None if commit == release.edition.commit else commit,
        sources=brief((*sources,)),
        verdict=contents.for_strangers(rated),
    )
    texts = {
        contents.CRATE: crate,
        contents.PAGE: page.render(subject),
        contents.LINEAGE: json_graph.render(subject),
        contents.SUMMARY: as_json.dumps(summary),
    }
    for name, text in texts.items():
        writer.add(f"{bag.PAYLOAD}/{name}", text.encode(errors="backslashreplace"))
    writer.add(f"{bag.PAYLOAD}/{contents.RECORD}", record)
    _close(writer, summary, release, subject)
    return rated


def _title(dataset: Dataset) -> str:
    return wording.line(dataset.project.mask.prose(dataset.about.title or ""))


def _close(
    writer: bag.Writer, summary: contents.Summary, release: Release, subject: Subject
) -> None:
    maker = subject.lineage.processor
    info = {
        "Source-Organization": wording.line(maker.organisation) if maker else "",
        "External-Description": f"{summary.title}, edition {summary.edition.name}",
        # RO-Crate asks for a UUID here.
        "External-Identifier": uuid.uuid4().urn,
        "Internal-Sender-Identifier": wording.line(summary.edition.identifier),
        "Bagging-Date": datetime.now(UTC).date().isoformat(),
    }
    told = editions.of_bag(release, summary.rewritten_from)
    if summary.verdict.has_break:
        told.append(say("verify.with_break").strip())
    text = README.format(summary="\n".join([summary.title, "", *told]), namespace=signing.NAMESPACE)
    writer.close(info, {"README.txt": text})

"""The commands that judge a project or a document."""

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options, progress
from dvc_iso_lineage.errors import LineageError


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option(
    "--strict",
    is_flag=True,
    help="Also fail on warnings and on what was not checked, however the config rates them.",
)
@click.option("--remote", is_flag=True, help="Also ask DVC's remote whether it keeps the sources.")
@click.option("-v", "--verbose", is_flag=True, help="Show every finding, each with its remedy.")
@options.formats("text", "json", "github")
@options.directory
def check(paths: tuple[str, ...], strict: bool, remote: bool, verbose: bool, form: str) -> None:
    """Find breaks in the lineage. Changes nothing.

    With PATHs, only those and what is upstream of them are judged.
    """
    from dvc_iso_lineage.commands.check import for_reader
    from dvc_iso_lineage.reports import as_json, github, terminal

    with progress.hashing() as advance:
        verdict = for_reader(
            api.check(paths, remote=remote, progress=advance), options.users_folder()
        )
    verdict = verdict.strictly() if strict else verdict
    text = terminal.verdict if verbose else terminal.brief_verdict
    report = {"text": text, "json": as_json.verdict, "github": github.annotations}[form]
    options.result(report(verdict, strict))
    raise SystemExit(not verdict.passes(strict))


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--run", "run_id", metavar="ID", help="Start from a run's id, or the start of it.")
@click.option("--rev", metavar="REVISION", help="Follow PATH as this Git revision has it.")
@options.formats("text", "json")
@options.directory
def trace(path: str | None, run_id: str | None, rev: str | None, form: str) -> None:
    """Follow a file or a run back to its sources.

    A copy of a result is found by its bytes, whatever its name and however old it is.
    """
    if (path is None) == (run_id is None):
        raise click.UsageError("Give either a PATH or --run ID.")
    if path is None and rev is not None:
        raise click.UsageError("--rev needs a PATH. A run is the same at every revision.")
    from dvc_iso_lineage.reports import as_json, terminal

    if run_id is not None:
        trail = api.trace_run(run_id)
    else:
        with progress.hashing() as advance:
            trail = api.trace_path(path or ".", rev=rev, progress=advance)
    options.result(terminal.trace(trail) if form == "text" else as_json.trace(trail))
    raise SystemExit(not trail.accounted_for)


@click.command()
@click.argument("files", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@options.profile
@click.option(
    "--schema",
    "schemas",
    metavar="FILE",
    multiple=True,
    type=click.Path(dir_okay=False),
    help="Apply your catalogue's own XSD or Schematron. Can be repeated.",
)
@click.option(
    "--against-lock",
    is_flag=True,
    help="Confirm that the file covers every stage, with current hashes.",
)
@options.target
@options.formats("text", "summary", "json", "github")
@options.directory
def validate(
    files: tuple[str, ...],
    profiles: tuple[str, ...],
    schemas: tuple[str, ...],
    against_lock: bool,
    targets: tuple[str, ...],
    form: str,
) -> None:
    """Check XML against the ISO schemas and profiles, offline.

    A PATH is a file, a saved CSW response, a folder of them, or - for standard input.
    """
    from dvc_iso_lineage.reports import terminal, validation

    results = api.validate(
        files, profiles=profiles, schemas=schemas, against_lock=against_lock, targets=targets
    )
    errors = [f"error: {error}" for error in validation.errors(results)]
    # GitHub reads commands from both streams, and already has these as annotations.
    if errors and form != "github":
        options.say(terminal.joined(errors).rstrip())
    render = {
        "text": validation.text,
        "summary": validation.summary,
        "json": validation.json,
        "github": validation.github,
    }[form]
    options.result(render(results))
    raise SystemExit(2 if errors else int(any(result.problems for result in results)))


@click.command()
@click.argument("name", required=False)
@options.directory
def schemas(name: str | None) -> None:
    """Print the path of a bundled schema, or list them all.

    \b
    NAME is a dialect, a profile or `config`. For example:
      xmllint --nonet --noout --schema "$(dvc-iso-lineage schemas 19139)" lineage.xml
    """
    from dvc_iso_lineage.commands.validate import schema_paths

    paths = schema_paths()
    if name is None:
        options.result("".join(f"{known:<14}{path}\n" for known, path in paths.items()))
    elif name in paths:
        options.result(f"{paths[name]}\n")
    else:
        raise LineageError(f"There is no schema {name!r}. Choose from: {', '.join(paths)}.")

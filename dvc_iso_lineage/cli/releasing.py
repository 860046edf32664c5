"""The commands that hand a result over, and that let others test it."""

from typing import Any

import click

from dvc_iso_lineage import api
from dvc_iso_lineage.cli import options, progress


@click.command()
@click.argument("edition")
@options.targets
@click.option(
    "-o", "--output", metavar="FOLDER", type=click.Path(), required=True, help="The folder to make."
)
@click.option("--reason", metavar="TEXT", help="Why it replaces the last edition. It is published.")
@click.option("--approved-by", metavar="NAME", help="Who approved it. It is published.")
@click.option(
    "--sign",
    metavar="KEY",
    type=click.Path(exists=True, dir_okay=False),
    help="Sign with this SSH key, or with the one that your agent holds for this public key.",
)
@click.option("--with-sources", is_flag=True, help="Put the sources in too.")
@options.directory
def release(edition: str, targets: tuple[str, ...], output: str, **given: Any) -> None:
    """Freeze a dataset as an edition that anyone can verify.

    It writes a BagIt bag with the results, their record and their lineage. If the config has
    several `records`, name one as the TARGET.
    """
    from dvc_iso_lineage.reports import releases

    with progress.hashing() as advance:
        done = api.release(edition, output, targets, progress=advance, **given)
    options.result(releases.released(done))
    options.wrote(
        [f"{output}, {'signed' if given['sign'] else 'with no signature'}", *done.changed_files]
    )
    if done.changed_files:
        options.say("Commit these changes to metadata/.")


@click.command()
@click.argument("folder", type=click.Path())
@click.option(
    "--signers",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False),
    help="Demand a signature by a key in this OpenSSH file of allowed signers.",
)
@options.formats("text", "json")
@options.directory
def verify(folder: str, signers: str | None, form: str) -> None:
    """Check a release. Needs no project, Git or network."""

    from dvc_iso_lineage.reports import releases

    with progress.hashing() as advance:
        done = api.verify(folder, signers=signers, progress=advance)
    report = releases.verification if form == "text" else releases.verification_as_json
    options.result(report(done))
    raise SystemExit(not done.passed)


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True, type=click.Path())
@options.directory
def replay(targets: tuple[str, ...]) -> None:
    """Make a result again from its sources, and compare the bytes.

    It runs the project's commands in a scratch folder, and records nothing.
    """
    from dvc_iso_lineage.reports import releases

    with progress.hashing() as advance:
        done = api.replay(targets, progress=advance)
    options.result(releases.replay(done))
    raise SystemExit(done.failed is not None)

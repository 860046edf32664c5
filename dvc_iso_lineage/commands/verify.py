"""Verify a release, with no project, Git or network."""

from pathlib import Path

from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.model.edition import Release
from dvc_iso_lineage.model.outcomes import Verification
from dvc_iso_lineage.project.dvcfiles.hashing import Progress
from dvc_iso_lineage.releases import contents, signing
from dvc_iso_lineage.releases.bag import DECLARATION, MANIFEST, TAG_MANIFEST, Bag
from dvc_iso_lineage.text.language import say


def verify(
    path: str | Path, *, signers: str | Path | None = None, progress: Progress | None = None
) -> Verification:
    """Check a release's signature and files, and give the verdict on its trail.

    Nothing in the release is run, and nothing outside it is read but `signers`.

    Args:
        path: The release's folder.
        signers: An OpenSSH file of allowed signers. Without it, the signature is not checked.
        progress: Called while hashing, with the bytes just read and the bytes to read in all.

    Returns:
        The outcome. A changed or forged release gives `faults`, and raises nothing.

    Raises:
        LineageError: The folder or `signers` cannot be read, or the release is past a limit.
    """
    if not Path(path).is_dir():
        raise InputError(str(path), "is not a folder", "Name the release's, once it is unpacked.")
    if not any(Path(path, name).exists() for name in (DECLARATION, TAG_MANIFEST, MANIFEST)):
        below = next(Path(path).glob(f"*/{DECLARATION}"), None)
        remedy = f"Name {below.parent}." if below else f"Name the folder that has {DECLARATION}."
        raise InputError(str(path), "is not the folder of a release", remedy)
    bag = Bag(Path(path))
    is_signed = signing.SIGNATURE in bag.sizes
    signer = None if signers is None else signing.signer(bag, Path(signers))
    bag.check(progress)
    summary, parts = contents.examine(bag)
    if bag.faults or not summary:
        return Verification(faults=(*bag.faults,), likely_cause=_accident(bag), is_signed=is_signed)
    return Verification(
        faults=(),
        is_signed=is_signed,
        signer=signer,
        title=summary.title,
        release=Release(summary.edition, summary.earlier),
        rewritten_from=summary.rewritten_from,
        files=len(bag.md5s),
        not_compared=(*parts,),
        verdict=contents.for_strangers(summary.verdict),
    )


def _accident(bag: Bag) -> str | None:
    if b"\r\n" in (bag.read(DECLARATION) or b""):
        return say("verify.line_endings")
    return say("verify.only_added") if {*bag.faults.values()} == {"unlisted"} else None

"""Sign a bag's tag manifest with OpenSSH, and check that signature, in the way that Git does."""

import re
import subprocess
from pathlib import Path

from dvc_iso_lineage.errors import InputError, LineageError
from dvc_iso_lineage.releases.bag import TAG_MANIFEST, Bag

# A signature counts only for this purpose, so that of a commit cannot stand in for it.
NAMESPACE = "dvc-iso-lineage-release"
SIGNATURE = f"{TAG_MANIFEST}.sig"
# The start of a line of allowed signers: names, and then an option, or a key after its type.
_SIGNER = re.compile(rb'\s*("[^"]*"|\S+)\s+(cert-authority|[\w-]+=|\S+\s+AAAA)', re.IGNORECASE)


def _keygen(*words: str | Path, message: bytes | None = None) -> tuple[str | None, str]:
    """Give the answer, which is None on failure, and what OpenSSH says of that."""
    try:
        done = subprocess.run(["ssh-keygen", "-Y", *words], input=message, capture_output=True)
    except FileNotFoundError:
        raise LineageError("Signatures need `ssh-keygen`. Install OpenSSH 8.2 or later.") from None
    answer, said = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    return None if done.returncode else answer, " ".join(said.split())


def sign(folder: Path, key: Path) -> None:
    # Standard input stays the user's, for a passphrase.
    manifest = (folder / TAG_MANIFEST).absolute()
    answer, said = _keygen("sign", "-q", "-f", key, "-n", NAMESPACE, manifest)
    if answer is None:
        remedy = "Give a private SSH key, or the public one of a key that your agent holds."
        raise InputError(str(key), f"could not sign. OpenSSH says: {said}", remedy)


def signer(bag: Bag, signers: Path) -> str | None:
    """Name who signed the bag, or else add a fault to it."""
    if signers.resolve().is_relative_to(bag.folder.resolve()):
        cause = "is inside the release, so whoever changed that could have changed it too"
        raise InputError(str(signers), cause, "Get the signers from the makers by another way.")
    if not any(map(_SIGNER.match, signers.read_bytes().splitlines())):
        remedy = (
            "Save it as UTF-8. Each line needs a name with no space in it, and then a public key: "
            "`data@example.org ssh-ed25519 AAAA...`."
        )
        raise InputError(str(signers), "names no signer", remedy)
    if bag.read(SIGNATURE) is None:
        bag.fault("unsigned", SIGNATURE)
        return None
    files = ("-f", signers, "-s", (bag.folder / SIGNATURE).absolute())
    names, said = _keygen("find-principals", *files)
    for name in (names or "").splitlines():
        message = bag.read(TAG_MANIFEST) or b""
        answer, said = _keygen("verify", *files, "-I", name, "-n", NAMESPACE, message=message)
        if answer is not None:
            return name
    bag.fault("forged" if names else "untrusted", SIGNATURE, signers=str(signers), said=said)
    return None

"""What a release says of itself, and what `verify` and `replay` conclude."""

README = """\
{summary}

This folder is a BagIt bag (RFC 8493). Change nothing in it.

  data/files/                   The data, at the paths that it has in its project
  data/lineage.html             How it was made, with every break and disclosure. Open this first.
  data/lineage.json             The same for programs, with the receipt of each run
  data/record.xml               Its ISO 19115 record
  data/ro-crate-metadata.json   Its RO-Crate
  data/release.json             The edition, and what was found when it was checked for release

To check it, go into this folder and run these commands in Bash. They need only coreutils and
OpenSSH. The file allowed_signers must come from the makers by another way than this folder did.
It has a line with their name and their public key. Put that name in the place of NAME.

  ssh-keygen -Y verify -f ../allowed_signers -I NAME -n {namespace} \\
    -s tagmanifest-sha512.txt.sig < tagmanifest-sha512.txt
  sha512sum --strict --quiet -c tagmanifest-sha512.txt manifest-sha512.txt
  du -al . | cut -f2- | cut -c3- | sort |
    comm -23 - <(cut -c131- tagmanifest-sha512.txt manifest-sha512.txt | sort)

The first must say that the signature is good. Without one, the other two show damage, but not a
forgery. The second must print nothing. The third must print only folders, the tag manifest and
its signature. Any other file was added.

This does the same, compares the data with the lineage, and gives the verdict on the trail:

  dvc-iso-lineage verify . --signers ../allowed_signers
"""

SENTENCES = {
    "edition": "Edition {name} was released on {date}, from commit {commit}.",
    "edition.rewritten": (
        "This folder was written later, from commit {commit}. It has the edition's results, and "
        "the record and the lineage of that commit."
    ),
    "edition.revises": "It revises edition {name}, whose record is {identifier}.",
    "edition.superseded": "It is superseded by edition {name}, whose record is {identifier}.",
    "edition.reason": "Reason: {reason}",
    "edition.approved_by": "Approved by: {name}",
    "edition.same": "Its results have the same bytes as before.",
    "edition.changed": "Changed results: {paths}.",
    "edition.added": "New results: {paths}.",
    "edition.dropped": "Withdrawn results: {paths}.",
    "edition.figure": "Figure {figure}.",
    "edition.no_figure": "No published figure moved.",
    "edition.more_figures": "{count:# more figure|# more figures} moved.",
    "figure.moved": "{name} went from {old} to {new}",
    "figure.new": "{name} is new, at {new}",
    "figure.dropped": "{name} was {old}, and is no longer given",
    "disclosure.figures": "{reason} [Added by the tool: {figures}.]",
    "disclosure.figures.unknown": "the earlier figures in {path} are not known",
    "release.record.xml": "The ISO 19115 record",
    "release.lineage.html": "The lineage, as a page",
    "release.lineage.json": "The lineage, with the receipt of each run",
    "release.release.json": "The edition, and the verdict on its trail",
    # What can be wrong with a bag.
    "bag.special": "{name} is a link or a special file, and was not read",
    "bag.missing": "{name} is missing",
    "bag.no_release": "{name} is missing, and every release has it",
    "bag.malformed": "{name} is not written as BagIt asks",
    "bag.encoding": "{name} cannot be read as {encoding}",
    "bag.unlisted": "{name} was added: {manifest} does not list it",
    "bag.misplaced": "{manifest} lists {name}, which lies outside its part of the bag",
    "bag.twice": "{manifest} lists {name} more than once",
    "bag.changed": "{name} was changed: it does not have the checksum that is listed for it",
    "bag.oxum": "{name} gives another Payload-Oxum than the files have, which is {oxum}",
    "bag.unsigned": "the release is not signed: {name} is missing",
    "bag.untrusted": (
        "no signer in {signers} has a key for {name} that is valid now. OpenSSH says: {said}"
    ),
    "bag.forged": "{name} is not a good signature of this release. OpenSSH says: {said}",
    "bag.unreadable": "{name} cannot be read, unless by a later dvc-iso-lineage: {error}",
    "bag.other_bytes": "{name} is not what the lineage in this release describes",
    "bag.undescribed": "{name} is neither a result nor a source of this release",
    "bag.no_results": "{name} names no result, or names one twice",
    "verify.fault": "error: {fault}",
    "verify.more_faults": "and {count} more, which --format json lists",
    "verify.only_added": (
        "Every listed file has its checksum. A file manager or a GIS may have left the others, so "
        "move them away and verify again."
    ),
    "verify.line_endings": (
        "Line endings were converted to CRLF, as Git or a text transfer can do. Get the release "
        "again, as an archive."
    ),
    "verify.faulty": "Failed: this cannot be confirmed as the release that its makers wrote.",
    "verify.title": "Release of: {title}",
    "verify.signer": "Signature: good, by {signer}.",
    "verify.signed": "Signature: not checked. Name the makers' keys with --signers.",
    "verify.unsigned": "Signature: not checked, as there is none.",
    "verify.files": (
        "Files: all {files} have their checksums, and {results:# result has|# results have} the "
        "{results:hash|hashes} in the lineage."
    ),
    "verify.not_compared": (
        "not checked: {paths} against the lineage, which has only the hash of the whole directory"
    ),
    "verify.trail": "Trail, as checked at release: {outcome}: {counts}",
    "verify.passed": "Verified.",
    "verify.passed_in_part": "Verified, except for what was not checked.",
    "verify.with_break": " The makers have disclosed a break in the trail.",
    "verify.failed": "Failed: the files are whole, but their trail is not.",
    "replay.reproduced": "{step} gave identical bytes.",
    "replay.differs": "{step} was not reproduced: {difference}.",
    "replay.passed": "Made again from the sources in {steps:# step|# steps}, with identical bytes.",
    "replay.failed": "Failed at {step}. No later step was run.",
    # What `trace` says of a file that it found by its bytes.
    "trace.copy": "{file} has the bytes of {path}.",
    "trace.copy.run": "{file} has the bytes of {path} from run {id} of {stage}.",
    "trace.edition": "Edition {name}, from commit {commit}, holds them.",
    "trace.edition.superseded": (
        "Edition {name}, from commit {commit}, holds them, and is superseded by edition {later}."
    ),
    "trace.copy.unknown": (
        "Nor was a result or a source found with its bytes. A copy has other bytes if it was saved "
        "again or its line endings were converted. A file of a directory is found only if DVC's "
        "cache lists that directory, so try `dvc fetch`."
    ),
    "trace.no_data": "The data along the trail was not read.",
    "trace.at": "At {revision}, {subject}",
}

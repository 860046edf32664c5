"""A release as a stranger gets it."""

import hashlib
import json
import os
import re
import unicodedata

import bagit
import pytest
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import InputError
from dvc_iso_lineage.releases import bag as bags

RESULT = "data/files/report.json"


def faults(bag, **options):
    done = api.verify(bag.root, **options)
    assert done.passed == (not done.faults)
    return "\n".join(done.faults)


def rehash(bag):
    """Write the manifests again, as a forger would."""
    files = sorted(file for file in (bag / "data").rglob("*") if file.is_file())
    oxum = f"Payload-Oxum: {sum(file.stat().st_size for file in files)}.{len(files)}\n"
    bag.write({"bag-info.txt": oxum})
    tags = [bag / name for name in ("bagit.txt", "bag-info.txt", "README.txt", bags.MANIFEST)]
    for manifest, listed in ((bags.MANIFEST, files), (bags.TAG_MANIFEST, tags)):
        sums = (hashlib.sha512(file.read_bytes()).hexdigest() for file in listed)
        names = (file.relative_to(bag.root) for file in listed)
        bag.write({manifest: "".join(map("{}  {}\n".format, sums, names))})
    bagit.Bag(str(bag.root)).validate()


def test_it_passes_bagit_and_the_commands_in_its_own_text(bag):
    bagit.Bag(str(bag.root)).validate()
    script = re.search(r"(?s)  ssh-keygen.*?sort\)", bag.read("README.txt"))[0]
    script = script.replace("NAME", "data@example.org").replace("allowed_signers", "signers")
    good, *folders = bag.run("bash", "-ec", script).stdout.splitlines()
    assert good.startswith("Good")
    files = [name for name in folders if not (bag / name).is_dir()]
    assert files == [bags.TAG_MANIFEST, f"{bags.TAG_MANIFEST}.sig"]
    said = bag.write({"data/more": "", "NOTICE": ""}).run("bash", "-ec", script).stdout
    assert {"data/more", "NOTICE"} < {*said.splitlines()}
    bag.write({RESULT: "{}"}).run("bash", "-ec", script, status=1)


def test_it_says_what_was_checked_and_what_was_not(bag):
    said = bag.tool("verify", ".", "--signers", "../signers").stdout
    assert "Signature: good, by data@example.org." in said
    assert "report.json:total went from 12 to 18" in said
    assert said.endswith("\nVerified.\n")
    said = bag.tool("verify", ".").stdout
    assert "Signature: not checked" in said
    assert said.endswith("Verified, except for what was not checked.\n")
    told = json.loads(bag.tool("verify", ".", "--format=json").stdout)
    assert (told["passed"], told["signer"], told["release"]["earlier"]["name"]) == (True, None, "1")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (f"echo >> {RESULT}", f"{RESULT} was changed"),
        (f"rm {RESULT}", f"{RESULT} is missing"),
        ("touch data/.hidden", "data/.hidden was added"),
        ("touch NOTICE.txt", "NOTICE.txt was added"),
        ("echo >> README.txt", "README.txt was changed"),
        ("rm bagit.txt", "bagit.txt is missing"),
        ("rm tagmanifest-sha512.txt", "tagmanifest-sha512.txt is missing"),
        ("rm manifest-sha512.txt", "manifest-sha512.txt is missing"),
        (f"mv {RESULT} ../moved && ln -s ../../../moved {RESULT}", f"{RESULT} is a link"),
        ("mv data ../moved && ln -s ../moved data", "data is a link"),
        ("mkfifo data/pipe", "data/pipe is a link or a special file"),
        ("sha512sum ../signers >> manifest-sha512.txt", "../signers, which lies outside"),
        ("sha512sum data/../../signers >> manifest-sha512.txt", "data/../../signers is missing"),
        ("sha512sum ../signers >> tagmanifest-sha512.txt", "../signers is missing"),
        ("head -1 tagmanifest-sha512.txt | tee -a tagmanifest-sha512.txt", "more than once"),
        ("sed -i s/UTF-8/punycode/ bagit.txt", "cannot be read as punycode"),
    ],
)
def test_any_change_fails(bag, edit, said):
    assert said in faults(bag.sh(edit))
    assert api.verify(bag.root).release is None


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (f"echo >> {RESULT}", f"{RESULT} is not what the lineage"),
        (f"rm {RESULT}", f"{RESULT} is not what the lineage"),
        ("touch data/files/tiles/two", "data/files/tiles is not what the lineage"),
        ("mv data/files/tiles/one data/files/tiles/two", "data/files/tiles is not what"),
        ("echo >> data/files/raw.txt", "data/files/raw.txt is not what the lineage"),
        ("touch data/files/more", "data/files/more is neither a result nor a source"),
        ("rm data/lineage.html", "data/lineage.html is missing"),
        ("echo [] > data/lineage.json", "data/lineage.json cannot be read"),
        ("sed -i s/report.json/other/ data/lineage.json", f"{RESULT} is not what the lineage"),
    ],
)
def test_new_manifests_hide_nothing(bag, edit, said):
    rehash(bag.sh(edit))
    assert said in faults(bag)
    assert "not a good signature" in faults(bag, signers=bag / "../signers")


def test_an_accident_is_named_only_if_it_explains_the_faults(bag):
    said = bag.sh("touch .DS_Store data/files/Thumbs.db").tool("verify", ".", status=1).stdout
    assert "Every listed file has its checksum" in said
    assert api.verify(bag.sh(f"echo >> {RESULT}").root).likely_cause is None
    assert "CRLF" in api.verify(bag.sh(r"sed -i 's/$/\r/' *.txt").root).likely_cause


def test_only_a_trusted_signature_for_a_release_passes(bag):
    signers = bag / "../signers"
    assert faults(bag, signers=signers) == ""
    bag.sh("ssh-keygen -q -t ed25519 -N '' -f ../other; rm tagmanifest-sha512.txt.sig")
    assert "is not signed" in faults(bag, signers=signers)
    for key, namespace, said in (
        ("../other", "dvc-iso-lineage-release", "no signer in"),
        ("../key", "git", "not a good signature"),
    ):
        bag.sh(f"ssh-keygen -Y sign -f {key} -n {namespace} < {bags.TAG_MANIFEST} > ../made")
        assert said in faults(bag.sh(f"mv ../made {bags.TAG_MANIFEST}.sig"), signers=signers)


def test_a_file_of_signers_that_proves_nothing_is_refused(bag):
    key = bag.read("../key.pub")
    for text in (key, f"Data Team {key}", f"data@example.org {key}".encode("utf-16")):
        with pytest.raises(InputError, match="names no signer"):
            api.verify(bag.root, signers=bag.write({"../odd": text}) / "../odd")
    bag.write({"../odd": f'# Ours\r\n"Data Team" namespaces="dvc-iso-*" {key}'})
    assert api.verify(bag.root, signers=bag / "../odd").signer == "Data Team"
    with pytest.raises(InputError, match="is inside the release"):
        api.verify(bag.root, signers=bag.sh("cp ../signers .") / "signers")


def test_the_makers_ratings_are_not_believed(bag):
    summary = json.loads(bag.read("data/release.json"))
    lowered = {"code": "unrecorded-change", "subject": "report", "severity": "note"}
    summary["verdict"]["findings"] = [lowered | {"message": "edited\x1b[2K", "remedy": ""}]
    rehash(bag.write({"data/release.json": json.dumps(summary)}))
    said = bag.tool("verify", ".", status=1).stdout
    assert "error: unrecorded-change: edited\\x1b[2K" in said
    rehash(bag.write({"data/release.json": json.dumps(summary | {"version": 2})}))
    assert "Upgrade" in bag.tool("verify", ".", status=2).stderr


def test_a_release_of_the_first_format_still_passes():
    """The documents that `verify` only hashes were emptied, to keep it small."""
    done = api.verify(ROOT / "tests/stored/release-1")
    assert (done.passed, done.release.earlier.name, done.release.edition.name) == (True, "1", "2")


def test_a_copy_that_spells_accents_as_macos_does_passes(bag):
    os.rename(bag / "data/files/tiles/é", bag / unicodedata.normalize("NFD", "data/files/tiles/é"))
    assert faults(bag, signers=bag / "../signers") == ""


def test_a_bag_past_a_limit_is_refused(bag, monkeypatch):
    bag.edit("data/release.json", '"report.json"', f'"{"a/" * 10**5}"')
    rehash(bag)
    with pytest.raises(InputError, match="limit of 64 folders"):
        api.verify(bag.root)
    os.truncate(bag / bags.MANIFEST, bags.MAX_TEXT + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        api.verify(bag.root)
    monkeypatch.setattr(bags, "MAX_NAMES", 5)
    with pytest.raises(InputError, match="more files and folders than the limit"):
        api.verify(bag.root)


def test_a_file_of_several_chunks_is_copied_and_hashed_whole(tmp_path):
    content = os.urandom(2**23 + 5)
    (tmp_path / "large").write_bytes(content)
    writer = bags.Writer(tmp_path / "bag")
    md5s = writer.copy({"data/large": str(tmp_path / "large")}, None)
    writer.close({}, {})
    assert md5s == {"data/large": hashlib.md5(content).hexdigest()}
    assert (tmp_path / "bag/data/large").read_bytes() == content
    bagit.Bag(str(tmp_path / "bag")).validate()

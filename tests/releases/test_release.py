"""Making a release, and what its edition changes in the project."""

import hashlib
import json
import re
import shutil
import sys

import pytest
from exports.reading import crate, item, provenance
from files.test_atomic import with_fault
from lxml import etree, html
from projects import FRESH_RECORD, ROOT
from prov.model import PROV, ProvDerivation
from rocrate.rocrate import ROCrate

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import LineageError, RejectedError
from dvc_iso_lineage.iso import editions, host

CONFIG, RECORD = "metadata/lineage.yaml", "metadata/record.xml"


def release(project, edition="3", **options):
    options.setdefault("reason", "Again")
    return api.release(edition, project / "../new", folder=project.root, **options)


def refused(project, said, *arguments, error=LineageError, **options):
    def state():
        return project.git("status", "--porcelain"), sorted(project.root.parent.iterdir())

    before = state()
    with pytest.raises(error, match=said):
        release(project, *arguments, **options)
    assert state() == before


def packed(folder):
    files = (file for file in (folder / "data/files").rglob("*") if file.is_file())
    return sorted(str(file.relative_to(folder / "data/files")) for file in files)


def told(file, path):
    return etree.parse(file).xpath(f"string(//*[local-name() = '{path}']/*)").strip()


def test_it_holds_the_results_and_only_on_request_the_sources(released):
    results = ["report.json", "tiles/one", "tiles/é/a b"]
    assert packed(released / "../1") == results
    assert packed(released / "../2") == ["raw.txt", *results]
    assert released.read("../2/data/record.xml") == released.read(RECORD)
    parts = ROCrate(released / "../2/data").root_dataset["hasPart"]
    assert {part.id for part in parts} == {
        *("files/raw.txt", "files/report.json", "files/tiles/"),
        *("record.xml", "lineage.html", "lineage.json", "release.json"),
    }
    assert released.clone().verdict()["passed"]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("echo >> scale.sh", "uncommitted work in scale.sh"),
        ("git rm -qr --cached metadata/receipts; git commit -qm less", "metadata/receipts"),
        ("rm -r tiles", "data of tiles is not here"),
        ("echo >> tiles/one", "hash-mismatch: tiles"),
        ("echo >> clean.txt", "hash-mismatch: clean.txt"),
        ("touch tiles/50%", "tiles/50%: has a %"),
        ("mkdir ../new; touch ../new/mine", "replaces nothing"),
    ],
)
def test_what_cannot_be_verified_is_not_released(released, edit, said):
    refused(released.sh(edit), said)


def test_a_failure_at_the_end_leaves_nothing(released):
    refused(released, "could not sign", sign=released / "../signers")


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("at", ["write .*/bag/data/files", "replace metadata/releases"])
def test_a_release_that_is_cut_short_leaves_no_edition_and_can_be_repeated(released, fault, at):
    command = "release", "3", "-o", "bag", "--reason", "Again"
    done = with_fault(released, fault, at, "dvc-iso-lineage", *command)
    assert fault == "kill" or re.search("cannot be (made|written).*No space left", done.stderr)
    assert (released.git("status", "--porcelain"), (released / "bag").exists()) == ("", False)
    released.tool(*command)
    assert api.verify(released / "bag").passed


def test_it_is_not_written_into_the_pipelines_data(released):
    for place in ("tiles/new", ".git/new", "metadata/releases/new"):
        with pytest.raises(LineageError, match="belongs to"):
            api.release("2", released / place, folder=released.root)


def test_a_break_must_be_disclosed_whatever_the_config_says(released):
    released.write({"report.json": '{"total": 25}'})
    released.sh(f"echo 'severity: {{unrecorded-change: note}}' >> {CONFIG}")
    released.sh("dvc commit -f report; dvc repro").commit()
    refused(released, "unrecorded-change", error=RejectedError)
    api.disclose("unrecorded-change", "report", "Rounded", folder=released.root)
    assert api.disclose("unrecorded-change", "report", "Rounded", folder=released.root) == []
    released.commit()
    release(released)
    said = released.tool("verify", "../new").stdout
    assert "Rounded [Added by the tool: report.json:total went from 18 to 25.]" in said
    assert "Passed, with a break in the trail" in said
    assert "disclosed a break" in released.read("../new/README.txt")
    assert said.endswith("The makers have disclosed a break in the trail.\n")


def test_a_disclosure_does_not_let_other_bytes_in(released):
    released.write({"report.json": '{"total": 25}'})
    api.disclose("hash-mismatch", "report.json", "Mended", folder=released.root)
    assert "total went from 18 to 25" in released.read("metadata/lineage.xml")
    released.commit()
    refused(released, "report.json lacks the bytes", error=RejectedError)


def test_an_edition_stands_for_one_set_of_bytes(released):
    refused(released, "with other results", "1")
    refused(released, "another reason", "2")
    refused(released, "Say why with --reason", reason=" ")
    assert release(released, "2", reason=None).changed_files == ()
    assert api.verify(released / "../new").release.edition.reason == "Probe <drift>"
    later = f"written later, from commit {released.git('rev-parse', 'HEAD')[:12]}"
    assert later in released.tool("verify", "../new").stdout
    assert later in released.read("../new/README.txt")
    assert "written later" not in released.tool("verify", "../2").stdout


def test_an_edition_of_another_branch_keeps_its_name(released):
    released.sh("git checkout -qb old first; dvc checkout")
    refused(released, "with other results", "2")


def test_a_branch_that_lacks_the_earlier_editions_still_revises_them(released):
    released.sh(
        "git checkout -qb hotfix first~; echo 'factor: 7' > params.yaml; dvc repro"
    ).commit()
    refused(released, "This revises edition 2", reason=None)
    done = release(released).release
    records = (released / f"../{bag}/data/record.xml" for bag in ("1", "2", "new"))
    assert len({told(record, "fileIdentifier") for record in records}) == 3
    assert done.earlier.name == "2"
    assert released.read("../new/data/record.xml") == released.read(RECORD)
    released.commit()
    # Their files are the same on both branches, so a merge has each edition once.
    assert released.git("diff", "--name-status", "main", "--", "metadata/releases").split()[
        ::2
    ] == ["A"]


@pytest.mark.parametrize(
    "undo", ["git stash -u", "git add -A; git commit -qm 3; git revert -n HEAD"]
)
def test_an_edition_that_was_taken_back_is_not_revised_or_published(released, undo):
    api.release("3", released / "../3", reason="Draft", folder=released.root)
    released.sh(f"{undo}; echo 'factor: 7' > params.yaml; dvc repro").commit()
    if "revert" in undo:
        refused(released, "even if it was withdrawn")
    assert release(released, "4").release.earlier.name == "2"
    files = [*(released / "../new").rglob("*"), *(released / "metadata").rglob("*")]
    assert [file for file in files if file.is_file() and b"Draft" in file.read_bytes()] == []


def test_what_a_folder_cannot_know_is_pointed_out(released):
    released.sh("git checkout -q first; dvc checkout")
    assert "Edition 2 supersedes it" in released.tool("release", "1", "-o", "../again").stderr
    clone = released.clone().sh("dvc repro")
    clone.commit()
    assert "is shallow" in clone.tool("release", "9", "-o", "../9", "--reason=A").stderr


def test_a_dataset_that_records_leaves_out_is_pointed_out(released):
    released.sh(f"echo 'records: {{b: {{identifier: b, targets: [tiles]}}}}' >> {CONFIG}")
    assert f"{RECORD} is no longer written" in released.tool("check", status=None).stderr


def test_another_edition_in_the_config_is_pointed_out(released):
    released.edit(CONFIG, "licence: MIT", "licence: MIT, edition: '2024'")
    released.sh("dvc repro").commit()
    said = released.tool("release", "3", "-o", "../new", "--reason", "Again").stderr
    assert "will say edition 3, and not the config's" in said


def test_a_part_of_a_directory_is_released_and_said_to_be_uncompared(released):
    released.edit(CONFIG, "report.json, tiles", "tiles/é")
    released.sh("dvc repro").commit()
    release(released)
    assert packed(released / "../new") == ["tiles/é/a b"]
    assert api.verify(released / "../new").not_compared == ("tiles/é",)
    shutil.rmtree(released / "../new")
    released.commit()
    refused(released.sh("echo >> tiles/é/more"), "hash-mismatch", error=RejectedError)


def test_results_that_dvc_2_hashed_are_released(folder):
    """It turned CRLF into LF before hashing."""
    out = {"path": "a.txt", "md5": hashlib.md5(b"a\nb\n").hexdigest()}
    lock = json.dumps({"schema": "2.0", "stages": {"a": {"cmd": "make", "outs": [out]}}})
    config = FRESH_RECORD.replace("keep_fresh: true", "licence: MIT")
    folder.write({"dvc.yaml": "stages: {a: {cmd: make, outs: [a.txt]}}", "dvc.lock": lock})
    folder.write({"a.txt": b"a\r\nb\r\n", CONFIG: config})
    with pytest.raises(LineageError, match="names its commit"):
        release(folder)
    folder.sh("git init -q").commit()
    release(folder)
    assert api.verify(folder / "../new").passed


def test_no_secret_is_in_a_release_or_its_entry(released):
    released.write({"params.yaml": "factor: 3\ndb: {password: Zq7xK2mW9}\n"})
    released.edit("dvc.yaml", "params: [factor]", "params: [factor, db]")
    released.edit("dvc.yaml", "[clean.txt, scale.sh]", "[clean.txt, scale.sh, params.yaml]")
    released.sh(f"echo 'sources: {{params.yaml: {{title: A}}}}' >> {CONFIG}; dvc repro").commit()
    release(released, reason="Was Zq7xK2mW9", approved_by="Zq7xK2mW9", with_sources=True)
    files = [*(released / "../new").rglob("*"), *(released / "metadata").rglob("*")]
    assert [file for file in files if file.is_file() and b"Zq7xK2" in file.read_bytes()] == []


def test_what_a_run_read_undeclared_is_replayed_but_not_released(released):
    released.write({"hidden.csv": "4,5\n" * 500}).sh("echo /hidden.csv >> .gitignore")
    released.write({"show.py": "print(open('hidden.csv').read())"})
    released.edit("dvc.yaml", "echo one >", "python show.py >")
    released.sh("dvc repro").commit()
    assert "hidden.csv" in [source.path for source in api.load(folder=released.root).sources]
    assert api.replay("tiles", folder=released.root).failed is None
    release(released, with_sources=True)
    assert "hidden.csv" not in packed(released / "../new")


@pytest.mark.parametrize("dialect", ["19139", "19115-2", "19115-3"])
def test_a_later_editions_record_says_what_it_revises(released, dialect):
    (file,) = api.record(output=released / "../r.xml", dialect=dialect, folder=released.root)
    root = etree.parse(file).getroot()
    assert api.validate(file, against_lock=True, folder=released.root)[0].problems == ()
    assert host.identifier(root).startswith("a-")
    assert host.date(root) == host.date(etree.parse(released / RECORD).getroot())
    (association,) = root.xpath("//*[*/*/@codeListValue = 'revisionOf']")
    assert "a" in association.xpath(".//*[local-name() = 'code']/*/text()")
    assert told(file, "supplementalInformation").splitlines()[1:] == [
        "It revises edition 1, whose record is a.",
        "Reason: Probe <drift>",
        "Approved by: Quality board",
        "Changed results: report.json and tiles.",
        "Figure report.json:total went from 12 to 18.",
    ]
    editions.supersede(root, host.date(root))
    released.write({"../r.xml": etree.tostring(root)})
    assert api.validate(file)[0].problems == ()


def test_the_crate_stac_and_prov_say_so_in_their_own_terms(released):
    root = crate(released).root_dataset
    assert (root["version"], root["isBasedOn"]["version"]) == ("2", "1")
    assert root["prov:wasRevisionOf"] == root["isBasedOn"]
    stac = item(released)
    assert (stac.id, stac.properties["version"]) == (told(released / RECORD, "fileIdentifier"), "2")
    assert stac.get_single_link("predecessor-version").target == "urn:dvc-iso-lineage:record:a"
    document = provenance(released, "prov-json")
    revisions = (
        r
        for r in document.get_records(ProvDerivation)
        if PROV["Revision"] in r.get_asserted_types()
    )
    ends = [[document.get_record(id)[0].label for id in r.args[:2]] for r in revisions]
    assert ["Edition 2", "Edition 1"] in ends


@pytest.mark.filterwarnings("ignore:The item .* is deprecated")
def test_results_are_an_edition_only_while_they_have_its_bytes(released):
    released.edit(CONFIG, "licence: MIT", "licence: MIT, edition: '2'")
    released.write({"params.yaml": "factor: 4\n"}).sh("dvc repro")
    assert "version" not in item(released).properties
    assert "revisionOf" not in released.read(RECORD)
    released.write({"params.yaml": "factor: 2\n"}).sh("dvc repro")
    assert (item(released).id, item(released).properties["deprecated"]) == ("a", True)
    assert editions.is_superseded(etree.parse(released / RECORD).getroot())
    assert crate(released).root_dataset["dct:isReplacedBy"]["version"] == "2"


def test_a_record_of_the_users_own_is_changed_only_in_the_release(released):
    released.sh("cp ../1/data/record.xml mine.xml; git rm -qr metadata/record.xml")
    released.edit(CONFIG, "licence: MIT", "licence: MIT, into: mine.xml")
    released.sh("dvc-iso-lineage record --replace; dvc repro").commit()
    release(released)
    assert released.git("diff", "mine.xml") == ""
    file = released / "../new/data/record.xml"
    assert api.validate(file)[0].problems == ()
    assert told(file, "fileIdentifier") not in (
        "a",
        told(released / "../2/data/record.xml", "fileIdentifier"),
    )
    assert "It revises edition 2" in told(file, "supplementalInformation")


def test_an_entry_that_git_lacks_fails_the_check(released):
    released.sh("git rm -qr --cached metadata/releases")
    assert ("uncommitted-receipt", "metadata/releases") in released.findings()


@pytest.mark.shared
def test_the_forest_passes_the_official_rules(forest):
    forest.edit(CONFIG, "# profile: gemini", "profile: [gemini, inspire]")
    for edition in ("1", "2"):
        forest.commit()
        api.release(edition, forest / f"../{edition}", reason="New", folder=forest.root)
    official, data = ROOT.parent / "shared/acceptance/official.py", forest / "../2/data"
    validator = ROOT / ".venv-ro-crate/bin/python"
    forest.run(validator, official, "ro-crate", data / "ro-crate-metadata.json")
    forest.run(sys.executable, official, "gemini", data / "record.xml")
    context = json.loads((ROOT.parent / "shared/rules/ro-crate/ro-crate-1.1.jsonld").read_bytes())
    root = json.loads((data / "ro-crate-metadata.json").read_bytes())["@graph"][1]
    assert {key.partition(":")[0] for key in root} <= {"@id", "@type", *context["@context"]}


def test_the_page_lists_the_editions_and_says_which_it_describes(released):
    def editions(page):
        return [p.text for p in html.fromstring(page).get_element_by_id("editions").iter("p")]

    which, newest, first = editions(api.export("html", folder=released.root))
    assert which == "This page describes the results of edition 2."
    assert "Reason: Probe <drift>" in newest
    assert first.startswith("Edition 1 was released")
    assert editions(released.read("../2/data/lineage.html"))[0] == which
    released.write({"params.yaml": "factor: 4\n"}).dvc("repro")
    assert "other results than" in editions(api.export("html", folder=released.root))[0]

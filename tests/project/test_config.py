"""What the plugin takes from a config that has a fault."""

import pytest

from dvc_iso_lineage.files.trees import Workspace
from dvc_iso_lineage.project import config


def despite_faults(folder, text):
    return config.read_despite_faults(Workspace(folder.write({"metadata/lineage.yaml": text}).root))


@pytest.mark.parametrize(
    "text",
    [
        "observe: never",
        "obsreve: false",
        "observe:false",
        "title: a\ntools:\n  observe: false",
        "observe: false\ntitel: a",
        "observe: false\ntitle: [",
        "observe: false\nmask: {patterns: ['(']}",
    ],
)
def test_no_fault_turns_observing_on(folder, text):
    assert not despite_faults(folder, text)[0].observe


def test_yes_and_no_are_switches_only_where_a_switch_belongs(folder):
    text = "title: no\nobserve: Off\nsources: {a: {read_extent: yes}}\n"
    text += "record: {conformity: [{conforms: NO}]}"
    read = config.read(Workspace(folder.write({"metadata/lineage.yaml": text}).root))
    assert (read.title, read.observe, read.sources["a"].read_extent) == ("no", False, True)
    assert read.record.conformity[0].conforms is False


def test_a_fault_elsewhere_leaves_observing_on(folder):
    read, doubt = despite_faults(folder, "identity: true\ntitel: a")
    assert (read.observe, doubt) == (True, None)


def test_a_mask_that_is_indented_too_far_is_in_doubt(folder):
    _, doubt = despite_faults(folder, "title: a\nrecord:\n  mask: {patterns: [Plot-17]}")
    assert "`record.mask` is not a known key" in str(doubt)

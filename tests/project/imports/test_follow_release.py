"""A release carries the trail beyond an import, and the breaks in it."""

import pytest
from projects import FRESH_RECORD

from dvc_iso_lineage import api
from dvc_iso_lineage.errors import RejectedError


def test_a_break_upstream_stops_a_release_until_it_is_disclosed_there(world):
    def release():
        world.registry.sh("dvc repro").commit()
        maps.sh("dvc update clean.txt; dvc-iso-lineage follow; dvc repro").commit()
        api.release("1", maps / "../bag", with_sources=True, folder=maps.root)

    maps = world.maps
    record = FRESH_RECORD.replace("keep_fresh: true", "licence: MIT")
    maps.write({"metadata/lineage.yaml": record})
    world.registry.sh("echo edited >> clean.txt; dvc commit -f clean")
    with pytest.raises(RejectedError, match="unrecorded-change: in registry"):
        release()
    api.disclose("unrecorded-change", "clean", "A late plot", folder=world.registry.root)
    release()
    assert "A late plot" in maps.tool("verify", "../bag").stdout
    files = (file for file in (maps / "../bag").rglob("*") if file.is_file())
    assert [file for file in files if b"hunter2" in file.read_bytes()] == []

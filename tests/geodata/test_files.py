"""Which files count as geodata."""

import pytest

from dvc_iso_lineage.geodata import files


@pytest.mark.parametrize(
    ("sidecar", "is_geodata"),
    [("<GeoTransform>0, 1, 0, 0, 0, -1</GeoTransform>", True), ("<Metadata/>", False)],
)
def test_a_picture_that_its_sidecar_places_is_unread_geodata(folder, sidecar, is_geodata):
    folder.write(
        {"a.pnm": b"P5" + bytes(60), "a.pnm.aux.xml": f"<PAMDataset>{sidecar}</PAMDataset>"}
    )
    hashed = [str(folder / name) for name in ("a.pnm", "a.pnm.aux.xml")]
    forms = [dataset.form for dataset in files.datasets(hashed, str(folder.root))]
    assert forms == ([None] if is_geodata else [])

from pathlib import Path

import pytest

from dvc_iso_lineage.diff.data import datasets


@pytest.fixture
def versions(tmp_path):
    """Give the paths at which a test writes the old and the new version of a dataset."""

    def paths(name):
        for side in ("old", "new"):
            (tmp_path / side).mkdir(exist_ok=True)
        return tmp_path / "old" / name, tmp_path / "new" / name

    return paths


@pytest.fixture(scope="session")
def compare():
    """Compare two datasets on disk, with no project around them."""

    def opened(path):
        files = path.rglob("*") if path.is_dir() else [path, *datasets.sidecars(str(path))]
        return datasets.opened(str(path), [str(file) for file in files if Path(file).is_file()])

    def compare(old, new, *key):
        with opened(old) as before, opened(new) as after:
            return datasets.compare(new.name, before, after, key, lambda _: None)

    return compare

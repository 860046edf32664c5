import pytest
from validation.edits import find, record, save


@pytest.fixture(autouse=True)
def _no_credentials_or_proxy(monkeypatch):
    for name in ("CSW_USERNAME", "CSW_PASSWORD", "CSW_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="session")
def _record(_ran):
    root = record()
    find(root, "lineage")[:] = [_ran.xml()]
    return root


@pytest.fixture
def project(ran, _record):
    """A project with a record of its lineage in record.xml."""
    save(_record, ran / "record.xml")
    return ran

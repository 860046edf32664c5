import os

import pytest
from projects import ENV, ROOT

OLDEST = ROOT / ".venv-oldest-dvc/bin"


@pytest.fixture(params=["newest", "oldest"])
def any_dvc(request, monkeypatch):
    """Run the test with each end of the range of DVC releases that we allow."""
    if request.param == "oldest":
        if not OLDEST.exists():
            pytest.skip("the oldest DVC is set up by `make test`")
        monkeypatch.setitem(ENV, "PATH", f"{OLDEST}{os.pathsep}{ENV['PATH']}")
    return request.param

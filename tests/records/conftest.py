import pytest

CONFIG = """\
title: Scaled readings
record:
  identifier: readings-1
  abstract: The readings, sorted and scaled.
  language: eng
  published: 2020-03-01
  metadata_date: 2020-03-02
  contact: {organisation: Example Survey, email: data@example.org}
"""


@pytest.fixture
def describe():
    """Give a project the least config that a record needs, and then some more lines."""
    return lambda project, more="": project.write({"metadata/lineage.yaml": CONFIG + more})

"""A record's date moves forward when anything else in it changes, and at no other time."""

import re
from datetime import UTC, datetime

import pytest
from lxml import etree
from projects import FRESH_RECORD

from dvc_iso_lineage import api
from dvc_iso_lineage.iso import host

CONFIG, RECORD = "metadata/lineage.yaml", "metadata/record.xml"


def written(project, **options):
    (file,) = api.record(folder=project.root, **options)
    return host.date(etree.parse(file).getroot())


@pytest.mark.parametrize("dialect", ["19139", "19115-3"])
def test_it_moves_with_each_change_and_only_then(wired, dialect):
    wired.write({CONFIG: FRESH_RECORD}).sh(f"echo 'dialect: {dialect}' >> {CONFIG}")
    dates = [written(wired)]
    for old, new in (("Made up", "Invented"), ("Invented", "Made up")):
        wired.edit(CONFIG, old, new)
        assert ("outdated-xml", RECORD) in wired.findings()
        dates.append(written(wired))
    assert dates == sorted(set(dates))
    wired.commit()
    wired.write({RECORD: wired.read(RECORD).replace("\n", "\r\n").encode()})
    assert written(wired) == dates[-1]
    (wired / RECORD).unlink()
    assert written(wired) == written(wired, output=wired / "copy.xml") == dates[-1]
    assert wired.git("diff") == ""


def test_a_project_with_no_receipt_needs_no_date(ran):
    start = datetime.now(UTC).replace(microsecond=0)
    assert written(ran.write({CONFIG: FRESH_RECORD})) >= start
    ran.write({RECORD: re.sub(r"(?<=<gco:DateTime>)\d{4}", "2021", ran.read(RECORD)).encode()})
    assert written(ran).year == 2021


def test_a_merged_copy_moves_when_its_original_is_edited(wired):
    wired.write({CONFIG: FRESH_RECORD}).tool("record", "-o", "mine.xml")
    first = written(wired.write({CONFIG: "record: {into: mine.xml, output: out.xml}"}))
    assert written(wired) == first
    wired.edit("mine.xml", "Made up", "Curated")
    assert written(wired) > first

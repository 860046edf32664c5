"""The table, in memory, and one case for each of its rows under real DVC."""

import re
from datetime import UTC, datetime
from itertools import product

import pytest
from projects import ROOT, TOOL

from dvc_iso_lineage.model.receipt import Basis, Change, ChangeKind, Receipt
from dvc_iso_lineage.project.opening import opened
from dvc_iso_lineage.trust.judge import TABLE, Evidence, Standing, judge

OF_DATA = (Change(ChangeKind.OUT, "out.txt"),)
OF_CODE = (Change(ChangeKind.DEP, "run.sh"),)


def receipt(basis, changes=()):
    time = datetime(2020, 1, 1, tzinfo=UTC)
    return Receipt(id="1", basis=basis, stage="s", signature="0", time=time, changes=changes)


def seen(basis, changes=()):
    return {
        "receipt": receipt(basis, changes),
        "data_changes": changes if changes == OF_DATA else (),
    }


REPRODUCED = {"reproduced": receipt(Basis.REPRODUCED)}
OTHER_OUTPUTS = {"other_outputs": OF_DATA}


@pytest.mark.parametrize(
    ("facts", "standing"),
    [
        (REPRODUCED, Standing.SOUND),
        (REPRODUCED | seen(Basis.LOCKED, OF_DATA), Standing.SOUND),
        (seen(Basis.MEASURED), Standing.SOUND),
        (seen(Basis.MEASURED) | OTHER_OUTPUTS, Standing.SOUND),
        (seen(Basis.MEASURED, OF_DATA), Standing.CHANGED),
        (seen(Basis.MEASURED, OF_CODE), Standing.REWORDED),
        (seen(Basis.LOCKED, OF_DATA), Standing.CHANGED),
        (seen(Basis.LOCKED, OF_DATA) | {"is_watched": False}, Standing.CHANGED),
        (seen(Basis.LOCKED, OF_CODE), Standing.REWORDED),
        (seen(Basis.NOTICED), Standing.UNWITNESSED),
        (seen(Basis.NOTICED) | OTHER_OUTPUTS, Standing.CHANGED),
        (seen(Basis.NOTICED) | {"is_watched": False}, Standing.BEFORE_ADOPTION),
        (OTHER_OUTPUTS, Standing.CHANGED),
        (OTHER_OUTPUTS | {"is_adopted": True}, Standing.BEFORE_ADOPTION),
        ({"is_wrapped": True}, Standing.CHANGED),
        ({"is_wrapped": True, "is_adopted": True}, Standing.CHANGED),
        ({"is_adopted": True}, Standing.BEFORE_ADOPTION),
        ({"is_watched": False}, Standing.BEFORE_ADOPTION),
        ({}, Standing.UNWITNESSED),
    ],
)
def test_the_standing_that_evidence_gives(facts, standing):
    assert judge(Evidence(**facts)).standing == standing


def test_only_a_run_that_was_seen_makes_an_entry_sound():
    receipts = ({}, seen(Basis.NOTICED), seen(Basis.LOCKED), seen(Basis.LOCKED, OF_CODE))
    for known, *flags in product(receipts, *[(False, True)] * 3):
        facts = dict(zip(("is_adopted", "is_watched", "is_wrapped"), flags, strict=True))
        assert judge(Evidence(**known, **facts)).standing != Standing.SOUND


def test_the_manual_prints_the_table():
    printed = (ROOT / "docs/judging.md").read_text().partition("|---|---|\n")[2].split("\n\n")[0]
    assert re.findall(r"\| (.*) \| (.*) \|", printed) == [(r.words, r.standing) for r in TABLE]


UNSEEN = "DVC_ISO_LINEAGE=0 dvc"
# For each row, the project to start from and what brings its stage `scale` to that row.
CASES = [
    ("ran", f"{TOOL} init; {TOOL} backfill scale"),
    ("wired", "true"),
    ("wired", "echo 9 > scaled.txt; dvc commit -f scale"),
    ("wired", "echo '# a note' >> scale.sh; dvc commit -f scale"),
    ("wired", f"echo 9 > scaled.txt; {UNSEEN} commit -f scale"),
    ("ran", f"sed -i 's/: sh scale/: {TOOL} run -- sh scale/' dvc.yaml; dvc commit -f scale"),
    ("ran", f"{TOOL} init"),
    ("wired", f"echo 'factor: 3' > params.yaml; {UNSEEN} repro -s scale"),
]


@pytest.mark.quick
@pytest.mark.parametrize("number", range(len(TABLE)))
def test_each_row_decides_a_real_case(request, number):
    start, script = CASES[number]
    with opened(request.getfixturevalue(start).sh(script).root) as project:
        evidence = project.local.judgements["scale"].evidence
    assert next(row for row in TABLE if row.holds(evidence)) is TABLE[number]

"""Measure `follow --events` on a growing history. Usage: events.py [EVENTS...]

A chain of 50 jobs runs again and again, and the project's source is a copy of its last table.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

JOBS = 50
CONFIG = {"sources": {"raw.txt": {"dataset": {"namespace": "db", "name": f"table-{JOBS}"}}}}


def event(number: int) -> dict[str, object]:
    job, time = number // 2 % JOBS, datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=number)
    return {
        "eventType": "COMPLETE" if number % 2 else "START",
        "eventTime": time.isoformat(),
        "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_OID, str(number // 2)))},
        "job": {"namespace": "etl", "name": f"job-{job}", "facets": {"sql": {"query": "x" * 500}}},
        "inputs": [{"namespace": "db", "name": name} for name in (f"table-{job}", "lookup")],
        "outputs": [{"namespace": "db", "name": f"table-{job + 1}"}],
    }


def measure(count: int, root: Path) -> str:
    shutil.copytree(Path(__file__).parent.parent / "tests/stored/2", root)
    (root / "metadata/lineage.yaml").write_text(json.dumps(CONFIG))
    with (root / "events").open("w") as file:
        file.writelines(f"{json.dumps(event(number))}\n" for number in range(count))
    command = [sys.executable, "-m", "dvc_iso_lineage", "follow", "--events", "events"]
    with subprocess.Popen(command, cwd=root) as process:
        _, status, used = os.wait4(process.pid, 0)
    assert not status
    size, seconds = (root / "events").stat().st_size, used.ru_utime + used.ru_stime
    return f"{count:,} events, {size >> 20} MiB: {seconds:.1f} s of CPU, {used.ru_maxrss >> 10} MiB"


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or ["10000", "1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            print(measure(count, Path(folder, "project")))

"""Run an example under real DVC, in a folder of its own, and show the lineage that it gets."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lxml import etree

EXAMPLES = Path(__file__).parent
ENV = {
    **os.environ,
    # The stages call `python`, which must be the one that has the packages.
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "DVC_NO_ANALYTICS": "1",
    "CI": "1",  # `dvc init` would look for an update before that can be turned off.
}


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, env=ENV, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"`{' '.join(command)}` failed in {folder}:\n{done.stdout}{done.stderr}")
    return done.stdout


def show(folder: Path, *command: str) -> str:
    print("$", *command, flush=True)
    return run(folder, *command)


def commit(folder: Path, message: str) -> None:
    run(folder, "git", "add", "--all")
    run(folder, "git", "commit", "--no-gpg-sign", "--message", message)


def set_up(example: Path, folder: Path) -> None:
    shutil.copytree(example, folder, dirs_exist_ok=True)
    run(folder, "git", "init", "--initial-branch=main")
    run(folder, "git", "config", "user.name", "Example")
    run(folder, "git", "config", "user.email", "demo@example.org")
    run(folder, "dvc", "init")
    with (folder / ".dvc/config").open("a", encoding="utf-8") as config:
        config.write("[core]\n    analytics = false\n    check_update = false\n")
    if (folder / "make_data.py").exists():  # It prints the files that it makes.
        show(folder, "dvc", "add", *show(folder, "python", "make_data.py").splitlines())


def main() -> None:
    names = sorted(file.parent.name for file in EXAMPLES.glob("*/dvc.yaml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=names)
    parser.add_argument("folder", nargs="?", type=Path, help="default: a new temporary folder")
    given = parser.parse_args()
    folder = (given.folder or Path(tempfile.mkdtemp(prefix=f"{given.name}-"))).resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        parser.error(f"{folder} is in use. Name a new or an empty folder.")

    set_up(EXAMPLES / given.name, folder)
    show(folder, "dvc-iso-lineage", "init")
    commit(folder, "Set up the pipeline")
    show(folder, "dvc", "repro")
    commit(folder, "Run the pipeline")
    print(show(folder, "dvc-iso-lineage", "check"))
    statement = etree.parse(folder / "metadata/lineage.xml").findtext("{*}statement/*")
    print(f"The statement in metadata/lineage.xml:\n\n{statement}\n")
    written = ", ".join(f"metadata/{file.name}" for file in sorted(folder.glob("metadata/*.xml")))
    print(f"The project is in {folder}. See {written}.")


if __name__ == "__main__":
    main()

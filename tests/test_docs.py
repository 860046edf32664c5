"""The manual is held to the product."""

import json
import re

import click
import config_schema
import jsonschema
import pytest
import yaml
from projects import ROOT

from dvc_iso_lineage import api
from dvc_iso_lineage.cli.main import main
from dvc_iso_lineage.model.config import Config, RecordConfig
from dvc_iso_lineage.model.finding import Code

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md")), *ROOT.glob("examples/*/README.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def page(name):
    return (ROOT / f"docs/{name}.md").read_text()


@pytest.mark.parametrize("file", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.stem)
def test_the_commands_of_a_page_run_in_order(forest, file):
    commands = re.findall(r"^\$ (.*)", "".join(blocks(file, "console")), re.MULTILINE)
    assert commands
    for command in commands:
        forest.sh(command, status=int(command.endswith("# exits 1")))


def test_the_library_example_runs(forest):
    (code,) = blocks(ROOT / "docs/reference/library.md", "python")
    assert "4 report ['results/carbon.gpkg'" in forest.run("python", "-c", code).stdout


def assert_shown(shown, real):
    """Each line that is shown is in the real text. `...` stands for anything, as do versions."""
    for line in shown.splitlines():
        parts = re.split(r"\.\.\.|\b3\.\d+\.\d+", line)
        assert re.search(".*".join(map(re.escape, parts)), real), line


def test_the_readme_shows_real_output(empty):
    (stage,) = blocks(ROOT / "README.md", "yaml")
    lineage, session = blocks(ROOT / "README.md", "text")
    carbon = "  carbon: {cmd: python carbon.py, deps: [carbon.py], outs: [carbon.csv]}\n"
    empty.write(
        {
            "dvc.yaml": f"stages:\n{carbon}{stage}",
            "carbon.py": 'open("carbon.csv", "w").write(open("factors.csv").read())',
            "factors.csv": "oak,0.48\n",
        }
    ).sh("dvc repro").commit()
    assert_shown(lineage, empty.read("metadata/lineage.xml"))
    for command, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", session):
        assert_shown(shown, empty.run("sh", "-c", command, status=int("Failed" in shown)).stdout)


def test_the_gitlab_job_has_no_rules_and_compares_a_branch_with_its_base(wired, tmp_path_factory):
    job = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text())["lineage"]
    # With these, GitLab would put it in a pipeline apart from the jobs that have none.
    assert not {"rules", "only", "except"} & job.keys()
    wired.sh("git branch trunk; git checkout -qb topic; echo 7 >> raw.txt; dvc repro").commit()
    clone = tmp_path_factory.mktemp("runner")
    wired.git("clone", "-q", "--single-branch", ".", clone)
    script = "\n".join(line for line in job["script"] if not line.startswith("pip "))
    assert "Passed" in wired.run("sh", "-ec", script, cwd=clone, CI_DEFAULT_BRANCH="trunk").stdout
    assert "raw.txt" in (clone / "lineage.md").read_text()


def test_every_command_option_finding_key_and_function_is_described():
    assert [name for name in main.commands if f"`{name}`" not in page("reference/commands")] == []
    options = (param for command in main.commands.values() for param in command.params)
    shown = (option for option in options if isinstance(option, click.Option) and not option.hidden)
    assert {option.opts[-1] for option in shown if not option.help} == {"--format"}
    assert [code for code in Code if f"| `{code}` |" not in page("check")] == []
    config, library = page("reference/config"), page("reference/library")
    assert [key for key in Config.__struct_fields__ if f"`{key}`" not in config] == []
    assert [
        key for key in RecordConfig.__struct_fields__ if f"`{key}`" not in page("records")
    ] == []
    assert [n for n in api.__all__ if f"`{getattr(api, n).__name__}(" not in library] == []


@pytest.mark.parametrize("file", PAGES, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text()):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings}


def test_the_json_schema_is_current_and_agrees_with_the_product(wired):
    shipped = (wired / wired.tool("schemas", "config").stdout.strip()).read_text()
    assert shipped == config_schema.text(), "Run `make schema`."
    validator = jsonschema.Draft202012Validator(json.loads(shipped))
    examples = [file.read_text() for file in ROOT.glob("examples/*/metadata/lineage.yaml")]
    pages = ("reference/config", "secrets", "languages", "records")
    documented = [text for page in pages for text in blocks(ROOT / f"docs/{page}.md", "yaml")]
    for text in (wired.read("metadata/lineage.yaml"), *examples, *documented):
        validator.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
        wired.write({"metadata/lineage.yaml": text}).tool("emit", "-o", "-")
    assert not validator.is_valid({"titel": "x"})


def test_the_pre_commit_hooks_run(wired):
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        files = [f for f in wired.git("ls-files").split() if re.search(hook.get("files", "^$"), f)]
        assert wired.run(*hook["entry"].split(), *files).stdout

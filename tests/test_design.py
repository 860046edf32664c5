import ast
import json
import re
from graphlib import TopologicalSorter

import pytest
from projects import ROOT

PACKAGE = ROOT / "dvc_iso_lineage"
# A package imports only from itself and from the lines below it.
LAYERS = [
    {"__main__"},
    {"cli", "plugin"},
    {"api"},
    {"commands"},
    {"exports"},
    {"records", "runs", "stage", "diff", "catalogue", "releases"},
    {"geodata"},
    {"project", "validation"},
    {"iso", "audit", "reports"},
    {"graph", "text", "masking", "files"},
    {"trust", "git"},
    {"model", "errors", "__init__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imports():
    """Yield each module with each name that it imports, also inside functions."""
    for file in PACKAGE.rglob("*.py"):
        module = ".".join(file.relative_to(PACKAGE).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((module, f"{node.module}.{name.name}") for name in node.names)
            elif isinstance(node, ast.Import):
                yield from ((module, name.name) for name in node.names)


def test_imports_point_one_way():
    ours = [(m, name) for m, name in imports() if name.startswith("dvc_iso_lineage.")]
    pairs = {(module.split(".")[0], name.split(".")[1]) for module, name in ours}
    assert ("cli", "api") in pairs
    assert {(a, b) for a, b in pairs if a != b and DEPTH[a] >= DEPTH[b]} == set()


def test_no_module_is_in_a_cycle():
    modules = {module for module, _ in imports()}
    order = TopologicalSorter()
    for module, name in imports():
        inner = name.removeprefix("dvc_iso_lineage.")
        if inner != name:
            order.add(module, inner if inner in modules else inner.rpartition(".")[0])
    assert "cli.main" in order.static_order()  # It raises if there is a cycle.


def test_the_architecture_page_has_every_package_in_its_layer():
    table = (ROOT / "docs/architecture.md").read_text().partition("## Packages")[2].split("##")[0]
    rows = [set(re.findall(r"`(\w+)`", row)) for row in re.findall(r"(?m)^\| (`.*?) \|", table)]
    assert rows == [layer - {"__init__"} for layer in LAYERS[1:]]
    tops = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    assert {name.removesuffix(".py") for name in tops} == {*DEPTH}


def test_judging_and_wording_do_no_input_or_output():
    pure = ("model.", "graph.", "trust.", "text.", "masking.", "audit.", "iso.", "reports.")
    io = ("os", "pathlib", "shutil", "subprocess", "dvc_iso_lineage.files", "dvc_iso_lineage.git")
    found = [(m, name) for m, name in imports() if m.startswith(pure)]
    assert found
    assert [
        (m, name) for m, name in found if f"{name}.".startswith(tuple(f"{e}." for e in io))
    ] == []


@pytest.mark.parametrize(
    ("libraries", "allowed"),
    [
        ({"dvc", "dvc_data"}, ("project.dvcfiles.dvc_", "plugin.")),
        ({"click", "rich"}, ("cli.",)),
        ({"yaml"}, ("files.", "stage.")),
        ({"openlineage", "requests"}, ("catalogue.",)),
        ({"subprocess"}, ("git", "runs.", "stage.", "releases.signing")),
    ],
)
def test_libraries_stay_where_they_belong(libraries, allowed):
    users = {module for module, name in imports() if name.split(".")[0] in libraries}
    assert users
    assert {module for module in users if not module.startswith(allowed)} == set()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "msgspec lxml yaml dvc rich"),
        (["emit"], "dvc.repo ruamel pyparsing rich pyproj rasterio xmlschema prov networkx"),
    ],
)
def test_heavy_libraries_load_only_where_needed(ran, arguments, unwanted):
    script = (
        "import json, sys; from dvc_iso_lineage.cli.main import main; "
        "main(standalone_mode=False); print(); print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(ran.run("python", "-c", script, *arguments).stdout.splitlines()[-1])
    assert "click" in loaded
    assert set(unwanted.split()) & set(loaded) == set()


def test_the_shell_completes_commands_and_options(folder):
    def complete(words):
        asking = {"COMP_WORDS": f"dvc-iso-lineage {words}", "COMP_CWORD": str(len(words.split()))}
        return folder.tool(_DVC_ISO_LINEAGE_COMPLETE="bash_complete", **asking).stdout

    assert complete("tr") == "plain,trace\n"
    assert complete("emit --dialect 1913") == "plain,19139\n"

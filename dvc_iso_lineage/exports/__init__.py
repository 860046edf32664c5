"""Write the lineage in formats other than ISO. `--help` reads this table, so it imports nothing."""

from typing import NamedTuple


class Format(NamedTuple):
    # The file in this folder, and the function in it that takes a `Subject`.
    module: str
    function: str = "render"
    # The extra that it needs.
    extra: str | None = None
    # Whether the function gives several files by name, instead of one text.
    is_folder: bool = False


# The first is the default.
FORMATS = {
    "json": Format("json_graph"),
    "html": Format("html.page"),
    "mermaid": Format("mermaid"),
    "dot": Format("dot"),
    "prov-json": Format("w3c_prov", "as_json"),
    "prov-n": Format("w3c_prov", "as_notation"),
    "openlineage": Format("openlineage"),
    "parquet": Format("parquet", extra="parquet", is_folder=True),
}

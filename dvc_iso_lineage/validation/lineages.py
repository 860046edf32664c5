"""Find the lineage in a document, in any dialect."""

from __future__ import annotations

from lxml import etree


def of_dataset(root: etree._Element) -> list[etree._Element]:
    """List the lineages of the data as a whole, leaving out those of a repository or a tile."""
    every = list(root.iter("{*}LI_Lineage"))
    return [lineage for lineage in every if _scope(lineage) in ("dataset", "series")] or every


def _scope(lineage: etree._Element) -> str | None:
    # In ISO 19139 the scope is on the enclosing quality section. In 19115-3 it is on the lineage.
    holder = next(lineage.iterancestors("{*}DQ_DataQuality"), lineage)
    code = holder.find("{*}scope/*/{*}level/*")
    return "dataset" if code is None else code.get("codeListValue")

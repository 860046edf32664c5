"""Map the ways to get a dataset, so that each link keeps its own format in a catalogue."""

from typing import Any

from dvc_iso_lineage.iso.tree import UNKNOWN, Code, Node
from dvc_iso_lineage.iso.words import Words
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.model.record_config import Distribution, RecordConfig
from dvc_iso_lineage.text.wording import visible


def formats(about: RecordConfig, geodata: Geodata) -> tuple[str, ...]:
    """Name every format in which the dataset is offered."""
    offered = [name for link in about.links for name in _formats(link, geodata)]
    return tuple(dict.fromkeys([*geodata.formats * bool(about.format or not offered), *offered]))


def _formats(link: Distribution, geodata: Geodata) -> tuple[str, ...]:
    return (link.format,) if link.format else geodata.formats * (link.function == "download")


def tree(about: RecordConfig, geodata: Geodata, words: Words, distributor: Any) -> Node | None:
    every, version = formats(about, geodata), words.line(about.format_version)

    def form(name: str) -> Node:
        edition = version if name in geodata.formats else ""
        properties = {"version": edition, "unversioned": not edition and UNKNOWN}
        return Node("Format", properties | {"name": words.line(name)})

    # In ISO 19139 a link has a format of its own only within a distributor. CKAN reads those
    # links only if there are no others, so either all go there or none does.
    differ = any(_formats(link, geodata) not in ((), every) for link in about.links)
    transfers, distributors = [], []
    for link in about.links:
        own = [form(name) for name in _formats(link, geodata) if differ]
        transfers.append(
            transfer := Node("Transfer", {"onLine": _link(link, words), "format": own})
        )
        parts = {"contact": distributor, "format": own, "transfer": transfer}
        distributors.append(Node("Distributor", parts))
    properties = {
        "distributionFormat": [*map(form, every)],
        "distributor": differ and distributors,
        "transferOptions": not differ and transfers,
        "everyTransfer": transfers,
    }
    return Node("Distribution", properties) if every or transfers else None


def _link(link: Distribution, words: Words) -> Node:
    properties = {
        "url": visible(link.url or ""),
        "protocol": words.line(link.protocol),
        "name": words.line(link.name),
        "description": words.lines(link.description),
        "function": link.function and Code("CI_OnLineFunctionCode", link.function),
    }
    return Node("Link", properties)

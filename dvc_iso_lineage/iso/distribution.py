"""Map the ways to get a dataset, so that each link keeps its own format in a catalogue."""

from typing import Any

from dvc_iso_lineage.iso.tree import UNKNOWN, Code, Node
from dvc_iso_lineage.iso.words import Words
from dvc_iso_lineage.model.geodata import Geodata
from dvc_iso_lineage.model.record_config import Distribution, RecordConfig
from dvc_iso_lineage.text.wording import visible


def formats(about: RecordConfig, geodata: Geodata) -> tuple[str, ...]:
    """Name the formats of the dataset as a whole. They apply to each link that names none."""
    links = _links(about)
    own = tuple(each.format for each in links if each.format)
    is_needed = about.format or any(e.function == "download" and not e.format for e in links)
    return geodata.formats if is_needed else own[:1] or geodata.formats


def tree(about: RecordConfig, geodata: Geodata, words: Words, distributor: Any) -> Node | None:
    shared, links = formats(about, geodata), _links(about)
    version = words.line(about.format_version)

    def form(name: str) -> Node:
        edition = version if name in geodata.formats else ""
        properties = {"version": edition, "unversioned": not edition and UNKNOWN}
        return Node("Format", properties | {"name": words.line(name)})

    common, apart, every = [], [], []
    for link in links:
        own = link.format and form(link.format)
        every.append(transfer := Node("Transfer", {"onLine": _link(link, words), "format": own}))
        # In ISO 19139 a link has a format of its own only within a distributor. INSPIRE and
        # older readers look for links outside of those, so the others stay there.
        if link.format and (link.format,) != shared:
            parts = {"contact": distributor, "format": own, "transfer": transfer}
            apart.append(Node("Distributor", parts))
        else:
            common.append(transfer)
    properties = {
        "distributionFormat": [*map(form, shared)],
        "distributor": apart,
        "transferOptions": common,
        "everyTransfer": every,
    }
    return Node("Distribution", properties) if shared or links else None


def _links(about: RecordConfig) -> list[Distribution]:
    return [each for each in about.distributions or () if isinstance(each, Distribution)]


def _link(link: Distribution, words: Words) -> Node:
    properties = {
        "url": visible(link.url or ""),
        "protocol": words.line(link.protocol),
        "name": words.line(link.name),
        "description": words.lines(link.description),
        "function": link.function and Code("CI_OnLineFunctionCode", link.function),
    }
    return Node("Link", properties)

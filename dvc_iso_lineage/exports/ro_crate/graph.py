"""The flat list of entities that a crate is."""

from dvc_iso_lineage.exports.deposit import Json, known
from dvc_iso_lineage.text import identifiers

METADATA = "ro-crate-metadata.json"


class Graph:
    def __init__(self) -> None:
        self.entities: dict[str, Json] = {}

    def add(self, id: str, kind: str | list[str], /, **properties: object) -> Json:
        """Describe an entity, or add to its description, and return a reference to it."""
        entity = self.entities.setdefault(id, {"@id": id, "@type": kind})
        for key, value in known(properties).items():
            if isinstance(value, list):
                distinct = [*{str(each): each for each in value}.values()]
                value = distinct if distinct[1:] else distinct[0]
            entity.setdefault(key, value)
        return {"@id": id}

    def named(self, kind: str, name: str, /, **properties: object) -> Json:
        """Add an entity that has no address of its own. It gets the id that it has in PROV."""
        return self.add(f"#{identifiers.named(kind.lower(), name)}", kind, name=name, **properties)

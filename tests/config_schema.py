"""Print the config's JSON Schema. `make schema` saves it, and a test holds it to the model."""

import json

import msgspec

from dvc_iso_lineage.model.config import Config


def as_typed(schema):
    """An editor reads `19139` as a number and an empty key as null. The product reads text."""
    if isinstance(schema, list):
        return [*map(as_typed, schema)]
    if not isinstance(schema, dict):
        return schema
    schema = {key: as_typed(value) for key, value in schema.items()}
    if schema.get("type") == "string":
        schema["type"] = ["string", "number"]
    elif schema.get("type") in ("object", "array"):
        schema["type"] = [schema["type"], "null"]
    if "anyOf" in schema:  # Releases of msgspec differ in the order.
        schema["anyOf"].sort(key=lambda each: (each.get("type") == "null", "$ref" in each))
    if "enum" in schema:
        schema["enum"] += [int(value) for value in schema["enum"] if value.isdigit()]
    return schema


def text():
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema = msgspec.json.schema(Config)
    # Older releases of msgspec leave out the keys of a map.
    severity = schema["$defs"]["Config"]["properties"]["severity"]
    severity.pop("propertyNames", None)
    severity["propertyNames"] = {"$ref": "#/$defs/Code"}
    return json.dumps(draft | as_typed(schema), indent=2) + "\n"


if __name__ == "__main__":
    print(text(), end="")

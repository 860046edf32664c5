"""Where the product keeps its files, from the root."""

FOLDER = "metadata"
CONFIG = f"{FOLDER}/lineage.yaml"
LINEAGE = f"{FOLDER}/lineage.xml"
RECORD = f"{FOLDER}/record.xml"
RECORDS = f"{FOLDER}/records"
GEODATA = f"{FOLDER}/geodata"
RECEIPTS = f"{FOLDER}/receipts"
DISCLOSURES = f"{FOLDER}/disclosures"
PIPELINE = f"{FOLDER}/dvc.yaml"
ATTRIBUTES = f"{FOLDER}/.gitattributes"
ANCHOR = f"{FOLDER}/.anchor"


def address(pipeline: str, name: str) -> str:
    """Name a stage as DVC does from the root."""
    return name if pipeline == "dvc.yaml" else f"{pipeline}:{name}"


def lock_of(pipeline: str) -> str:
    return pipeline.removesuffix("yaml") + "lock"

"""Where we keep our files, from the project's root, and how DVC names a stage and its lock."""

FOLDER = "metadata"
CONFIG = f"{FOLDER}/lineage.yaml"
LINEAGE = f"{FOLDER}/lineage.xml"
RECORD = f"{FOLDER}/record.xml"
RECORDS = f"{FOLDER}/records"
GEODATA = f"{FOLDER}/geodata"
RECEIPTS = f"{FOLDER}/receipts"
HISTORY = f"{FOLDER}/history"
DISCLOSURES = f"{FOLDER}/disclosures"
IMPORTS = f"{FOLDER}/imports"
RELEASES = f"{FOLDER}/releases"
ATTRIBUTES = f"{FOLDER}/.gitattributes"
# The folders of stored facts: those that our stage adds to, and all of them.
GENERATED = (RECEIPTS, HISTORY, GEODATA)
STORES = (*GENERATED, DISCLOSURES, IMPORTS, RELEASES)
# Every receipt of this clone, whether or not Git gets it.
KEPT = ".dvc/tmp/lineage-receipts"
# DVC sets this for the commands of an experiment.
IN_EXPERIMENT = "DVC_EXP_BASELINE_REV"
# `init` sets DVC_ISO_LINEAGE to this, and the plugin answers by printing it.
ROLL_CALL = "dvc-iso-lineage-is-here"


def address(pipeline: str, name: str) -> str:
    """Name a stage as DVC does from the root."""
    return name if pipeline == "dvc.yaml" else f"{pipeline}:{name}"


def parts_of(stage: str) -> tuple[str, str]:
    """Undo `address`: give a stage's dvc.yaml and its name."""
    folder, file, name = stage.partition("dvc.yaml:")
    return (f"{folder}dvc.yaml", name) if file else ("dvc.yaml", stage)


def group_of(stage: str) -> str:
    """Cut a foreach member's key off its address. A folder's name may hold an @ too."""
    name = stage.partition("dvc.yaml:")[2] or stage
    return stage.removesuffix(name) + (name.partition("@")[0] or name)


def lock_of(pipeline: str) -> str:
    return pipeline.removesuffix("yaml") + "lock"

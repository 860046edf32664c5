"""ISO 19115-2, which adds outputs and processing information to ISO 19139."""

from dvc_iso_lineage.iso.dialects import gmd
from dvc_iso_lineage.iso.dialects.table import Tables, extended
from dvc_iso_lineage.iso.namespaces import GMI, GMI_1

LINEAGE = extended(
    gmd.LINEAGE,
    {"gmi": GMI},
    {
        "ProcessStep": """gmi:LE_ProcessStep gmd:description gmd:rationale gmd:dateTime
            gmd:processor gmd:source intermediate=gmd:source processingInformation output""",
        "Product": "gmi:LE_Source gmd:description gmd:sourceCitation",
        "Processing": "gmi:LE_Processing identifier softwareReference runTimeParameters",
    },
)
RECORD = extended(
    LINEAGE,
    gmd.RECORD_NAMESPACES,
    gmd.RECORD_CLASSES | {"Record": f"gmi:MI_Metadata {gmd.RECORD_PROPERTIES}"},
    gmd.RECORD.code_prefixes,
)

TABLES = Tables(
    lineage=LINEAGE,
    record=RECORD,
    standard=("ISO 19115-2", "2009"),
    hosts={
        f"{{{GMI}}}MI_Metadata": RECORD,
        f"{{{GMI_1}}}MI_Metadata": extended(RECORD, {"gmi": GMI_1}),
    },
    # These are ISO 19139 documents too. The namespaces that they use determine the edition.
    schemas={f"{{{GMI}}}MI_Metadata": "19139", f"{{{GMI_1}}}MI_Metadata": "19139"},
    other_editions=("19115-2-gmi1",),
)

"""ISO 19115-3, the XML of ISO 19115-1:2014. The names and their order are from its XSDs."""

from dvc_iso_lineage.iso.dialects.table import (
    CODES,
    CONSTRAINTS,
    COPY,
    EDGES,
    EXTENT,
    LANGUAGE,
    LINK,
    REPORT,
    RESOLUTION,
    SHARED,
    Table,
    Tables,
    extended,
)
from dvc_iso_lineage.iso.namespaces import GML, PART_3, XLINK, XSI

_LINEAGE = Table(
    namespaces={
        "mrl": f"{PART_3}mrl/2.0",
        "cit": f"{PART_3}cit/2.0",
        "mcc": f"{PART_3}mcc/1.0",
        "gco": f"{PART_3}gco/1.0",
        "gml": GML,
        "xlink": XLINK,
    },
    classes={
        "Lineage": "mrl:LI_Lineage statement source processStep",
        "ProcessStep": """mrl:LE_ProcessStep description rationale dateTime=stepDateTime processor
            source intermediate=source processingInformation output""",
        "Source": "mrl:LI_Source description sourceCitation sourceStep",
        "Product": "mrl:LE_Source description sourceCitation",
        "Processing": "mrl:LE_Processing identifier softwareReference parameter",
        "Parameter": """mrl:LE_ProcessParameter name=name/gco:MemberName/gco:aName
            type=name/gco:MemberName/gco:attributeType/gco:TypeName/gco:aName
            direction description optionality repeatability value""",
        "Instant": "gml:TimeInstant time=timePosition/.",
        "Citation": "cit:CI_Citation title alternateTitle edition identifier otherCitationDetails",
        "Identifier": "mcc:MD_Identifier code codeSpace",
        "Responsibility": """cit:CI_Responsibility role organisation=party/CI_Organisation/name
            email=party/CI_Organisation/contactInfo/CI_Contact/address/CI_Address/electronicMailAddress""",
    },
    code_lists="https://standards.iso.org/iso/19115/resources/Codelists/cat/codelists.xml",
    code_prefixes={"CI_RoleCode": "cit"},
)

_RECORD_CLASSES = SHARED | {
    "Record": """mdb:MD_Metadata identifier=metadataIdentifier/mcc:MD_Identifier/mcc:code
        locale=defaultLocale parentMetadata level=metadataScope/MD_MetadataScope/resourceScope
        levelName=metadataScope/MD_MetadataScope/name contact dateInfo
        standard=metadataStandard/cit:CI_Citation/cit:title
        edition=metadataStandard/cit:CI_Citation/cit:edition otherLocale referenceSystemInfo
        identificationInfo distributionInfo reports=dataQualityInfo lineage=resourceLineage""",
    "Locale": "lan:PT_Locale language characterEncoding",
    "FreeText": "lan:PT_FreeText textGroup",
    "Copy": f"lan:LocalisedCharacterString {COPY}",
    "Identification": """mri:MD_DataIdentification citation abstract purpose pointOfContact
        spatialRepresentationType spatialResolution topicCategory extent
        frequency=resourceMaintenance/mmi:MD_MaintenanceInformation/mmi:maintenanceAndUpdateFrequency
        thumbnail=graphicOverview/mcc:MD_BrowseGraphic/mcc:fileName descriptiveKeywords
        resourceConstraints locale=defaultLocale""",
    "DatedCitation": """cit:CI_Citation title date edition
        uri=identifier/mcc:MD_Identifier/mcc:code series=series/CI_Series/name""",
    "Date": "cit:CI_Date date dateType",
    "Keywords": "mri:MD_Keywords keyword thesaurusName",
    "Constraints": f"mco:MD_LegalConstraints {CONSTRAINTS}",
    "Resolution": f"mri:MD_Resolution {RESOLUTION}",
    "Extent": f"gex:EX_Extent {EXTENT}",
    "Box": f"gex:EX_GeographicBoundingBox {EDGES}",
    "ReferenceSystem": """mrs:MD_ReferenceSystem
        code=referenceSystemIdentifier/mcc:MD_Identifier/mcc:code""",
    "Distribution": "mrd:MD_Distribution distributionFormat everyTransfer=transferOptions",
    "Transfer": "mrd:MD_DigitalTransferOptions onLine format=distributionFormat",
    "Link": f"cit:CI_OnlineResource url=linkage {LINK}",
    "Format": """mrd:MD_Format name=formatSpecificationCitation/cit:CI_Citation/cit:title
        version=formatSpecificationCitation/cit:CI_Citation/cit:edition""",
    "Quality": "mdq:DQ_DataQuality level=scope/mcc:MD_Scope/mcc:level report",
    "Conformity": f"mdq:DQ_DomainConsistency {REPORT}",
    "Lineage": "mrl:LI_Lineage statement level=scope/mcc:MD_Scope/mcc:level source processStep",
    "Source": """mrl:LI_Source description sourceReferenceSystem sourceCitation
        level=scope/mcc:MD_Scope/mcc:level extent=scope/mcc:MD_Scope/mcc:extent sourceStep""",
    "Anchor": "gcx:Anchor link=@xlink:href text=.",
    "Language": f"lan:LanguageCode {LANGUAGE}",
    "Topic": "mri:MD_TopicCategoryCode code=.",
}


_RECORD = extended(
    _LINEAGE,
    {"mdb": f"{PART_3}mdb/2.0", "mdq": "http://standards.iso.org/iso/19157/-2/mdq/1.0"}
    | {prefix: f"{PART_3}{prefix}/1.0" for prefix in "gcx gex lan mco mmi mrd mri mrs".split()}
    | {"xsi": XSI},
    _RECORD_CLASSES,
    CODES,
)
# The first edition has no structured parameters.
_FIRST_EDITION = extended(
    _RECORD,
    {prefix: f"{PART_3}{prefix}/1.0" for prefix in ("mdb", "mrl", "cit")},
    {
        "Processing": """mrl:LE_Processing identifier softwareReference procedureDescription
            runTimeParameters"""
    },
)

TABLES = Tables(
    lineage=_LINEAGE,
    record=_RECORD,
    standard=("ISO 19115-1", "2014"),
    hosts={
        f"{{{PART_3}mdb/2.0}}MD_Metadata": _RECORD,
        f"{{{PART_3}mdb/1.0}}MD_Metadata": _FIRST_EDITION,
    },
    schemas={
        f"{{{PART_3}mrl/2.0}}LI_Lineage": "19115-3",
        f"{{{PART_3}mdb/2.0}}MD_Metadata": "19115-3",
        f"{{{PART_3}mrl/1.0}}LI_Lineage": "19115-3-mdb1",
        f"{{{PART_3}mdb/1.0}}MD_Metadata": "19115-3-mdb1",
    },
    other_editions=("19115-3-mdb1",),
)

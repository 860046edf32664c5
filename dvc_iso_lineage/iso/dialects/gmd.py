"""ISO 19139, the XML of ISO 19115:2003. The names and their order are from its XSDs."""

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
from dvc_iso_lineage.iso.namespaces import GMD, GML, GMX, ISO_2005, XLINK, XSI

LINEAGE = Table(
    namespaces={"gmd": GMD, "gco": f"{ISO_2005}/gco", "xlink": XLINK},
    classes={
        "Lineage": "gmd:LI_Lineage statement processStep source",
        "ProcessStep": "gmd:LI_ProcessStep description rationale dateTime processor source",
        "Source": "gmd:LI_Source description sourceCitation sourceStep",
        "Instant": "gco:DateTime time=.",
        "Citation": """gmd:CI_Citation title alternateTitle undated=date edition identifier
            otherCitationDetails""",
        "Identifier": """gmd:MD_Identifier codeSpace=authority/CI_Citation/title
            undated=authority/CI_Citation/date code""",
        "Responsibility": """gmd:CI_ResponsibleParty organisation=organisationName
            email=contactInfo/CI_Contact/address/CI_Address/electronicMailAddress role""",
    },
    code_lists="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml",
    code_prefixes={"CI_RoleCode": "gmd"},
)

RECORD_PROPERTIES = """identifier=gmd:fileIdentifier gmd:language gmd:characterSet
    parent=gmd:parentIdentifier level=gmd:hierarchyLevel levelName=gmd:hierarchyLevelName
    gmd:contact stamp=gmd:dateStamp standard=gmd:metadataStandardName
    edition=gmd:metadataStandardVersion locales=gmd:locale gmd:referenceSystemInfo
    gmd:identificationInfo gmd:distributionInfo quality=gmd:dataQualityInfo"""

RECORD_CLASSES = SHARED | {
    "Record": f"gmd:MD_Metadata {RECORD_PROPERTIES}",
    "Identification": """gmd:MD_DataIdentification citation abstract purpose pointOfContact
        frequency=resourceMaintenance/MD_MaintenanceInformation/maintenanceAndUpdateFrequency
        thumbnail=graphicOverview/MD_BrowseGraphic/fileName descriptiveKeywords resourceConstraints
        limitation=resourceConstraints spatialRepresentationType spatialResolution language
        topicCategory extent""",
    "DatedCitation": """gmd:CI_Citation title date undated=date edition
        uri=identifier/MD_Identifier/code series=series/CI_Series/name""",
    "Locale": "gmd:PT_Locale language=languageCode characterEncoding",
    "FreeText": "gmd:PT_FreeText textGroup",
    "Copy": f"gmd:LocalisedCharacterString {COPY}",
    "Limitation": "gmd:MD_Constraints useLimitation",
    "Date": "gmd:CI_Date date dateType",
    "Keywords": "gmd:MD_Keywords keyword thesaurusName",
    "Constraints": f"gmd:MD_LegalConstraints {CONSTRAINTS}",
    "Resolution": f"gmd:MD_Resolution {RESOLUTION}",
    "Extent": f"gmd:EX_Extent {EXTENT}",
    "Box": f"gmd:EX_GeographicBoundingBox {EDGES}",
    "ReferenceSystem": "gmd:MD_ReferenceSystem code=referenceSystemIdentifier/RS_Identifier/code",
    "Distribution": "gmd:MD_Distribution distributionFormat distributor transferOptions",
    "Distributor": """gmd:MD_Distributor contact=distributorContact format=distributorFormat
        transfer=distributorTransferOptions""",
    "Transfer": "gmd:MD_DigitalTransferOptions onLine",
    "Link": f"gmd:CI_OnlineResource url=linkage/URL/. {LINK}",
    "Format": "gmd:MD_Format name version unversioned=version",
    "Quality": "gmd:DQ_DataQuality level=scope/DQ_Scope/level report lineage",
    "Conformity": f"gmd:DQ_DomainConsistency {REPORT}",
    "Source": """gmd:LI_Source description sourceReferenceSystem sourceCitation
        extent=sourceExtent sourceStep""",
    "Anchor": "gmx:Anchor link=@xlink:href text=.",
    "Language": f"gmd:LanguageCode {LANGUAGE}",
    "Topic": "gmd:MD_TopicCategoryCode code=.",
}

RECORD_NAMESPACES = {"gmx": GMX, "gml": GML, "xsi": XSI}
RECORD = extended(LINEAGE, RECORD_NAMESPACES, RECORD_CLASSES, dict.fromkeys(CODES, "gmd"))

TABLES = Tables(
    lineage=LINEAGE,
    record=RECORD,
    standard=("ISO 19115", "2003/Cor.1:2006"),
    hosts={f"{{{GMD}}}MD_Metadata": RECORD},
    schemas={
        f"{{{GMD}}}{root}": "19139"
        for root in ("LI_Lineage", "MD_Metadata", "DS_Series", "DS_DataSet")
    },
    other_editions=("19139-2006",),
)

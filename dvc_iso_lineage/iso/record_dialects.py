"""What each dialect's table needs in addition for a whole record, and for a source's place."""

from msgspec import structs

from dvc_iso_lineage.iso import dialects
from dvc_iso_lineage.iso.dialects import GML, ISO_3, ISO_2005, Table
from dvc_iso_lineage.model.dialect import Dialect

_EDGES = """west=westBoundLongitude east=eastBoundLongitude south=southBoundLatitude
    north=northBoundLatitude"""
_RESOLUTION = "scale=equivalentScale/MD_RepresentativeFraction/denominator distance"
_EXTENT = "box=geographicElement period=temporalElement/EX_TemporalExtent/extent"
_CONSTRAINTS = "accessConstraints useConstraints otherConstraints"
_LANGUAGE = "list=@codeList code=@codeListValue code=."
_REPORT = """specification=result/DQ_ConformanceResult/specification
    explanation=result/DQ_ConformanceResult/explanation pass=result/DQ_ConformanceResult/pass"""
_SHARED = {
    "Distance": "gco:Distance unit=@uom value=.",
    "Period": """gml:TimePeriod start=beginPosition/. open=beginPosition/@indeterminatePosition
        end=endPosition/. unended=endPosition/@indeterminatePosition""",
}
_RECORD = """identifier=gmd:fileIdentifier gmd:language gmd:characterSet level=gmd:hierarchyLevel
    gmd:contact stamp=gmd:dateStamp standard=gmd:metadataStandardName
    edition=gmd:metadataStandardVersion gmd:referenceSystemInfo gmd:identificationInfo
    gmd:distributionInfo quality=gmd:dataQualityInfo"""

_GMD = _SHARED | {
    "Record": f"gmd:MD_Metadata {_RECORD}",
    "Identification": """gmd:MD_DataIdentification citation abstract purpose pointOfContact
        descriptiveKeywords resourceConstraints spatialRepresentationType spatialResolution language
        topicCategory extent""",
    "DatedCitation": "gmd:CI_Citation title date undated=date uri=identifier/MD_Identifier/code",
    "Date": "gmd:CI_Date date dateType",
    "Keywords": "gmd:MD_Keywords keyword thesaurusName",
    "Constraints": f"gmd:MD_LegalConstraints {_CONSTRAINTS}",
    "Resolution": f"gmd:MD_Resolution {_RESOLUTION}",
    "Extent": f"gmd:EX_Extent {_EXTENT}",
    "Box": f"gmd:EX_GeographicBoundingBox {_EDGES}",
    "ReferenceSystem": "gmd:MD_ReferenceSystem code=referenceSystemIdentifier/RS_Identifier/code",
    "Distribution": """gmd:MD_Distribution distributionFormat
        url=transferOptions/MD_DigitalTransferOptions/onLine/CI_OnlineResource/linkage/URL/.""",
    "Format": "gmd:MD_Format name version unversioned=version",
    "Quality": "gmd:DQ_DataQuality level=scope/DQ_Scope/level report lineage",
    "Conformity": f"gmd:DQ_DomainConsistency {_REPORT}",
    "Source": """gmd:LI_Source description sourceReferenceSystem sourceCitation
        extent=sourceExtent""",
    "Anchor": "gmx:Anchor link=@xlink:href text=.",
    "Language": f"gmd:LanguageCode {_LANGUAGE}",
    "Topic": "gmd:MD_TopicCategoryCode code=.",
}

_MDB = _SHARED | {
    "Record": """mdb:MD_Metadata identifier=metadataIdentifier/mcc:MD_Identifier/mcc:code
        locale=defaultLocale level=metadataScope/MD_MetadataScope/resourceScope contact dateInfo
        standard=metadataStandard/cit:CI_Citation/cit:title
        edition=metadataStandard/cit:CI_Citation/cit:edition referenceSystemInfo identificationInfo
        distributionInfo reports=dataQualityInfo lineage=resourceLineage""",
    "Locale": "lan:PT_Locale language characterEncoding",
    "Identification": """mri:MD_DataIdentification citation abstract purpose pointOfContact
        spatialRepresentationType spatialResolution topicCategory extent descriptiveKeywords
        resourceConstraints locale=defaultLocale""",
    "DatedCitation": "cit:CI_Citation title date uri=identifier/mcc:MD_Identifier/mcc:code",
    "Date": "cit:CI_Date date dateType",
    "Keywords": "mri:MD_Keywords keyword thesaurusName",
    "Constraints": f"mco:MD_LegalConstraints {_CONSTRAINTS}",
    "Resolution": f"mri:MD_Resolution {_RESOLUTION}",
    "Extent": f"gex:EX_Extent {_EXTENT}",
    "Box": f"gex:EX_GeographicBoundingBox {_EDGES}",
    "ReferenceSystem": """mrs:MD_ReferenceSystem
        code=referenceSystemIdentifier/mcc:MD_Identifier/mcc:code""",
    "Distribution": """mrd:MD_Distribution distributionFormat
        url=transferOptions/MD_DigitalTransferOptions/onLine/cit:CI_OnlineResource/cit:linkage""",
    "Format": """mrd:MD_Format name=formatSpecificationCitation/cit:CI_Citation/cit:title
        version=formatSpecificationCitation/cit:CI_Citation/cit:edition""",
    "Quality": "mdq:DQ_DataQuality level=scope/mcc:MD_Scope/mcc:level report",
    "Conformity": f"mdq:DQ_DomainConsistency {_REPORT}",
    "Lineage": "mrl:LI_Lineage statement level=scope/mcc:MD_Scope/mcc:level source processStep",
    "Source": """mrl:LI_Source description sourceReferenceSystem sourceCitation
        level=scope/mcc:MD_Scope/mcc:level extent=scope/mcc:MD_Scope/mcc:extent""",
    "Anchor": "gcx:Anchor link=@xlink:href text=.",
    "Language": f"lan:LanguageCode {_LANGUAGE}",
    "Topic": "mri:MD_TopicCategoryCode code=.",
}


def extended(
    table: Table,
    namespaces: dict[str, str],
    classes: dict[str, str] | None = None,
    code_prefixes: dict[str, str] | None = None,
) -> Table:
    return structs.replace(
        table,
        namespaces=table.namespaces | namespaces,
        classes=table.classes | (classes or {}),
        code_prefixes=table.code_prefixes | (code_prefixes or {}),
    )


_MORE = {"gmx": f"{ISO_2005}/gmx", **GML}
_CODES = {
    "CI_DateTypeCode": "cit",
    "MD_CharacterSetCode": "lan",
    "MD_RestrictionCode": "mco",
    "MD_ScopeCode": "mcc",
    "MD_SpatialRepresentationTypeCode": "mcc",
}
GMD = extended(dialects.GMD, _MORE, _GMD, dict.fromkeys(_CODES, "gmd"))
GMI = extended(
    dialects.GMI, _MORE, _GMD | {"Record": f"gmi:MI_Metadata {_RECORD}"}, GMD.code_prefixes
)
MDB = extended(
    dialects.MRL,
    {"mdb": f"{ISO_3}/mdb/2.0", "mdq": "http://standards.iso.org/iso/19157/-2/mdq/1.0"}
    | {prefix: f"{ISO_3}/{prefix}/1.0" for prefix in "gcx gex lan mco mrd mri mrs".split()},
    _MDB,
    _CODES,
)
# The first edition has no structured parameters.
MDB_1 = extended(
    MDB,
    {prefix: f"{ISO_3}/{prefix}/1.0" for prefix in ("mdb", "mrl", "cit")},
    {
        "Processing": """mrl:LE_Processing identifier softwareReference procedureDescription
            runTimeParameters"""
    },
)

TABLES = {Dialect.GMD: GMD, Dialect.GMI: GMI, Dialect.MRL: MDB}
# The standard that a record says it follows, and its edition.
STANDARDS = {
    Dialect.GMD: ("ISO 19115", "2003/Cor.1:2006"),
    Dialect.GMI: ("ISO 19115-2", "2009"),
    Dialect.MRL: ("ISO 19115-1", "2014"),
}

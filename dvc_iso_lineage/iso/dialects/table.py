"""The table format that defines a dialect, and the parts that all dialects share.

A class is written as its element, then its properties in order. A property is `name`, or
`name=path` if the dialect renames or wraps it. Each part of a path has the class's prefix unless it
gives its own. A final `.` means the element's text, and a final `@name` its attribute. A property
that a class does not list is left out of the XML, so the mapping also puts such facts into
descriptions.
"""

from msgspec import Struct, structs


class Table(Struct, frozen=True):
    namespaces: dict[str, str]
    classes: dict[str, str]
    # The address of the code lists, and the prefix of each list's element.
    code_lists: str
    code_prefixes: dict[str, str]


class Tables(Struct, frozen=True, kw_only=True):
    """Everything that is specific to one dialect."""

    # For a lineage by itself, and for a whole record.
    lineage: Table
    record: Table
    # The standard that a record says it follows, and its edition.
    standard: tuple[str, str]
    # By root tag: the table for merging into such a record.
    hosts: dict[str, Table]
    # By root tag: the XSD in schemas/profiles/iso that such a document is validated with.
    schemas: dict[str, str]
    # The XSDs of the dialect's other editions. Its own XSD has the dialect's name.
    other_editions: tuple[str, ...] = ()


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


EDGES = """west=westBoundLongitude east=eastBoundLongitude south=southBoundLatitude
    north=northBoundLatitude"""
RESOLUTION = "scale=equivalentScale/MD_RepresentativeFraction/denominator distance"
EXTENT = "box=geographicElement period=temporalElement/EX_TemporalExtent/extent"
CONSTRAINTS = "accessConstraints useConstraints otherConstraints"
LINK = "protocol name description function"
COPY = "locale=@locale text=."
LANGUAGE = "list=@codeList code=@codeListValue code=."
REPORT = """specification=result/DQ_ConformanceResult/specification
    explanation=result/DQ_ConformanceResult/explanation pass=result/DQ_ConformanceResult/pass"""
SHARED = {
    "Distance": "gco:Distance unit=@uom value=.",
    "Period": """gml:TimePeriod start=beginPosition/. open=beginPosition/@indeterminatePosition
        end=endPosition/. unended=endPosition/@indeterminatePosition""",
}
# The code lists of a record, each with its prefix in ISO 19115-3.
CODES = {
    "CI_DateTypeCode": "cit",
    "CI_OnLineFunctionCode": "cit",
    "MD_CharacterSetCode": "lan",
    "MD_MaintenanceFrequencyCode": "mmi",
    "MD_RestrictionCode": "mco",
    "MD_ScopeCode": "mcc",
    "MD_SpatialRepresentationTypeCode": "mcc",
}

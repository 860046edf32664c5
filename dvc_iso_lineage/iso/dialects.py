"""Each dialect's names and child order, from its XSDs.

A class is written as its element, then its properties in order. A property is `name`, or
`name=path` where the dialect has another name or wraps it. A step of a path has the class's
prefix unless it gives its own, a last step `.` is the element's text, and `@name` its attribute. A
property that a class does not list is left out, so the mapping also puts such facts into
descriptions.
"""

from msgspec import Struct

from dvc_iso_lineage.model.dialect import Dialect


class Table(Struct, frozen=True):
    namespaces: dict[str, str]
    classes: dict[str, str]
    # The address of the code lists, and the prefix of each list's element.
    code_lists: str
    code_prefixes: dict[str, str]


XLINK = {"xlink": "http://www.w3.org/1999/xlink"}
GML = {"gml": "http://www.opengis.net/gml/3.2"}
ISO_2005 = "http://www.isotc211.org/2005"
ISO_3 = "http://standards.iso.org/iso/19115/-3"

GMD = Table(
    namespaces={"gmd": f"{ISO_2005}/gmd", "gco": f"{ISO_2005}/gco", **XLINK},
    classes={
        "Lineage": "gmd:LI_Lineage statement processStep source",
        "ProcessStep": "gmd:LI_ProcessStep description rationale dateTime processor source",
        "Source": "gmd:LI_Source description sourceCitation",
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

GMI = Table(
    namespaces=GMD.namespaces | {"gmi": f"{ISO_2005}/gmi"},
    classes=GMD.classes
    | {
        "ProcessStep": """gmi:LE_ProcessStep gmd:description gmd:rationale gmd:dateTime
            gmd:processor gmd:source intermediate=gmd:source processingInformation output""",
        "Product": "gmi:LE_Source gmd:description gmd:sourceCitation",
        "Processing": "gmi:LE_Processing identifier softwareReference runTimeParameters",
    },
    code_lists=GMD.code_lists,
    code_prefixes=GMD.code_prefixes,
)

MRL = Table(
    namespaces={
        "mrl": f"{ISO_3}/mrl/2.0",
        "cit": f"{ISO_3}/cit/2.0",
        "mcc": f"{ISO_3}/mcc/1.0",
        "gco": f"{ISO_3}/gco/1.0",
        **GML,
        **XLINK,
    },
    classes={
        "Lineage": "mrl:LI_Lineage statement source processStep",
        "ProcessStep": """mrl:LE_ProcessStep description rationale dateTime=stepDateTime processor
            source intermediate=source processingInformation output""",
        "Source": "mrl:LI_Source description sourceCitation",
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

TABLES = {Dialect.GMD: GMD, Dialect.GMI: GMI, Dialect.MRL: MRL}

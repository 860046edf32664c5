"""Make a whole record that of one edition, whether we wrote the record or merged into it."""

from datetime import datetime

from lxml.etree import _Element as Element
from msgspec import structs

from dvc_iso_lineage.iso import dialects, encode, host, record
from dvc_iso_lineage.iso.dialects.table import Table, extended
from dvc_iso_lineage.iso.encode import CodeListValue, Node
from dvc_iso_lineage.model.dialect import Dialect
from dvc_iso_lineage.model.edition import Release
from dvc_iso_lineage.text import editions, wording

# What an edition adds to a record, and the prefixes of its codes. ISO 19115-3 is under True.
_CLASSES = {
    False: {
        "Record": "gmd:MD_Metadata identifier=fileIdentifier",
        "Citation": "gmd:CI_Citation edition editionDate",
        "Identification": """gmd:MD_DataIdentification status revises=aggregationInfo
            note=supplementalInformation""",
        "Association": """gmd:MD_AggregateInformation
            code=aggregateDataSetIdentifier/MD_Identifier/code associationType""",
    },
    True: {
        "Record": "mdb:MD_Metadata identifier=metadataIdentifier/mcc:MD_Identifier/mcc:code",
        "Citation": "cit:CI_Citation edition editionDate",
        "Identification": """mri:MD_DataIdentification status revises=associatedResource
            note=supplementalInformation""",
        "Association": "mri:MD_AssociatedResource associationType metadataReference",
    },
}
_CODES = {
    False: {"DS_AssociationTypeCode": "gmd", "MD_ProgressCode": "gmd"},
    True: {"DS_AssociationTypeCode": "mri", "MD_ProgressCode": "mcc"},
}
# The siblings that come before each of those, in either standard.
_TO_STATUS = "citation abstract purpose credit status".split()
_TO_ASSOCIATION = f"""{" ".join(_TO_STATUS)} pointOfContact resourceMaintenance graphicOverview
    resourceFormat descriptiveKeywords resourceSpecificUsage resourceConstraints
    aggregationInfo associatedResource""".split()
_TO_EXTENT = """spatialRepresentationType spatialResolution temporalResolution topicCategory extent
    additionalDocumentation processingLevel""".split()
_TO_LOCALE = "language characterSet defaultLocale otherLocale environmentDescription".split()
_AFTER = {
    "edition": ["title", "alternateTitle", "date"],
    "editionDate": ["title", "alternateTitle", "date", "edition"],
    "status": _TO_STATUS,
    "aggregationInfo": _TO_ASSOCIATION,
    "associatedResource": [*_TO_ASSOCIATION, *_TO_EXTENT],
    "supplementalInformation": [*_TO_ASSOCIATION, *_TO_EXTENT, *_TO_LOCALE],
}
_REPEATED = ("aggregationInfo", "associatedResource")


def _table(root: Element) -> Table:
    is_part_3 = host.is_part_3(root)
    table = extended(host.table(root), {}, _CLASSES[is_part_3], _CODES[is_part_3])
    # The code lists of ISO 19139 have neither `revisionOf` nor `superseded`.
    return structs.replace(table, code_lists=dialects.of(Dialect.MRL).record.code_lists)


def _put(root: Element, path: str, node: Node) -> None:
    """Give the element at a path the properties of a node, in the place of any that it has."""
    if (parent := root.find(path)) is None:
        raise host.HostError("does not identify a dataset", "Add that section.", root.sourceline)
    for new in [*encode.encode(node, _table(root))]:
        name = host.name(new)
        for old in () if name in _REPEATED else parent.findall(new.tag):
            host.remove(parent, old)
        host.insert(parent, new, _AFTER.get(name, ()))
    # lxml does not indent what is below an element that has text, even an empty one.
    for element in (parent, *parent):
        element.text, element.tail = element.text or None, element.tail or None


def stamp(root: Element, release: Release) -> None:
    """Give the record the edition's identifier, its name, and what it revises and why."""
    edition, earlier, later = release
    about = "{*}identificationInfo/{*}MD_DataIdentification"
    if host.identifier(root) != edition.identifier:
        _put(root, ".", Node("Record", {"identifier": edition.identifier}))
    cited = {"edition": edition.name, "editionDate": encode.moment(wording.moment(edition.time))}
    _put(root, f"{about}/{{*}}citation/*", Node("Citation", cited))
    if earlier:
        properties = {
            "code": earlier.identifier,
            "associationType": CodeListValue("DS_AssociationTypeCode", "revisionOf"),
            "metadataReference": record.cited_record(earlier.identifier, ""),
        }
        _put(root, about, Node("Identification", {"revises": Node("Association", properties)}))
    told = "\n".join(editions.sentences(release))
    if (theirs := root.find(f"{about}/{{*}}supplementalInformation/*")) is None:
        _put(root, about, Node("Identification", {"note": told}))
    else:
        theirs.text = f"{theirs.text or ''}\n\n{told}".lstrip()
    if later:
        supersede(root, later.time)


def is_superseded(root: Element) -> bool:
    return bool(root.findall("{*}identificationInfo/*/{*}status/*[@codeListValue='superseded']"))


def supersede(root: Element, time: datetime) -> None:
    status = CodeListValue("MD_ProgressCode", "superseded")
    _put(root, "{*}identificationInfo/*", Node("Identification", {"status": status}))
    host.move_date(root, time)

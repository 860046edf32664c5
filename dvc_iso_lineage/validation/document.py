"""Validate a lineage or a record against ISO's schemas and code lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from dvc_iso_lineage.iso import namespaces
from dvc_iso_lineage.model.finding import Problem
from dvc_iso_lineage.validation import bundle, xsd

# --- Check values against ISO's code lists, which its XSDs do not. Values of 2003 and 2014 pass.

_LISTS = {
    "CI_DateTypeCode": """creation publication revision adopted deprecated distribution expiry
        inForce lastRevision lastUpdate nextUpdate released superseded unavailable validityBegins
        validityExpires""",
    "CI_OnLineFunctionCode": """download information offlineAccess order search browseGraphic
        browsing completeMetadata emailService fileAccess upload""",
    "CI_RoleCode": """author custodian distributor originator owner pointOfContact
        principalInvestigator processor publisher resourceProvider user coAuthor collaborator
        contributor editor funder mediator rightsHolder sponsor stakeholder""",
    "CI_PresentationFormCode": """documentDigital documentHardcopy imageDigital imageHardcopy
        mapDigital mapHardcopy modelDigital modelHardcopy profileDigital profileHardcopy
        tableDigital tableHardcopy videoDigital videoHardcopy audioDigital audioHardcopy
        diagramDigital diagramHardcopy multimediaDigital multimediaHardcopy physicalObject""",
    "MD_ClassificationCode": """unclassified restricted confidential secret topSecret
        forOfficialUseOnly limitedDistribution protected sensitiveButUnclassified""",
    "MD_MaintenanceFrequencyCode": """continual daily weekly fortnightly monthly quarterly
        biannually annually asNeeded irregular notPlanned unknown biennially periodic
        semimonthly""",
    "MD_ProgressCode": """completed historicalArchive obsolete onGoing planned required
        underDevelopment accepted deprecated final notAccepted pending proposed retired superseded
        tentative valid withdrawn""",
    "MD_RestrictionCode": """copyright patent patentPending trademark license
        intellectualPropertyRights restricted otherRestrictions confidential in-confidence licence
        licenceDistributor licenceEndUser licenceUnrestricted private sensitiveButUnclassified
        statutory unrestricted""",
    "MD_ScopeCode": """attribute attributeType collectionHardware collectionSession dataset series
        nonGeographicDataset dimensionGroup feature featureType propertyType fieldSession software
        service model tile aggregate application collection coverage document initiative metadata
        product repository sample""",
    "MD_SpatialRepresentationTypeCode": "vector grid textTable tin stereoModel video",
}
_VALUES = {name: frozenset(values.split()) for name, values in _LISTS.items()}
_CODED = [f"{{*}}{name}" for name in _VALUES]
# A record may extend a list, by pointing `codeList` at a catalogue of its own.
_OTHER_CATALOGUE = re.compile(r"\w+://(?!([\w-]+\.)*(isotc211|iso)\.org/)")


def unknown_codes(within: etree._Element) -> Iterator[tuple[etree._Element, Problem]]:
    for element in within.iter(_CODED):
        name, value = str(element.tag).rpartition("}")[2], element.get("codeListValue")
        if value is None or value in _VALUES[name]:  # The XSD reports a missing value.
            continue
        if not _OTHER_CATALOGUE.match(element.get("codeList", "")):
            known = ", ".join(_LISTS[name].split())
            message = f"{value!r} is not in ISO's {name}. It has: {known}."
            yield element, Problem("unknown-code", message, element.sourceline)


# --- Validate a lineage or a record against ISO's schemas, and the rules that XSD cannot express.

# These XPaths avoid predicates and unions, because libxml2 merges node sets in quadratic time.
_IDS = etree.XPath("descendant-or-self::*/@id", smart_strings=False)
_GML_IDS = [
    etree.XPath("descendant::*/@gml:id", namespaces={"gml": gml}, smart_strings=False)
    for gml in (namespaces.GML, namespaces.OLD_GML)
]
_REFERENCES = etree.XPath(
    "descendant::*/@xlink:href", namespaces={"xlink": namespaces.XLINK}, smart_strings=False
)
_HREF = f"{{{namespaces.XLINK}}}href"


class Check(NamedTuple):
    name: str
    # Takes a file's path and root element, and returns its problems and its warnings.
    run: Callable[[Path, etree._Element], tuple[list[Problem], list[Problem]]]
    is_xsd: bool = False


def problems(root: etree._Element) -> list[Problem]:
    """List what makes a document invalid. Raise `UnsupportedRootError` for an unknown root."""
    faults = against_schema(root, bundle.edition(root)) + beyond_schema(root)
    return sorted(faults, key=lambda problem: problem.line or 0)


def against_schema(root: etree._Element, edition: str) -> list[Problem]:
    return xsd.problems(root, bundle.schema(bundle.path(edition)), "xsd")


def beyond_schema(root: etree._Element) -> list[Problem]:
    faults = list(_dangling_references(root))
    for lineage in root.iter("{*}LI_Lineage"):
        if not _has(lineage, "{*}statement", "{*}processStep", "{*}source"):
            message = "The lineage is empty: it needs a statement, a process step or a source."
            faults.append(Problem("empty-lineage", message, lineage.sourceline))
        faults += (problem for _, problem in unknown_codes(lineage))
    if _is_bare(root):
        faults += _undescribed_sources(root)
    return faults


def warnings(root: etree._Element) -> list[Problem]:
    """List the errors in a record that are so common that catalogues accept them."""
    if _is_bare(root):
        return []
    doubts = [
        problem
        for element, problem in unknown_codes(root)
        if next(element.iterancestors("{*}LI_Lineage"), None) is None
    ]
    doubts += _undescribed_sources(root)
    for quality in root.iter(f"{{{namespaces.GMD}}}DQ_DataQuality"):
        of_dataset = quality.find("{*}scope/*/{*}level/*[@codeListValue='dataset']") is not None
        if of_dataset and not _has(quality, "{*}report", "{*}lineage"):
            message = "The dataset's quality section needs a report or a lineage."
            doubts.append(Problem("empty-quality", message, quality.sourceline))
    return doubts


def _dangling_references(root: etree._Element) -> Iterator[Problem]:
    # "#xpointer(...)" and the like are not ids, and a lone "#" is the document itself.
    local = [h for h in set(_REFERENCES(root)) if h[:1] == "#" and h[1:] and "(" not in h]
    ids = {name.strip() for select in (_IDS, *_GML_IDS) for name in select(root)} if local else ()
    dangling = {href for href in local if unquote(href[1:]) not in ids}
    for element in root.iterdescendants("*") if dangling else ():
        if (href := element.get(_HREF)) in dangling:
            message = f"The reference {href!r} points to no id in this document."
            yield Problem("dangling-reference", message, element.sourceline)


def _undescribed_sources(root: etree._Element) -> Iterator[Problem]:
    """Require a description or an extent of each source (ISO 19139 table A.1, and ISO 19115-1)."""
    extent = "scope" if namespaces.PART_3 in str(root.tag) else "sourceExtent"
    for source in root.iter("{*}LI_Source", "{*}LE_Source"):
        if not _has(source, "{*}description", f"{{*}}{extent}"):
            message = f"A source needs a description or a {extent}."
            yield Problem("undescribed-source", message, source.sourceline)


def _is_bare(root: etree._Element) -> bool:
    return etree.QName(root).localname == "LI_Lineage"


def _has(parent: etree._Element, *tags: str) -> bool:
    """Say whether one of these properties holds text or refers to something."""
    return any(
        (node.text or "").strip() or node.get(_HREF) or node.get("uuidref")
        for child in parent.iterchildren(*tags)
        for node in child.iter("*")
    )

"""Check values against ISO's code lists, which its XSDs do not. Values of 2003 and 2014 pass."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from dvc_iso_lineage.model.problem import Problem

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
# A record may extend a list, by pointing `codeList` at a catalogue of its own.
_OTHER_CATALOGUE = re.compile(r"\w+://(?!([\w-]+\.)*(isotc211|iso)\.org/)")


def unknown_codes(within: etree._Element) -> Iterator[tuple[etree._Element, Problem]]:
    for element in within.iter(*(f"{{*}}{name}" for name in _VALUES)):
        name, value = etree.QName(element).localname, element.get("codeListValue")
        if value is None or value in _VALUES[name]:  # The XSD reports a missing value.
            continue
        if not _OTHER_CATALOGUE.match(element.get("codeList", "")):
            known = ", ".join(_LISTS[name].split())
            message = f"{value!r} is not in ISO's {name}. It has: {known}."
            yield element, Problem("unknown-code", message, element.sourceline)

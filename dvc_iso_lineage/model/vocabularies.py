"""The values that ISO and INSPIRE allow in a record, and the documents that it cites."""

ROLES = tuple(
    """author custodian distributor originator owner pointOfContact principalInvestigator
    processor publisher resourceProvider user""".split()
)
TOPICS = tuple(
    """biota boundaries climatologyMeteorologyAtmosphere economy elevation environment farming
    geoscientificInformation health imageryBaseMapsEarthCover inlandWaters intelligenceMilitary
    location oceans planningCadastre society structure transportation
    utilitiesCommunication""".split()
)
THEME_NAMES = tuple(
    name.strip()
    for name in """Addresses; Administrative units; Agricultural and aquaculture facilities;
    Area management/restriction/regulation zones and reporting units; Atmospheric conditions;
    Bio-geographical regions; Buildings; Cadastral parcels; Coordinate reference systems; Elevation;
    Energy resources; Environmental monitoring facilities; Geographical grid systems;
    Geographical names; Geology; Habitats and biotopes; Human health and safety; Hydrography;
    Land cover; Land use; Meteorological geographical features; Mineral resources;
    Natural risk zones; Oceanographic geographical features; Orthoimagery;
    Population distribution — demography; Production and industrial facilities; Protected sites;
    Sea regions; Soil; Species distribution; Statistical units; Transport networks;
    Utility and governmental services""".split(";")
)
REPRESENTATIONS = ("grid", "vector", "textTable", "tin", "stereoModel", "video")
LEVELS = ("dataset", "series")
# These two lists have the codes of ISO 19115:2003, which are valid in every dialect.
FREQUENCIES = tuple(
    """continual daily weekly fortnightly monthly quarterly biannually annually asNeeded irregular
    notPlanned unknown""".split()
)
FUNCTIONS = ("download", "information", "offlineAccess", "order", "search")

_CODE_LISTS = "http://inspire.ec.europa.eu/metadata-codelist"
ARTICLE_13 = "INSPIRE_Directive_Article13_1"
# INSPIRE's codes for limits on access and for conditions of use, each with its link.
ACCESS = {
    code: f"{_CODE_LISTS}/LimitationsOnPublicAccess/{code}"
    for code in ("noLimitations", *(ARTICLE_13 + letter for letter in "abcdefgh"))
}
USE = {
    code: f"{_CODE_LISTS}/ConditionsApplyingToAccessAndUse/{code}"
    for code in ("noConditionsApply", "conditionsUnknown")
}

# Titles, and dates of publication.
THEMES = "GEMET - INSPIRE themes, version 1.0", "2008-06-01"
INSPIRE = (
    "Commission Regulation (EU) No 1089/2010 of 23 November 2010 implementing Directive 2007/2/EC "
    "of the European Parliament and of the Council as regards interoperability of spatial data "
    "sets and services",
    "2010-12-08",
)

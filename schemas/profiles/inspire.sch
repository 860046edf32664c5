<?xml version="1.0" encoding="UTF-8"?>
<!--
  INSPIRE's metadata Technical Guidance 2.0, for datasets and series: the common requirements
  and conformance classes 1 and 2. It needs only XSLT 1 and no other file.

  Each message starts with the number of its requirement. `see` names the key of
  metadata/lineage.yaml that mends a failure. docs/profiles.md says what is not checked.

  A node fires only the first rule of a pattern that it matches, so the contexts do not overlap.
  A context that ends in * has two predicates or none: with one, libxslt counts the siblings of
  every element, which takes minutes for 10,000 steps.
-->
<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt">
  <title>INSPIRE metadata for datasets and series, Technical Guidance 2.0</title>
  <ns prefix="gco" uri="http://www.isotc211.org/2005/gco"/>
  <ns prefix="gmd" uri="http://www.isotc211.org/2005/gmd"/>
  <ns prefix="gmi" uri="http://www.isotc211.org/2005/gmi"/>
  <ns prefix="gmi1" uri="http://standards.iso.org/iso/19115/-2/gmi/1.0"/>
  <ns prefix="gmx" uri="http://www.isotc211.org/2005/gmx"/>
  <ns prefix="xlink" uri="http://www.w3.org/1999/xlink"/>
  <ns prefix="xsi" uri="http://www.w3.org/2001/XMLSchema-instance"/>

  <let name="english" value="/*/gmd:language/*/@codeListValue = 'eng'"/>
  <let name="languages" value="'|bul|cze|dan|dut|eng|est|fin|fre|ger|gle|gre|hrv|hun|ita|lav|lit|mlt|pol|por|rum|slo|slv|spa|swe|'"/>
  <let name="language-lists" value="'|http://www.loc.gov/standards/iso639-2/|http://www.loc.gov/standards/iso639-2|http://id.loc.gov/vocabulary/iso639-2|http://id.loc.gov/vocabulary/iso639-2/|'"/>
  <!-- ISO 639-2 has two codes for these twenty languages. These are the ones not to use. -->
  <let name="terminology-codes" value="'|bod|ces|cym|deu|ell|eus|fas|fra|hye|isl|kat|mkd|mri|msa|mya|nld|ron|slk|sqi|zho|'"/>
  <let name="roles" value="'|author|custodian|distributor|originator|owner|pointOfContact|principalInvestigator|processor|publisher|resourceProvider|user|'"/>
  <let name="date-types" value="'|creation|publication|revision|'"/>
  <let name="themes" value="concat(
    '|Addresses|Administrative units|Agricultural and aquaculture facilities',
    '|Area management/restriction/regulation zones and reporting units|Atmospheric conditions',
    '|Bio-geographical regions|Buildings|Cadastral parcels|Coordinate reference systems|Elevation',
    '|Energy resources|Environmental monitoring facilities|Geographical grid systems',
    '|Geographical names|Geology|Habitats and biotopes|Human health and safety|Hydrography',
    '|Land cover|Land use|Meteorological geographical features|Mineral resources',
    '|Natural risk zones|Oceanographic geographical features|Orthoimagery',
    '|Population distribution — demography|Production and industrial facilities|Protected sites',
    '|Sea regions|Soil|Species distribution|Statistical units|Transport networks',
    '|Utility and governmental services|')"/>
  <let name="limitations" value="'http://inspire.ec.europa.eu/metadata-codelist/LimitationsOnPublicAccess/'"/>
  <let name="conditions" value="'http://inspire.ec.europa.eu/metadata-codelist/ConditionsApplyingToAccessAndUse/'"/>
  <let name="of-2010" value="' (EU) No 1089/2010 of 23 November 2010 implementing Directive 2007/2/EC of the European Parliament and of the Council as regards interoperability of spatial data sets and services'"/>
  <let name="default-crs" value="':3034|:3035|:3038|:3039|:3040|:3041|:3042|:3043|:3044|:3045|:3046|:3047|:3048|:3049|:3050|:3051|:4258|:4936|:4937|:5715|:5730|:5861|:7409|'"/>
  <let name="encodings" value="'|ucs2|ucs4|utf7|utf8|utf16|8859part1|8859part2|8859part3|8859part4|8859part5|8859part6|8859part7|8859part8|8859part9|8859part10|8859part11|8859part13|8859part14|8859part15|8859part16|jis|shiftJIS|eucJP|usAscii|ebcdic|eucKR|big5|GB2312|'"/>

  <pattern id="requirements">
    <rule context="/gmd:MD_Metadata">
      <let name="language" value="gmd:language/gmd:LanguageCode"/>
      <let name="type" value="gmd:hierarchyLevel[1]/gmd:MD_ScopeCode/@codeListValue"/>
      <let name="quality" value="gmd:dataQualityInfo/gmd:DQ_DataQuality[gmd:scope/gmd:DQ_Scope/gmd:level/gmd:MD_ScopeCode[@codeListValue = 'dataset' or @codeListValue = 'series']]"/>
      <let name="results" value="gmd:dataQualityInfo/gmd:DQ_DataQuality/gmd:report/gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult"/>
      <let name="titles" value="$results/gmd:specification/gmd:CI_Citation/gmd:title/*[1]"/>
      <report test="descendant::gmi:* or descendant::gmi1:*" see="config:dialect">C.1: The record has elements of ISO 19115-2, which INSPIRE's schemas lack.</report>
      <report test="descendant::gmd:MD_Metadata">C.2: The record holds another record.</report>
      <assert test="contains($languages, concat('|', $language/@codeListValue, '|'))" see="config:record.language">C.5: The record's language must be a gmd:LanguageCode for an official language of the EU, in three letters such as eng, fre or ger.</assert>
      <assert test="not($language) or contains($language-lists, concat('|', $language/@codeList, '|'))">C.5: The language's codeList must be http://www.loc.gov/standards/iso639-2/ or http://id.loc.gov/vocabulary/iso639-2.</assert>
      <assert test="gmd:contact" see="config:record.contact">C.6: The record has no metadata contact.</assert>
      <assert test="normalize-space(gmd:dateStamp/*)" see="config:record.metadata_date">C.7: The record has no date.</assert>
      <assert test="$results" see="config:record.conformity">C.20: The record has no statement of conformity.</assert>
      <assert test="$type = 'dataset' or $type = 'series'">1.1: The first gmd:hierarchyLevel must be dataset or series.</assert>
      <assert test="gmd:identificationInfo[1]/gmd:MD_DataIdentification">1.2: The first gmd:identificationInfo must hold a gmd:MD_DataIdentification.</assert>
      <assert test="count($quality) = 1">1.9: Exactly one quality section must have the dataset or series as its scope, not <value-of select="count($quality)"/>.</assert>
      <assert test="not($results)
                    or $results/gmd:specification/@xlink:href = 'http://inspire.ec.europa.eu/id/citation/ir/reg-1089-2010'
                    or $titles[normalize-space() = concat('Commission Regulation', $of-2010) or normalize-space() = concat('COMMISSION REGULATION', $of-2010)]
                    or (not($english) and $titles[contains(., '1089/2010')])" see="config:record.conformity">1.10: No statement of conformity cites "Commission Regulation<value-of select="$of-2010"/>".</assert>
      <assert test="not($quality) or $quality/gmd:lineage/gmd:LI_Lineage/gmd:statement[normalize-space(*)]">1.11: The dataset's quality section has no lineage statement.</assert>
      <assert test="gmd:referenceSystemInfo/gmd:MD_ReferenceSystem/gmd:referenceSystemIdentifier/gmd:RS_Identifier" see="config:record.crs">2.1: The record names no coordinate reference system.</assert>
      <assert test="gmd:distributionInfo/gmd:MD_Distribution/gmd:distributionFormat/gmd:MD_Format" see="config:record.format">2.6: The record names no distribution format.</assert>
    </rule>
    <rule context="/*">
      <report test="local-name() = 'LI_Lineage'">C.2: INSPIRE judges a whole record, and this is a lineage alone. Write a record with `dvc-iso-lineage record`.</report>
      <report test="local-name() != 'LI_Lineage'" see="config:dialect">C.2: INSPIRE needs the gmd:MD_Metadata of ISO 19139 as the root, not <name/>.</report>
    </rule>

    <rule context="gmd:MD_Metadata/gmd:contact" see="config:record.contact">
      <assert test="normalize-space(*/gmd:organisationName/*)">C.6: The metadata contact needs an organisation's name.</assert>
      <assert test="*/gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress/*[substring-before(normalize-space(), '@') and contains(substring-after(., '@'), '.')]">C.6: The metadata contact needs an e-mail address.</assert>
      <assert test="*/gmd:role/*/@codeListValue = 'pointOfContact'">C.6: The metadata contact's role must be pointOfContact.</assert>
    </rule>
    <rule context="gmd:referenceSystemInfo/*/gmd:referenceSystemIdentifier/gmd:RS_Identifier" see="config:record.crs">
      <let name="code" value="normalize-space(gmd:code/*)"/>
      <let name="link" value="gmd:code/*/@xlink:href"/>
      <!-- The last five characters: ":4258" of 4258, of EPSG:4258, and of a URI or URN for it. -->
      <let name="tail" value="translate(substring(concat(':', $code), string-length($code) - 3), '/', ':')"/>
      <let name="link-tail" value="translate(substring($link, string-length($link) - 4), '/', ':')"/>
      <let name="epsg" value="contains(translate(concat(., $link), 'epsg', 'EPSG'), 'EPSG')"/>
      <let name="listed" value="$epsg and (contains($default-crs, concat($tail, '|')) or (string($link) and contains($default-crs, concat($link-tail, '|'))))"/>
      <assert test="$code and not(gmd:codeSpace[not(normalize-space(*))])">2.1: A reference system's code, and its code space if it has one, cannot be blank.</assert>
      <assert test="not($listed) or starts-with($code, 'http://www.opengis.net/def/crs/EPSG/0/') or starts-with($link, 'http://www.opengis.net/def/crs/EPSG/0/')">2.2: One of INSPIRE's default reference systems must be named by its URI, such as http://www.opengis.net/def/crs/EPSG/0/4258.</assert>
      <report test="$listed and gmd:codeSpace">2.2: INSPIRE's default reference systems take no gmd:codeSpace.</report>
    </rule>

    <rule context="gmd:identificationInfo[1]/gmd:MD_DataIdentification">
      <let name="citation" value="gmd:citation/gmd:CI_Citation"/>
      <let name="dates" value="$citation/gmd:date/gmd:CI_Date[normalize-space(gmd:date/*)]/gmd:dateType/*/@codeListValue"/>
      <let name="legal" value="gmd:resourceConstraints/gmd:MD_LegalConstraints"/>
      <let name="access" value="$legal[gmd:otherConstraints/gmx:Anchor[starts-with(@xlink:href, $limitations)]]"/>
      <let name="use" value="$legal[not(gmd:otherConstraints/gmx:Anchor[starts-with(@xlink:href, $limitations)])][*/gmd:MD_RestrictionCode/@codeListValue = 'otherRestrictions']"/>
      <let name="theme-keywords" value="gmd:descriptiveKeywords/gmd:MD_Keywords[gmd:thesaurusName[normalize-space(*/gmd:title/*) = 'GEMET - INSPIRE themes, version 1.0' or @xlink:href = 'http://inspire.ec.europa.eu/id/citation/voc/gemet-inspire-themes-1.0']]/gmd:keyword/*[1][normalize-space()]"/>
      <let name="other-keywords" value="$theme-keywords[$english][not(contains($themes, concat('|', normalize-space(), '|')))]"/>
      <assert test="normalize-space($citation/gmd:title/*)" see="config:record.title">C.8: The data has no title.</assert>
      <assert test="normalize-space(gmd:abstract/*)" see="config:record.abstract">C.9: The data has no abstract.</assert>
      <assert test="gmd:pointOfContact" see="config:record.parties">C.10: The data has no responsible organisation.</assert>
      <assert test="$dates[contains($date-types, concat('|', ., '|'))]" see="config:record.published">C.11: The data needs a date of creation, publication or revision.</assert>
      <report test="count($dates[. = 'creation']) &gt; 1" see="config:record.created">C.12: The data has more than one date of creation.</report>
      <report test="count($dates[. = 'revision']) &gt; 1" see="config:record.revised">C.13: The data has more than one date of revision.</report>
      <assert test="count($access) = 1" see="config:record.access">C.17: Exactly one gmd:MD_LegalConstraints must link to INSPIRE's list of limitations on public access.</assert>
      <report test="$access[count(gmd:accessConstraints[*/@codeListValue = 'otherRestrictions']) != 1]" see="config:record.access">C.17: The limitations on public access need one gmd:accessConstraints of otherRestrictions.</report>
      <assert test="count($use) = 1 or ($use and not($access))" see="config:record.licence">C.18: The conditions of use need exactly one gmd:MD_LegalConstraints of their own, coded otherRestrictions.</assert>
      <report test="count($use) &gt; 1 and not($access)" see="config:record.access">C.18: More than one gmd:MD_LegalConstraints counts as the conditions of use, as none links to INSPIRE's list of limitations on public access.</report>
      <report test="$use[count(*[gmd:MD_RestrictionCode/@codeListValue = 'otherRestrictions']) != 1 or not(gmd:otherConstraints/*[normalize-space() or starts-with(@xlink:href, $conditions)])]" see="config:record.licence">C.18: The conditions of use need one code of otherRestrictions, and a gmd:otherConstraints that states them.</report>
      <assert test="gmd:extent/gmd:EX_Extent/gmd:geographicElement/gmd:EX_GeographicBoundingBox" see="config:record.bbox">C.19: The data has no bounding box.</assert>
      <assert test="$citation/gmd:identifier/*[gmd:code/*[contains(@xlink:href, ':') or (substring-before(., ':') and not(contains(normalize-space(), ' ')))] or (normalize-space(gmd:code/*) and contains(gmd:codeSpace/*, ':'))]" see="config:record.uri">1.3: The data needs an identifier that is a URI.</assert>
      <assert test="$theme-keywords" see="config:record.themes">1.4: No keyword comes from "GEMET - INSPIRE themes, version 1.0".</assert>
      <report test="$other-keywords" see="config:record.themes">1.4: "<value-of select="normalize-space($other-keywords)"/>" is not the exact name of an INSPIRE theme.</report>
      <report test="gmd:spatialResolution/*/gmd:distance and gmd:spatialResolution/*/gmd:equivalentScale" see="config:record.resolution">1.5: The resolution is given both as a distance and as a scale.</report>
      <report test="gmd:spatialResolution[not(*/gmd:distance/gco:Distance or */gmd:equivalentScale/*/gmd:denominator/gco:Integer)]" see="config:record.resolution">1.5: A resolution needs a distance or a scale.</report>
      <assert test="gmd:language" see="config:record.language">1.6: The data has no language. Data in no language takes zxx.</assert>
      <assert test="gmd:topicCategory/gmd:MD_TopicCategoryCode" see="config:record.topics">1.7: The data has no topic category.</assert>
      <assert test="gmd:spatialRepresentationType" see="config:record.representation">2.4: The data has no spatial representation type.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:pointOfContact" see="config:record.parties">
      <assert test="normalize-space(*/gmd:organisationName/*)">C.10: A responsible party needs an organisation's name.</assert>
      <assert test="*/gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress/*[substring-before(normalize-space(), '@') and contains(substring-after(., '@'), '.')]">C.10: A responsible party needs an e-mail address.</assert>
      <assert test="contains($roles, concat('|', */gmd:role/*/@codeListValue, '|'))">C.10: A responsible party needs a role of ISO 19139, such as owner, publisher or custodian.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:descriptiveKeywords/*/gmd:thesaurusName[*]" see="config:record.keywords">
      <let name="title" value="normalize-space(*/gmd:title/*)"/>
      <let name="date" value="normalize-space(*/gmd:date/*/gmd:date)"/>
      <assert test="$title">C.15: A vocabulary needs a title.</assert>
      <assert test="*/gmd:date/*[gmd:date/gco:Date][contains($date-types, concat('|', gmd:dateType/*/@codeListValue, '|'))]">C.15: A vocabulary needs a gco:Date of creation, publication or revision.</assert>
      <report test="../../preceding-sibling::gmd:descriptiveKeywords/*/gmd:thesaurusName/*[normalize-space(gmd:title/*) = $title][normalize-space(gmd:date/*/gmd:date) = $date]">C.16: The keywords from "<value-of select="$title"/>" must be in one group.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:resourceConstraints/*/gmd:otherConstraints[gmx:Anchor]">
      <let name="limitation" value="substring-after(*/@xlink:href, $limitations)"/>
      <let name="condition" value="substring-after(*/@xlink:href, $conditions)"/>
      <report test="starts-with(*/@xlink:href, $limitations) and $limitation != 'noLimitations' and not(contains('|a|b|c|d|e|f|g|h|', concat('|', substring-after($limitation, 'INSPIRE_Directive_Article13_1'), '|')))" see="config:record.access">C.17: "<value-of select="$limitation"/>" is not noLimitations or one of INSPIRE_Directive_Article13_1a to 1h.</report>
      <report test="starts-with(*/@xlink:href, $conditions) and $condition != 'noConditionsApply' and $condition != 'conditionsUnknown'" see="config:record.licence">C.18: "<value-of select="$condition"/>" is not noConditionsApply or conditionsUnknown.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:spatialRepresentationType" see="config:record.representation">
      <assert test="contains('|vector|grid|tin|textTable|', concat('|', */@codeListValue, '|'))">2.4: The data must be represented as vector, grid, tin or textTable.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:language" see="config:record.language">
      <let name="code" value="gmd:LanguageCode/@codeListValue"/>
      <assert test="string-length($code) = 3 and not(translate($code, 'abcdefghijklmnopqrstuvwxyz', '')) and not(contains($terminology-codes, concat('|', $code, '|')))">1.6: The data's language must be a gmd:LanguageCode of ISO 639-2/B, such as eng, fre, ger or zxx.</assert>
      <assert test="not($code) or contains($language-lists, concat('|', */@codeList, '|'))">1.6: The language's codeList must be http://www.loc.gov/standards/iso639-2/ or http://id.loc.gov/vocabulary/iso639-2.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:characterSet">
      <assert test="contains($encodings, concat('|', */@codeListValue, '|'))">2.5: "<value-of select="*/@codeListValue"/>" is not ISO's name for an encoding, such as utf8.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:geographicElement/gmd:EX_GeographicBoundingBox" see="config:record.bbox">
      <assert test="count(*/gco:Decimal[string-length(substring-after(normalize-space(), '.')) &gt;= 2]) = 4">C.19: Each edge of the bounding box needs at least two decimals.</assert>
      <report test="*/gco:Decimal[. &lt; -180 or . &gt; 180] or gmd:southBoundLatitude &lt; -90 or gmd:northBoundLatitude &gt; 90 or gmd:southBoundLatitude &gt; gmd:northBoundLatitude">C.19: The bounding box must be in degrees, with its south edge below its north edge.</report>
    </rule>
    <!-- By local name, because either edition of GML will do. -->
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:temporalElement/*/gmd:extent" see="config:record.period">
      <let name="instant" value="*[local-name() = 'TimeInstant']"/>
      <let name="period" value="*[local-name() = 'TimePeriod']"/>
      <assert test="$instant/*[local-name() = 'timePosition'][normalize-space()] or (
                      $period/*[local-name() = 'begin' or local-name() = 'beginPosition'][normalize-space() or @indeterminatePosition = 'unknown']
                      and $period/*[local-name() = 'end' or local-name() = 'endPosition'][normalize-space() or @indeterminatePosition = 'unknown' or @indeterminatePosition = 'now'])">C.14: A temporal extent is a date, or a period with a start and an end. Either may be marked "unknown", and the end "now".</assert>
    </rule>

    <rule context="gmd:distributionFormat/gmd:MD_Format" see="config:record.format">
      <assert test="normalize-space(gmd:name/*)">2.6: A format needs a name.</assert>
      <assert test="gmd:version[normalize-space(*) or @gco:nilReason = 'unknown' or @gco:nilReason = 'inapplicable']">2.6: A format needs a version, or the gco:nilReason "unknown" or "inapplicable".</assert>
    </rule>
    <rule context="gmd:transferOptions/*/gmd:onLine/gmd:CI_OnlineResource" see="config:record.url">
      <assert test="substring-before(normalize-space(gmd:linkage/gmd:URL), '://')">1.8: A link to the data needs a whole URL.</assert>
    </rule>

    <rule context="gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult" see="config:record.conformity">
      <let name="linked" value="gmd:specification[@xlink:href and not(*)]"/>
      <assert test="$linked or normalize-space(gmd:specification/*/gmd:title/*)">C.21: The specification needs a title.</assert>
      <assert test="$linked or gmd:specification/*/gmd:date/*[gmd:date/gco:Date][gmd:dateType/*/@codeListValue = 'publication']">C.21: The specification needs its date of publication, as a gco:Date.</assert>
      <assert test="gmd:pass[gco:Boolean or @gco:nilReason = 'unknown']">C.22: Conformity must be true, false, or nil as "unknown".</assert>
    </rule>
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_QuantitativeResult">
      <assert test="gmd:valueUnit and gmd:value and not(gmd:value[not(gco:Record/@xsi:type)])">2.7: A measure of topological consistency needs a unit, and a gco:Record with an xsi:type.</assert>
    </rule>
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_ConformanceResult[contains(gmd:specification/*/gmd:title, 'Generic Network Model')]">
      <assert test="gmd:specification/*/gmd:date/*[normalize-space(gmd:date)][gmd:dateType/*/@codeListValue = 'publication'] and normalize-space(gmd:explanation/*) and normalize-space(gmd:pass) = 'false'">2.8: A report on the Generic Network Model needs the model's date of publication, an explanation, and false as its result.</assert>
    </rule>

    <rule context="*[@codeList][not(normalize-space(@codeListValue))]">
      <report test="true()">C.3: <name/> needs its code in codeListValue.</report>
    </rule>
    <rule context="gco:CharacterString[not(normalize-space())] | gmx:Anchor[not(normalize-space() or @xlink:href)]">
      <report test="true()">C.4: The text of <value-of select="name(..)"/> is blank.</report>
    </rule>
    <rule context="gmd:PT_FreeText">
      <assert test="../gco:CharacterString or ../gmx:Anchor">C.4: Translations need the text in the record's own language beside them.</assert>
    </rule>
  </pattern>
</schema>

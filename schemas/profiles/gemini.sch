<?xml version="1.0" encoding="UTF-8"?>
<!--
  UK GEMINI 2.3, for ISO 19139 records. It needs only XSLT 1 and no other file.

  Each message starts with the id that the Association for Geographic Information gives the rule.
  Catalogues run the association's rules, so these reach the same verdict even where it is
  surprising. `see` names the key of metadata/lineage.yaml that mends a failure.

  A pattern is one pass over the document, and a node fires only the first rule that it matches.
  So there are few patterns, and the contexts within one do not overlap.
  A context that ends in * has two predicates or none: with one, libxslt counts the siblings of
  every element, which takes minutes for 10,000 steps.
-->
<schema xmlns="http://purl.oclc.org/dsdl/schematron" queryBinding="xslt">
  <title>UK GEMINI 2.3</title>
  <ns prefix="gco" uri="http://www.isotc211.org/2005/gco"/>
  <ns prefix="gmd" uri="http://www.isotc211.org/2005/gmd"/>
  <ns prefix="gml" uri="http://www.opengis.net/gml/3.2"/>
  <ns prefix="gmx" uri="http://www.isotc211.org/2005/gmx"/>
  <ns prefix="srv" uri="http://www.isotc211.org/2005/srv"/>
  <ns prefix="xlink" uri="http://www.w3.org/1999/xlink"/>
  <ns prefix="xsi" uri="http://www.w3.org/2001/XMLSchema-instance"/>

  <let name="type" value="/*/gmd:hierarchyLevel[1]/*/@codeListValue"/>
  <let name="data" value="$type = 'dataset' or $type = 'series'"/>
  <!-- A resource type that is there but has no code is held to the rules for data. -->
  <let name="exempt" value="not(/*/gmd:hierarchyLevel) or ($type and not($data))"/>
  <let name="directive" value="' implementing Directive 2007/2/EC of the European Parliament and of the Council as regards '"/>
  <let name="of-2010" value="concat(' (EU) No 1089/2010 of 23 November 2010', $directive, 'interoperability of spatial data sets and services')"/>
  <let name="regulation" value="concat('Commission Regulation', $of-2010)"/>
  <let name="regulation-in-capitals" value="concat('COMMISSION REGULATION', $of-2010)"/>
  <let name="network-regulation" value="concat('Commission Regulation (EC) No 976/2009 of 19 October 2009', $directive, 'the Network Services')"/>
  <let name="epsg" value="'http://www.opengis.net/def/crs/EPSG/0/'"/>
  <let name="pressure-crs" value="'http://codes.wmo.int/grib2/codeflag/4.2/_0-3-3'"/>
  <let name="default-crs" value="'|3034|3035|3038|3039|3040|3041|3042|3043|3044|3045|3046|3047|3048|3049|3050|3051|4258|4936|4937|5715|5730|5861|7409|'"/>
  <let name="encodings" value="'|ucs2|ucs4|utf7|utf8|utf16|8859part1|8859part2|8859part3|8859part4|8859part5|8859part6|8859part7|8859part8|8859part9|8859part10|8859part11|8859part13|8859part14|8859part15|8859part16|jis|shiftJIS|eucJP|usAscii|ebcdic|eucKR|big5|GB2312|'"/>

  <pattern id="structure">
    <rule abstract="true" id="party">
      <assert test="count(*/gmd:organisationName) = 1">AP-5a: The party needs an organisation's name.</assert>
      <assert test="count(*/gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress) = 1">AP-5b: The party needs exactly one e-mail address.</assert>
    </rule>

    <rule context="gmd:MD_Metadata">
      <let name="scopes" value="gmd:dataQualityInfo/gmd:DQ_DataQuality/gmd:scope/gmd:DQ_Scope/gmd:level/gmd:MD_ScopeCode/@codeListValue"/>
      <let name="types" value="gmd:hierarchyLevel/gmd:MD_ScopeCode/@codeListValue"/>
      <assert test="gmd:fileIdentifier" see="config:record.identifier">AT-3a: The record has no file identifier.</assert>
      <assert test="translate(gmd:fileIdentifier, '{}', '') = string(gmd:fileIdentifier)" see="config:record.identifier">AT-3b: The file identifier has braces in it.</assert>
      <assert test="gmd:language" see="config:record.language">MI-33: The record does not say which language it is in.</assert>
      <assert test="count(gmd:hierarchyLevel) = 1">MI-39a: The record needs exactly one gmd:hierarchyLevel.</assert>
      <assert test="$data or $type = 'service'">MI-39b: The resource must be a dataset, a series or a service.</assert>
      <assert test="gmd:hierarchyLevelName or not($type = 'series' or $type = 'service')">MI-47a: A series or a service needs a gmd:hierarchyLevelName.</assert>
      <assert test="gmd:referenceSystemInfo//gmd:RS_Identifier" see="config:record.crs">MI-17a: The record names no coordinate reference system.</assert>
      <assert test="gmd:dataQualityInfo">MI-48a: The record has no quality section.</assert>
      <assert test="not($types = 'series') or count($scopes[. = 'series']) = 1">MI-48b: Exactly one quality section must have the series as its scope.</assert>
      <assert test="not($types = 'dataset') or count($scopes[. = 'dataset']) = 1">MI-48c: Exactly one quality section must have the dataset as its scope.</assert>
      <assert test="not($types = 'service') or count($scopes[. = 'service']) = 1">MI-48d: Exactly one quality section must have the service as its scope.</assert>
      <assert test="$exempt or ($data and gmd:dataQualityInfo[1]/*/gmd:lineage/*/gmd:statement)">MI-10a: The first quality section has no lineage statement.</assert>
      <assert test="gmd:dataQualityInfo/gmd:DQ_DataQuality/gmd:report/gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult" see="config:record.conformity">MI-41a: The record has no statement of conformity.</assert>
    </rule>
    <rule context="/*">
      <report test="local-name() = 'LI_Lineage'">root: GEMINI judges a whole record, and this is a lineage alone. Write a record with `dvc-iso-lineage record`.</report>
      <report test="local-name() != 'LI_Lineage'" see="config:dialect">root: GEMINI needs the gmd:MD_Metadata of ISO 19139 as the root, not <name/>.</report>
    </rule>

    <rule context="gmd:MD_Metadata/gmd:contact" see="config:record.contact">
      <assert test="not(@gco:nilReason)">MI-35a: The metadata contact cannot be nil.</assert>
      <assert test="../gmd:contact/*/gmd:role/*/@codeListValue = 'pointOfContact'">MI-35b: No metadata contact has the role pointOfContact.</assert>
      <extends rule="party"/>
    </rule>
    <rule context="gmd:hierarchyLevelName[*]">
      <assert test="not(../gmd:hierarchyLevel/*/@codeListValue = 'service' and *[1]/text() != 'service')">MI-47b: A service's level must be named "service".</assert>
      <assert test="normalize-space(*)">MI-47c: The level's name is blank.</assert>
    </rule>
    <rule context="gmd:referenceSystemInfo/*/gmd:referenceSystemIdentifier/gmd:RS_Identifier[gmd:codeSpace]" see="config:record.crs">
      <let name="link" value="normalize-space(gmd:code/gmx:Anchor/@xlink:href)"/>
      <let name="text" value="normalize-space(gmd:code/*)"/>
      <let name="listed" value="$text = $pressure-crs or (starts-with($text, $epsg) and contains($default-crs, concat('|', substring-after($text, $epsg), '|')))"/>
      <report test="$link = $pressure-crs or (starts-with($link, $epsg) and contains($default-crs, concat('|', substring-after($link, $epsg), '|')))">MI-17b: The link is to one of INSPIRE's default reference systems, which take no gmd:codeSpace.</report>
      <report test="$listed and gmd:code/gco:CharacterString">MI-17c: The code is one of INSPIRE's default reference systems, which take no gmd:codeSpace.</report>
      <report test="$listed and gmd:code/gmx:Anchor">MI-17d: The anchor's text is one of INSPIRE's default reference systems, which take no gmd:codeSpace.</report>
    </rule>

    <rule context="gmd:identificationInfo[1]">
      <let name="boxes" value="*/gmd:extent/*/gmd:geographicElement"/>
      <assert test="$exempt or ($data and (gmd:MD_DataIdentification or */@gco:isoType = 'gmd:MD_DataIdentification'))">AT-2a: Data must first be identified by a gmd:MD_DataIdentification.</assert>
      <assert test="not(../gmd:hierarchyLevel) or $type != 'service' or ($type and (srv:SV_ServiceIdentification or */@gco:isoType = 'srv:SV_ServiceIdentification'))">AT-2b: A service must first be identified by a srv:SV_ServiceIdentification.</assert>
      <assert test="not(*) or $exempt or ($data and */gmd:topicCategory)" see="config:record.topics">MI-5a: The data has no topic category.</assert>
      <assert test="not(*) or */gmd:descriptiveKeywords" see="config:record.keywords">MI-6: The resource has no keywords.</assert>
      <assert test="not(*) or $exempt or ($data and $boxes/gmd:EX_GeographicBoundingBox) or $boxes/*/@gco:isoType = 'gmd:EX_GeographicBoundingBox'" see="config:record.bbox">MI-11: The data has no bounding box (items 11 to 14).</assert>
      <assert test="not(*) or */gmd:pointOfContact" see="config:record.parties">MI-23a: The resource has no responsible organisation.</assert>
      <assert test="not(*) or */gmd:resourceConstraints" see="config:record.licence">AT-4: The resource has no constraints on access and use.</assert>
      <assert test="not(*) or count(*/gmd:resourceConstraints/gmd:MD_LegalConstraints/gmd:otherConstraints/gmx:Anchor[contains(@xlink:href, 'http://inspire.ec.europa.eu/metadata-codelist/LimitationsOnPublicAccess/')]) = 1" see="config:record.access">MI-25c: Exactly one constraint must link to INSPIRE's list of limitations on public access.</assert>
      <assert test="count(../gmd:identificationInfo/*/gmd:resourceConstraints/gmd:MD_LegalConstraints) &gt;= 2" see="config:record.licence">AT-8: Public access and the conditions of use each need a gmd:MD_LegalConstraints of their own.</assert>
      <assert test="not(gmd:MD_DataIdentification) or ($data and */gmd:spatialRepresentationType)" see="config:record.representation">MI-50a: A dataset or series needs a spatial representation type.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation">
      <assert test="not(@gco:nilReason)" see="config:record.title">AT-1: The resource's citation cannot be nil.</assert>
      <assert test="not(*) or $exempt or ($data and */gmd:identifier)" see="config:record.uri">MI-36: The data has no resource identifier.</assert>
    </rule>
    <rule context="gmd:abstract" see="config:record.abstract">
      <assert test="* and normalize-space()">MI-4a: The abstract is blank.</assert>
      <assert test="not(*) or string-length(*) &gt;= 100">MI-4b: The abstract has <value-of select="string-length(*)"/> characters, and needs 100.</assert>
      <assert test="not(*) or /*/gmd:identificationInfo[1]/*/gmd:citation/*/gmd:title/*[1][normalize-space()] != normalize-space(*)">MI-4c: There must be a title, and the abstract must differ from it.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:pointOfContact" see="config:record.parties">
      <assert test="not(@gco:nilReason)">MI-23b: A responsible organisation cannot be nil.</assert>
      <extends rule="party"/>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:topicCategory" see="config:record.topics">
      <assert test="$exempt or ($data and not(@gco:nilReason))">MI-5b: A topic category cannot be nil.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/gmd:MD_DataIdentification/gmd:spatialRepresentationType" see="config:record.representation">
      <assert test="not(*) or ($data and *[@codeListValue = 'vector' or @codeListValue = 'grid' or @codeListValue = 'tin' or @codeListValue = 'textTable'])">MI-50b: A dataset or series must be represented as vector, grid, tin or textTable.</assert>
      <assert test="$data and *">MI-50c: The spatial representation type of a dataset or series cannot be nil.</assert>
    </rule>
    <rule context="gmd:MD_DataIdentification/gmd:characterSet[*/@codeListValue]">
      <assert test="$data and contains($encodings, concat('|', normalize-space(*/@codeListValue), '|'))">MI-51: "<value-of select="*/@codeListValue"/>" is not ISO's name for an encoding of a dataset or series, such as utf8.</assert>
    </rule>
    <rule context="gmd:MD_Metadata/gmd:language | gmd:identificationInfo[1]/*/gmd:language" see="config:record.language">
      <assert test="gmd:LanguageCode">AP-4a: A language must be given as a gmd:LanguageCode.</assert>
      <report test="gmd:LanguageCode[not(string(@codeListValue))]">AP-4b: The language has no code. Data in no language takes zxx.</report>
      <report test="gmd:LanguageCode[string-length(@codeListValue) != 3]">AP-4c: A language's code has three letters, such as eng.</report>
    </rule>

    <rule context="gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/gmd:EX_GeographicBoundingBox
                 | gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*[@gco:isoType][@gco:isoType = 'gmd:EX_GeographicBoundingBox']" see="config:record.bbox">
      <let name="south" value="number(gmd:southBoundLatitude)"/>
      <let name="north" value="number(gmd:northBoundLatitude)"/>
      <report test="gmd:westBoundLongitude[string()][not(-180 &lt;= . and . &lt;= 180)]">AP-6a: The west edge must lie from -180 to 180.</report>
      <report test="gmd:eastBoundLongitude[string()][not(-180 &lt;= . and . &lt;= 180)]">AP-6b: The east edge must lie from -180 to 180.</report>
      <report test="string(gmd:southBoundLatitude) and not(-90 &lt;= $south and $south &lt;= $north)">AP-6c: The south edge must lie from -90 to the north edge.</report>
      <report test="string(gmd:northBoundLatitude) and not($south &lt;= $north and $north &lt;= 90)">AP-6d: The north edge must lie from the south edge to 90.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/*/*/gmd:temporalElement/gmd:EX_TemporalExtent/gmd:extent
                 | gmd:identificationInfo[1]/*/*/*/gmd:temporalElement/*[@gco:isoType = 'gmd:EX_TemporalExtent']/gmd:extent" see="config:record.period">
      <let name="begin" value="gml:TimePeriod/gml:beginPosition"/>
      <let name="end" value="gml:TimePeriod/gml:endPosition"/>
      <let name="lengths" value="'|0|4|7|10|19|'"/>
      <assert test="gml:TimePeriod or gml:TimeInstant">MI-7a: A temporal extent must be a TimePeriod or a TimeInstant of GML 3.2.1.</assert>
      <report test="$end[normalize-space()][@indeterminatePosition = 'now' or @indeterminatePosition = 'unknown']">MI-7b: An end that is "now" or "unknown" cannot also have a date.</report>
      <assert test="contains($lengths, concat('|', string-length($end), '|'))">MI-7c: The end must be a year, a month, a day, or a time to the second with no zone.</assert>
      <report test="$begin[normalize-space()][@indeterminatePosition = 'unknown']">MI-7d: A start that is "unknown" cannot also have a date.</report>
      <assert test="contains($lengths, concat('|', string-length($begin), '|'))">MI-7e: The start must be a year, a month, a day, or a time to the second with no zone.</assert>
    </rule>

    <rule context="gmd:identificationInfo[1]/srv:SV_ServiceIdentification | gmd:identificationInfo[1]/*[@gco:isoType][@gco:isoType = 'srv:SV_ServiceIdentification']">
      <let name="types" value="../../gmd:hierarchyLevel/*/@codeListValue"/>
      <assert test="$types != 'service' or ($types and count(srv:serviceType) = 1)">MI-37a: A service needs exactly one type.</assert>
      <assert test="srv:serviceType/gco:LocalName[contains('|discovery|view|download|transformation|invoke|other|', concat('|', ., '|'))]">MI-37b: A service's type is discovery, view, download, transformation, invoke or other.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/srv:operatesOn">
      <assert test="@xlink:href">MI-38: A service must link to the data that it operates on, with xlink:href.</assert>
    </rule>

    <rule context="gmd:distributionInfo/gmd:MD_Distribution" see="config:record.format">
      <assert test="not($data) or gmd:distributionFormat/gmd:MD_Format">MI-21a: The distribution names no format.</assert>
    </rule>
    <rule context="gmd:distributionFormat/gmd:MD_Format/gmd:version" see="config:record.format">
      <report test="$data and contains('|Missing|missing|Not Applicable|NotApplicable|Not Entered|Not entered|Unknown|unknown|', concat('|', normalize-space(*), '|'))">MI-21b: "<value-of select="normalize-space(*)"/>" is no version. Leave it empty, with the gco:nilReason "unknown" or "inapplicable".</report>
      <assert test="normalize-space() or @gco:nilReason = 'unknown' or @gco:nilReason = 'inapplicable'">AP-1b: A format needs a version, or the gco:nilReason "unknown" or "inapplicable".</assert>
    </rule>
    <rule context="gmd:distributionInfo/*/gmd:transferOptions/*/gmd:onLine/*/gmd:linkage" see="config:record.url">
      <assert test="contains('|http|https|ftp|', concat('|', substring-before(normalize-space(*), '://'), '|'))">MI-19: A link must start with http://, https:// or ftp://.</assert>
    </rule>

    <rule context="gmd:dataQualityInfo/gmd:DQ_DataQuality">
      <let name="level" value="gmd:scope/gmd:DQ_Scope/gmd:level/gmd:MD_ScopeCode"/>
      <let name="scope" value="$level/@codeListValue"/>
      <let name="first" value="not(../preceding-sibling::gmd:dataQualityInfo)"/>
      <let name="titles" value="gmd:report/gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult/gmd:specification/gmd:CI_Citation/gmd:title/*[1]"/>
      <let name="cited" value="count($titles[normalize-space(text()) = $regulation])"/>
      <let name="cited-in-capitals" value="count($titles[normalize-space(text()) = $regulation-in-capitals])"/>
      <let name="network-cited" value="count($titles[normalize-space(text()) = $network-regulation])"/>
      <let name="service-names" value="$level[$scope = 'service']/following::gmd:levelDescription"/>
      <report test="$first and $scope = 'dataset' and not(gmd:lineage)">MI-10b: The dataset's quality section has no lineage.</report>
      <report test="$first and $scope = 'series' and not(gmd:lineage)">MI-10c: The series' quality section has no lineage.</report>
      <report test="$scope = 'service' and $cited &gt; 1">MI-41k: A service reports on Regulation 1089/2010 more than once.</report>
      <report test="$scope = 'service' and $cited-in-capitals &gt; 1">MI-41l: A service reports on Regulation 1089/2010 more than once.</report>
      <report test="$scope = 'service' and $network-cited &gt; 1">MI-41m: A service reports on Regulation 976/2009 more than once.</report>
      <report test="$scope = 'service' and $cited + $cited-in-capitals + $network-cited = 0">MI-41n: A service must report on Regulation 976/2009 or 1089/2010, under its full title.</report>
      <report test="($scope = 'dataset' or $scope = 'series') and $cited != 1 and $cited-in-capitals != 1" see="config:record.conformity">MI-41o: The data needs one statement of conformity whose title is exactly "<value-of select="$regulation"/>".</report>
      <report test="$scope = 'service' and count($service-names) != 1">MI-48e: A service's quality scope needs one gmd:levelDescription.</report>
      <report test="$service-names/gmd:MD_ScopeDescription/gmd:other/*[not(self::gmd:PT_FreeText)]/text() != 'service'">MI-48f: A service's quality scope must be described as "service".</report>
    </rule>
    <rule context="gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult" see="config:record.conformity">
      <let name="title" value="normalize-space(gmd:specification/gmd:CI_Citation/gmd:title/*[1]/text())"/>
      <let name="dates" value="gmd:specification/gmd:CI_Citation/gmd:date/gmd:CI_Date"/>
      <let name="no-verdict" value="not(gmd:pass/gco:Boolean or gmd:pass/@gco:nilReason = 'unknown')"/>
      <let name="other-day" value="not($dates/gmd:date/gco:Date[normalize-space() = '2010-12-08'])"/>
      <let name="unpublished" value="not($dates/gmd:dateType/*/@codeListValue = 'publication')"/>
      <report test="$title = $regulation and $no-verdict">MI-41b: Conformity to Regulation 1089/2010 must be true, false, or nil as "unknown".</report>
      <report test="$title = $regulation and $other-day">MI-41c: Regulation 1089/2010 must be dated 2010-12-08.</report>
      <report test="$title = $regulation and $unpublished">MI-41d: Regulation 1089/2010 must be cited by its date of publication.</report>
      <report test="$title = $regulation-in-capitals and $no-verdict">MI-41e: Conformity to Regulation 1089/2010 must be true, false, or nil as "unknown".</report>
      <report test="$title = $regulation-in-capitals and $other-day">MI-41f: Regulation 1089/2010 must be dated 2010-12-08.</report>
      <report test="$title = $regulation-in-capitals and $unpublished">MI-41g: Regulation 1089/2010 must be cited by its date of publication.</report>
      <report test="$title = $network-regulation and $no-verdict">MI-41h: Conformity to Regulation 976/2009 must be true, false, or nil as "unknown".</report>
      <report test="$title = $network-regulation and $other-day">MI-41i: Regulation 976/2009 must be dated 2010-12-08.</report>
      <report test="$title = $network-regulation and $unpublished">MI-41j: Regulation 976/2009 must be cited by its date of publication.</report>
    </rule>
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_QuantitativeResult/gmd:value">
      <assert test="gco:Record/@xsi:type">MI-52a: A measure of topological consistency needs a gco:Record with an xsi:type.</assert>
    </rule>
    <!-- These look at the whole rest of the record, as the association's do. -->
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_ConformanceResult/gmd:specification/gmd:CI_Citation/gmd:title[normalize-space(gco:CharacterString) = 'INSPIRE Data Specifications - Base Models - Generic Network Model']">
      <report test="following::gmd:CI_Date/gmd:date/gco:Date/text() != '2013-04-05'">MI-52b: The Generic Network Model, and all that is cited after it, must be dated 2013-04-05.</report>
      <report test="following::gmd:CI_DateTypeCode/@codeListValue != 'publication'">MI-52c: The Generic Network Model, and all that is cited after it, must be cited by date of publication.</report>
      <report test="following::gmd:explanation/@gco:nilReason">MI-52d: From the report on the Generic Network Model onward, no explanation can be nil.</report>
      <assert test="following::gmd:pass/gco:Boolean = 'false'">MI-52e: The report on the Generic Network Model must have false as its result.</assert>
    </rule>

    <rule context="gmd:CI_Citation[gmd:date[2]] | *[@gco:isoType][@gco:isoType = 'gmd:CI_Citation']">
      <report test="count(gmd:date[*/gmd:dateType/*/@codeListValue = 'creation']) &gt; 1">AT-5: A citation has more than one date of creation.</report>
      <report test="count(gmd:date[*/gmd:dateType/*/@codeListValue = 'revision']) &gt; 1">AT-7: A citation has more than one date of revision.</report>
    </rule>
    <rule context="gco:CharacterString[not(normalize-space())] | gmx:Anchor[not(normalize-space())]">
      <report test="true()">AT-6: The text of <value-of select="name(..)"/> is blank.</report>
    </rule>
  </pattern>

  <pattern id="values">
    <rule abstract="true" id="required">
      <assert test="string() and not(@gco:nilReason)">AP-2: <name/> needs a value, and cannot be nil.</assert>
    </rule>
    <rule abstract="true" id="explained">
      <assert test="normalize-space() or starts-with(@gco:nilReason, 'other:') or contains('|inapplicable|missing|template|unknown|withheld|', concat('|', @gco:nilReason, '|'))">AP-1a: <name/> needs a value, or a gco:nilReason.</assert>
    </rule>

    <rule context="gmd:MD_Metadata/gmd:fileIdentifier" see="config:record.identifier"><extends rule="required"/></rule>
    <rule context="gmd:MD_Metadata/gmd:dateStamp/gco:Date" see="config:record.metadata_date"><extends rule="required"/></rule>
    <rule context="gmd:MD_Metadata/gmd:contact/*/gmd:organisationName
                 | gmd:MD_Metadata/gmd:contact/*/gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress" see="config:record.contact"><extends rule="required"/></rule>
    <rule context="gmd:referenceSystemInfo/*/gmd:referenceSystemIdentifier/*/gmd:code" see="config:record.crs"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation/*/gmd:title" see="config:record.title"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation/*/gmd:identifier/*/gmd:code" see="config:record.uri"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:abstract" see="config:record.abstract"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:pointOfContact/*/gmd:organisationName
                 | gmd:identificationInfo[1]/*/gmd:pointOfContact/*/gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress" see="config:record.parties"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:descriptiveKeywords/*/gmd:thesaurusName/*/gmd:title" see="config:record.keywords"><extends rule="required"/></rule>
    <rule context="gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*/gmd:westBoundLongitude
                 | gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*/gmd:eastBoundLongitude
                 | gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*/gmd:southBoundLatitude
                 | gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*/gmd:northBoundLatitude" see="config:record.bbox"><extends rule="required"/></rule>
    <rule context="gmd:report/*/gmd:result/*/gmd:specification/*/gmd:title" see="config:record.conformity"><extends rule="required"/></rule>

    <rule context="gmd:identificationInfo[1]/*/gmd:descriptiveKeywords/*/gmd:keyword" see="config:record.keywords"><extends rule="explained"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:resourceConstraints/*/gmd:otherConstraints" see="config:record.licence"><extends rule="explained"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:spatialResolution/*/gmd:distance
                 | gmd:identificationInfo[1]/*/gmd:spatialResolution/*/gmd:equivalentScale/*/gmd:denominator" see="config:record.resolution"><extends rule="explained"/></rule>
    <rule context="gmd:distributionFormat/*/gmd:name" see="config:record.format"><extends rule="explained"/></rule>
    <rule context="gmd:distributionInfo/*/gmd:transferOptions/*/gmd:onLine/*/gmd:linkage" see="config:record.url"><extends rule="explained"/></rule>
    <rule context="gmd:report/*/gmd:result/*/gmd:explanation
                 | gmd:report/*/gmd:result/*/gmd:specification/*/gmd:date/*/gmd:date" see="config:record.conformity"><extends rule="explained"/></rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation/*/gmd:alternateTitle
                 | gmd:identificationInfo[1]/*/gmd:citation/*/gmd:identifier/*/gmd:codeSpace
                 | gmd:identificationInfo[1]/*/*/*/gmd:geographicElement/*/gmd:geographicIdentifier/*/gmd:code
                 | gmd:identificationInfo[1]/*/gmd:extent/*/gmd:verticalElement/*/gmd:minimumValue
                 | gmd:identificationInfo[1]/*/gmd:extent/*/gmd:verticalElement/*/gmd:maximumValue
                 | gmd:identificationInfo[1]/*/gmd:supplementalInformation
                 | gmd:identificationInfo[1]/*/srv:serviceType
                 | gmd:dataQualityInfo[1]/*/gmd:lineage/*/gmd:statement"><extends rule="explained"/></rule>

    <rule context="gmd:MD_Metadata/gmd:hierarchyLevel
                 | gmd:identificationInfo[1]/*/gmd:citation/*/gmd:date/*/gmd:dateType
                 | gmd:identificationInfo[1]/*/gmd:pointOfContact/*/gmd:role
                 | gmd:identificationInfo[1]/*/gmd:resourceMaintenance/*/gmd:maintenanceAndUpdateFrequency
                 | gmd:identificationInfo[1]/*/gmd:descriptiveKeywords/*/gmd:thesaurusName/*/gmd:date/*/gmd:dateType
                 | gmd:identificationInfo[1]/*/gmd:resourceConstraints/*/gmd:accessConstraints
                 | gmd:identificationInfo[1]/*/gmd:resourceConstraints/*/gmd:useConstraints
                 | gmd:identificationInfo[1]/gmd:MD_DataIdentification/gmd:characterSet
                 | gmd:MD_DataIdentification/gmd:spatialRepresentationType">
      <report test="*[not(string(@codeListValue))]">AP-3: The code in <name/> has no codeListValue.</report>
    </rule>
  </pattern>
</schema>

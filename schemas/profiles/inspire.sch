<?xml version="1.0" encoding="UTF-8"?>
<!--
  INSPIRE's metadata Technical Guidance 2.0, for datasets and series: the common requirements
  and conformance classes 1 and 2. It needs only XSLT 1 and no other file. Where INSPIRE's
  validator and the guidance differ, it follows the validator, as that is what judges a publisher.

  Each message starts with the number of its requirement. `see` names the key of
  metadata/lineage.yaml that mends a failure. docs/profiles.md says what is not checked.

  `*[not(*)]` is a property's text in the record's own language: its gco:CharacterString or
  gmx:Anchor, and not the translations in its gmd:PT_FreeText.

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
  <let name="languages" value="'|bul|cze|dan|dut|eng|est|fin|fre|ger|gle|gre|hrv|hun|ice|ita|lav|lit|mlt|nor|pol|por|rum|slo|slv|spa|swe|'"/>
  <let name="language-lists" value="concat(
    '|http://www.loc.gov/standards/iso639-2/|http://www.loc.gov/standards/iso639-2',
    '|https://www.loc.gov/standards/iso639-2/|https://www.loc.gov/standards/iso639-2',
    '|http://id.loc.gov/vocabulary/iso639-2/|http://id.loc.gov/vocabulary/iso639-2',
    '|https://id.loc.gov/vocabulary/iso639-2/|https://id.loc.gov/vocabulary/iso639-2|')"/>
  <!-- The codes that ISO 639-2/B assigns. -->
  <let name="assigned" value="'
    aar abk ace ach ada ady afa afh afr ain aka akk alb ale alg alt amh ang anp apa ara arc arg
    arm arn arp art arw asm ast ath aus ava ave awa aym aze bad bai bak bal bam ban baq bas bat
    bej bel bem ben ber bho bih bik bin bis bla bnt bos bra bre btk bua bug bul bur byn cad cai
    car cat cau ceb cel cha chb che chg chi chk chm chn cho chp chr chu chv chy cmc cnr cop cor
    cos cpe cpf cpp cre crh crp csb cus cze dak dan dar day del den dgr din div doi dra dsb dua
    dum dut dyu dzo efi egy eka elx eng enm epo est ewe ewo fan fao fat fij fil fin fiu fon fre
    frm fro frr frs fry ful fur gaa gay gba gem geo ger gez gil gla gle glg glv gmh goh gon gor
    got grb grc gre grn gsw guj gwi hai hat hau haw heb her hil him hin hit hmn hmo hrv hsb hun
    hup iba ibo ice ido iii ijo iku ile ilo ina inc ind ine inh ipk ira iro ita jav jbo jpn jpr
    jrb kaa kab kac kal kam kan kar kas kau kaw kaz kbd kha khi khm kho kik kin kir kmb kok kom
    kon kor kos kpe krc krl kro kru kua kum kur kut lad lah lam lao lat lav lez lim lin lit lol
    loz ltz lua lub lug lui lun luo lus mac mad mag mah mai mak mal man mao map mar mas may mdf
    mdr men mga mic min mis mkh mlg mlt mnc mni mno moh mon mos mul mun mus mwl mwr myn myv nah
    nai nap nau nav nbl nde ndo nds nep new nia nic niu nno nob nog non nor nqo nso nub nwc nya
    nym nyn nyo nzi oci oji ori orm osa oss ota oto paa pag pal pam pan pap pau peo per phi phn
    pli pol pon por pra pro pus que raj rap rar roa roh rom rum run rup rus sad sag sah sai sal
    sam san sas sat scn sco sel sem sga sgn shn sid sin sio sit sla slo slv sma sme smi smj smn
    smo sms sna snd snk sog som son sot spa srd srn srp srr ssa ssw suk sun sus sux swa swe syc
    syr tah tai tam tat tel tem ter tet tgk tgl tha tib tig tir tiv tkl tlh tli tmh tog ton tpi
    tsi tsn tso tuk tum tup tur tut tvl twi tyv udm uga uig ukr umb und urd uzb vai ven vie vol
    vot wak wal war was wel wen wln wol xal xho yao yap yid yor ypk zap zbl zen zgh zha znd zul
    zun zxx zza
    '"/>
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
  <let name="registry" value="'http://inspire.ec.europa.eu/metadata-codelist'"/>
  <let name="limitations" value="'/LimitationsOnPublicAccess/'"/>
  <let name="conditions" value="'/ConditionsApplyingToAccessAndUse/'"/>
  <let name="regulation" value="'Commission Regulation (EU) No 1089/2010 of 23 November 2010 implementing Directive 2007/2/EC of the European Parliament and of the Council as regards interoperability of spatial data sets and services'"/>
  <let name="upper" value="'ABCDEFGHIJKLMNOPQRSTUVWXYZ'"/>
  <let name="lower" value="'abcdefghijklmnopqrstuvwxyz'"/>
  <let name="epsg" value="'http://www.opengis.net/def/crs/EPSG/0/'"/>
  <let name="default-crs" value="' 3034 3035 3038 3039 3040 3041 3042 3043 3044 3045 3046 3047 3048 3049 3050 3051 4258 4936 4937 5013 5014 5015 5621 5715 5730 5861 7409 9389 9390 '"/>
  <!-- ISO 8601's dates, times and zones, with 0 for each digit. -->
  <let name="days" value="'|0000|0000-00|0000-00-00|0000-000|0000000|00000000|'"/>
  <let name="clocks" value="'|00:00|00:00:00|0000|000000|'"/>
  <let name="zones" value="'||Z|+00:00|-00:00|'"/>
  <let name="encodings" value="'|ucs2|ucs4|utf7|utf8|8859part1|8859part2|8859part3|8859part4|8859part5|8859part6|8859part7|8859part8|8859part9|8859part10|8859part11|8859part12|8859part13|8859part14|8859part15|8859part16|jis|shiftJIS|eucJP|usAscii|eucKR|big5|GB2312|'"/>

  <pattern id="requirements">
    <rule context="/gmd:MD_Metadata">
      <let name="language" value="gmd:language/gmd:LanguageCode"/>
      <let name="type" value="gmd:hierarchyLevel/gmd:MD_ScopeCode/@codeListValue"/>
      <let name="quality" value="gmd:dataQualityInfo/gmd:DQ_DataQuality"/>
      <let name="results" value="gmd:dataQualityInfo/gmd:DQ_DataQuality/gmd:report/gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult"/>
      <let name="titles" value="$results/gmd:specification/gmd:CI_Citation/gmd:title/*[not(*)]"/>
      <let name="english-titles" value="$titles[translate(normalize-space(), $upper, $lower) = translate($regulation, $upper, $lower)]"/>
      <!-- The title may be in any official language. In each, it has the numbers of both acts. -->
      <let name="other-titles" value="$titles[contains(., '1089/2010') and contains(., '2007/2/') and not(contains(translate(., $upper, $lower), 'regulation'))]"/>
      <report test="descendant::gmi:* or descendant::gmi1:*" see="config:dialect">C.1: The record has elements of ISO 19115-2, which INSPIRE's schemas lack.</report>
      <report test="descendant::gmd:MD_Metadata">C.2: The record holds another record.</report>
      <assert test="contains($languages, concat('|', $language/@codeListValue, '|'))" see="config:record.language">C.5: The record's language must be a gmd:LanguageCode for an official language of the EU, Iceland or Norway, in three letters such as eng, fre or ger.</assert>
      <assert test="not($language) or contains($language-lists, concat('|', $language/@codeList, '|'))">C.5: The language's codeList must be http://www.loc.gov/standards/iso639-2/ or http://id.loc.gov/vocabulary/iso639-2.</assert>
      <assert test="gmd:contact/*/gmd:role/*/@codeListValue = 'pointOfContact'" see="config:record.contact">C.6: The record needs a metadata contact whose role is pointOfContact.</assert>
      <assert test="normalize-space(gmd:dateStamp/*)" see="config:record.metadata_date">C.7: The record has no date.</assert>
      <assert test="$results" see="config:record.conformity">C.20: The record has no statement of conformity.</assert>
      <assert test="$type = 'dataset' or $type = 'series'">1.1: The gmd:hierarchyLevel must be dataset or series.</assert>
      <assert test="gmd:identificationInfo[1]/gmd:MD_DataIdentification">1.2: The first gmd:identificationInfo must hold a gmd:MD_DataIdentification.</assert>
      <assert test="count($quality) = 1">1.9: The record needs exactly one quality section, not <value-of select="count($quality)"/>.</assert>
      <assert test="not($quality) or $quality/gmd:scope/*/gmd:level/*[@codeListValue = 'dataset' or @codeListValue = 'series']">1.9: The quality section's scope must be the dataset or series.</assert>
      <assert test="not($results) or $english-titles or $other-titles" see="config:record.conformity">1.10: No statement of conformity cites, by its whole title, "<value-of select="$regulation"/>".</assert>
      <report test="$other-titles and not($english-titles)" role="warning">1.10: The title of Regulation 1089/2010 was not checked, as it is known here only in English. INSPIRE's validator needs it word for word, in any official language.</report>
      <assert test="not($quality) or $quality/gmd:lineage/gmd:LI_Lineage/gmd:statement[normalize-space(*[not(*)])]">1.11: The dataset's quality section has no lineage statement.</assert>
      <assert test="gmd:referenceSystemInfo/gmd:MD_ReferenceSystem/gmd:referenceSystemIdentifier/gmd:RS_Identifier" see="config:record.crs">2.1: The record names no coordinate reference system.</assert>
      <assert test="gmd:distributionInfo/gmd:MD_Distribution/gmd:distributionFormat" see="config:record.format">2.6: The record names no gmd:distributionFormat. A distributor's own format does not count.</assert>
    </rule>
    <rule context="/*">
      <report test="local-name() = 'LI_Lineage'">C.2: INSPIRE judges a whole record, and this is a lineage alone. Write a record with `dvc-iso-lineage record`.</report>
      <report test="local-name() != 'LI_Lineage'" see="config:dialect">C.2: INSPIRE needs the gmd:MD_Metadata of ISO 19139 as the root, not <name/>.</report>
    </rule>

    <rule context="gmd:MD_Metadata/gmd:contact/gmd:CI_ResponsibleParty" see="config:record.contact">
      <let name="mail" value="gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress"/>
      <assert test="normalize-space(gmd:organisationName/*[not(*)])">C.6: A metadata contact needs an organisation's name.</assert>
      <assert test="$mail and not($mail[not(normalize-space(*[not(*)]))])">C.6: A metadata contact needs an e-mail address, and none that is blank or nil.</assert>
      <assert test="contains($roles, concat('|', gmd:role/*/@codeListValue, '|'))">C.6: A metadata contact needs a role of ISO 19139, such as pointOfContact, publisher or custodian.</assert>
    </rule>
    <rule context="gmd:MD_Metadata/gmd:dateStamp/*" see="config:record.metadata_date">
      <assert test="self::gco:DateTime[not(contains(., 'T24'))] or contains($days, concat('|', translate(normalize-space(), '123456789', '000000000'), '|'))">C.7: The record's date must be a day with no time zone, or a time before 24:00.</assert>
    </rule>
    <rule context="gmd:referenceSystemInfo/*/gmd:referenceSystemIdentifier/gmd:RS_Identifier" see="config:record.crs">
      <let name="code" value="normalize-space(gmd:code/*[not(*)])"/>
      <let name="uri" value="normalize-space(gmd:code/gco:CharacterString | gmd:code/gmx:Anchor/@xlink:href)"/>
      <!-- The numbers in the code: "89 3035" of "ETRS89-LAEA (EPSG:3035)". Its own is first or last. -->
      <let name="numbers" value="concat(' ', normalize-space(translate($code, concat(':/#(),;_-.', translate($code, '0123456789 ', '')), '          ')), ' ')"/>
      <let name="number" value="concat(' ', substring-after($uri, $epsg), ' ')"/>
      <let name="by-uri" value="starts-with($uri, $epsg) and string-length($number) = 6 and contains($default-crs, $number)"/>
      <let name="by-number" value="string-length($numbers) &gt;= 6 and (contains($default-crs, substring($numbers, 1, 6)) or contains($default-crs, substring($numbers, string-length($numbers) - 5)))"/>
      <assert test="$code and not(gmd:codeSpace[not(normalize-space(*[not(*)]))])">2.1: A reference system's code, and its code space if it has one, cannot be blank.</assert>
      <report test="$by-number and not($by-uri)">2.2: One of INSPIRE's default reference systems must be named by its URI, such as http://www.opengis.net/def/crs/EPSG/0/4258.</report>
      <report test="($by-number or $by-uri) and gmd:codeSpace">2.2: INSPIRE's default reference systems take no gmd:codeSpace.</report>
    </rule>

    <rule context="gmd:identificationInfo[1]/gmd:MD_DataIdentification">
      <let name="citation" value="gmd:citation/gmd:CI_Citation"/>
      <let name="dates" value="$citation/gmd:date/gmd:CI_Date"/>
      <let name="legal" value="gmd:resourceConstraints/gmd:MD_LegalConstraints"/>
      <let name="access" value="$legal[gmd:otherConstraints/gmx:Anchor[contains(@xlink:href, $limitations)]]"/>
      <let name="use" value="$legal[not(gmd:otherConstraints/gmx:Anchor[contains(@xlink:href, $limitations)])][*/gmd:MD_RestrictionCode/@codeListValue = 'otherRestrictions']"/>
      <let name="theme-keywords" value="gmd:descriptiveKeywords/gmd:MD_Keywords[normalize-space(gmd:thesaurusName/*/gmd:title/*[not(*)]) = 'GEMET - INSPIRE themes, version 1.0']/gmd:keyword/*[not(*)][normalize-space()]"/>
      <let name="known-themes" value="$theme-keywords[contains($themes, concat('|', normalize-space(), '|')) or contains(., '://inspire.ec.europa.eu/theme/')]"/>
      <let name="resolutions" value="gmd:spatialResolution/gmd:MD_Resolution"/>
      <assert test="normalize-space($citation/gmd:title/*[not(*)])" see="config:record.title">C.8: The data has no title.</assert>
      <assert test="normalize-space(gmd:abstract/*[not(*)])" see="config:record.abstract">C.9: The data has no abstract.</assert>
      <assert test="gmd:pointOfContact/gmd:CI_ResponsibleParty" see="config:record.parties">C.10: The data has no responsible organisation.</assert>
      <assert test="$dates" see="config:record.published">C.11: The data needs a date of creation, publication or revision.</assert>
      <report test="count($dates[gmd:dateType/*/@codeListValue = 'creation']) &gt; 1" see="config:record.created">C.12: The data has more than one date of creation.</report>
      <report test="count($dates[gmd:dateType/*/@codeListValue = 'revision']) &gt; 1" see="config:record.revised">C.13: The data has more than one date of revision.</report>
      <assert test="count($access) = 1" see="config:record.access">C.17: Exactly one gmd:MD_LegalConstraints must link to INSPIRE's list of limitations on public access.</assert>
      <report test="$access[count(gmd:accessConstraints[*/@codeListValue = 'otherRestrictions']) != 1]" see="config:record.access">C.17: The limitations on public access need one gmd:accessConstraints of otherRestrictions.</report>
      <report test="$access/gmd:otherConstraints/gmx:Anchor[contains(@xlink:href, $conditions)]" see="config:record.access">C.17: The conditions of use cannot share a gmd:MD_LegalConstraints with the limitations on public access.</report>
      <assert test="$use/gmd:otherConstraints/*[not(*)][normalize-space() or contains(@xlink:href, $conditions)]" see="config:record.licence">C.18: The conditions of use need a gmd:MD_LegalConstraints of their own, coded otherRestrictions, with a gmd:otherConstraints that states them.</assert>
      <assert test="gmd:extent/gmd:EX_Extent/gmd:geographicElement/gmd:EX_GeographicBoundingBox" see="config:record.bbox">C.19: The data has no bounding box.</assert>
      <assert test="$citation/gmd:identifier/*" see="config:record.uri">1.3: The data has no identifier.</assert>
      <assert test="$theme-keywords" see="config:record.themes">1.4: No keyword comes from "GEMET - INSPIRE themes, version 1.0".</assert>
      <report test="$english and $theme-keywords and not($known-themes)" see="config:record.themes">1.4: "<value-of select="normalize-space($theme-keywords)"/>" is not the exact name of an INSPIRE theme.</report>
      <report test="not($english) and $theme-keywords and not($known-themes)" role="warning">1.4: The theme "<value-of select="normalize-space($theme-keywords)"/>" was not checked, as the names are known here only in English. INSPIRE's validator needs an exact name, in any official language.</report>
      <report test="gmd:spatialResolution and not($resolutions/*)" see="config:record.resolution">1.5: A resolution needs a distance or a scale.</report>
      <report test="$resolutions/gmd:distance/gco:Distance &lt;= 0 or $resolutions/*/*/gmd:denominator/gco:Integer &lt;= 0" see="config:record.resolution">1.5: A distance or a scale must be greater than 0.</report>
      <assert test="gmd:language/gmd:LanguageCode" see="config:record.language">1.6: The data needs a gmd:LanguageCode. Data in no language takes zxx.</assert>
      <assert test="gmd:topicCategory and not(gmd:topicCategory[not(*)])" see="config:record.topics">1.7: The data needs a topic category, and none that is nil.</assert>
      <assert test="gmd:spatialRepresentationType/*" see="config:record.representation">2.4: The data has no spatial representation type.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation/*/gmd:date/gmd:CI_Date" see="config:record.published">
      <assert test="gmd:date/*[self::gco:DateTime[not(contains(., 'T24'))] or contains($days, concat('|', translate(normalize-space(), '123456789', '000000000'), '|'))]">C.11: A date of the data must be a day with no time zone, or a time before 24:00.</assert>
      <assert test="contains($date-types, concat('|', gmd:dateType/*/@codeListValue, '|'))">C.11: Each date of the data must be of creation, publication or revision.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:citation/*/gmd:identifier/*/gmd:code" see="config:record.uri">
      <let name="code" value="normalize-space(gco:CharacterString | gmx:Anchor/@xlink:href)"/>
      <assert test="$code">1.3: An identifier needs text, or an xlink:href if it is a gmx:Anchor.</assert>
      <report test="$code and ../../preceding-sibling::gmd:identifier/*/gmd:code[normalize-space(gco:CharacterString | gmx:Anchor/@xlink:href) = $code]">1.3: The data has this identifier twice.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:pointOfContact/gmd:CI_ResponsibleParty" see="config:record.parties">
      <let name="mail" value="gmd:contactInfo/*/gmd:address/*/gmd:electronicMailAddress"/>
      <assert test="normalize-space(gmd:organisationName/*[not(*)])">C.10: A responsible party needs an organisation's name.</assert>
      <assert test="$mail and not($mail[not(normalize-space(*[not(*)]))])">C.10: A responsible party needs an e-mail address, and none that is blank or nil.</assert>
      <assert test="contains($roles, concat('|', gmd:role/*/@codeListValue, '|'))">C.10: A responsible party needs a role of ISO 19139, such as pointOfContact, publisher or custodian.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:descriptiveKeywords/*/gmd:thesaurusName" see="config:record.keywords">
      <let name="title" value="normalize-space(*/gmd:title/*[not(*)])"/>
      <assert test="$title">C.15: A vocabulary needs a title, even if it has a link.</assert>
      <assert test="*/gmd:date/*[normalize-space(gmd:date/*)][contains($date-types, concat('|', gmd:dateType/*/@codeListValue, '|'))]">C.15: A vocabulary needs a date of creation, publication or revision.</assert>
      <report test="$title and ../../preceding-sibling::gmd:descriptiveKeywords/*/gmd:thesaurusName/*[normalize-space(gmd:title/*[not(*)]) = $title]">C.16: The keywords from "<value-of select="$title"/>" must be in one group.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:resourceConstraints/*/gmd:otherConstraints/gmx:Anchor">
      <let name="limitation" value="substring-after(@xlink:href, concat($registry, $limitations))"/>
      <let name="condition" value="substring-after(@xlink:href, concat($registry, $conditions))"/>
      <report test="contains(@xlink:href, $limitations) and $limitation != 'noLimitations' and not(contains('|a|b|c|d|e|f|g|h|', concat('|', substring-after($limitation, 'INSPIRE_Directive_Article13_1'), '|')))" see="config:record.access">C.17: The link must be <value-of select="concat($registry, $limitations)"/> (not https), followed by noLimitations or one of INSPIRE_Directive_Article13_1a to 1h.</report>
      <report test="contains(@xlink:href, $conditions) and $condition != 'noConditionsApply' and $condition != 'conditionsUnknown'" see="config:record.licence">C.18: The link must be <value-of select="concat($registry, $conditions)"/> (not https), followed by noConditionsApply or conditionsUnknown.</report>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:spatialRepresentationType/*" see="config:record.representation">
      <assert test="contains('|vector|grid|tin|textTable|', concat('|', @codeListValue, '|'))">2.4: The data must be represented as vector, grid, tin or textTable.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:language/gmd:LanguageCode" see="config:record.language">
      <assert test="string-length(normalize-space(@codeListValue)) = 3 and contains($assigned, concat(' ', @codeListValue, ' '))">1.6: The data's language must be a code of ISO 639-2/B, such as eng, fre, ger or zxx.</assert>
      <assert test="contains($language-lists, concat('|', @codeList, '|'))">1.6: The language's codeList must be http://www.loc.gov/standards/iso639-2/ or http://id.loc.gov/vocabulary/iso639-2.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:characterSet/*">
      <assert test="contains($encodings, concat('|', @codeListValue, '|'))">2.5: "<value-of select="@codeListValue"/>" is not one of the encodings that INSPIRE takes, such as utf8 or 8859part1.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:geographicElement/gmd:EX_GeographicBoundingBox" see="config:record.bbox">
      <assert test="count(*/gco:Decimal[string-length(substring-after(normalize-space(), '.')) &gt;= 2][contains(translate(., '123456789', '000000000'), '0.')][not(contains(., '+'))]) = 4">C.19: Each edge of the bounding box needs a digit before its point, at least two decimals, and no plus sign.</assert>
      <report test="*/gco:Decimal[. &lt; -180 or . &gt; 180] or gmd:southBoundLatitude &lt; -90 or gmd:northBoundLatitude &gt; 90 or gmd:southBoundLatitude &gt; gmd:northBoundLatitude">C.19: The bounding box must be in degrees, with its south edge below its north edge.</report>
    </rule>
    <!-- By local name, because either edition of GML will do. -->
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:temporalElement/*/gmd:extent" see="config:record.period">
      <assert test="*[local-name() = 'TimeInstant'] or count(*/*[local-name() = 'beginPosition' or local-name() = 'endPosition']) = 2">C.14: A temporal extent is a gml:TimeInstant, or a gml:TimePeriod with a beginPosition and an endPosition.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:temporalElement/*/gmd:extent/*/*[contains(local-name(), 'Position')][not(@indeterminatePosition)]" see="config:record.period">
      <let name="day" value="substring-before(concat(normalize-space(), 'T'), 'T')"/>
      <let name="time" value="substring-after(normalize-space(), 'T')"/>
      <let name="shape" value="translate($time, '123456789', '000000000')"/>
      <let name="local" value="substring-before(concat(translate($shape, '+-', 'ZZ'), 'Z'), 'Z')"/>
      <let name="digits" value="translate($day, '-', '')"/>
      <let name="year" value="substring($digits, 1, 4)"/>
      <let name="month" value="substring($digits, 5, 2)"/>
      <let name="leap" value="$year mod 4 = 0 and ($year mod 100 != 0 or $year mod 400 = 0)"/>
      <let name="last" value="substring('312831303130313130313031', 2 * $month - 1, 2) + ($month = 2 and $leap)"/>
      <let name="is-day" value="contains($days, concat('|', translate($day, '123456789', '000000000'), '|')) and (
        string-length($digits) = 4
        or (string-length($digits) = 6 and $month &gt;= 1 and $month &lt;= 12)
        or (string-length($digits) = 7 and substring($digits, 5) &gt;= 1 and substring($digits, 5) &lt;= 365 + $leap)
        or (string-length($digits) = 8 and substring($digits, 7) &gt;= 1 and substring($digits, 7) &lt;= $last))"/>
      <let name="is-time" value="contains($clocks, concat('|', substring-before(concat($local, '.'), '.'), '|'))
        and not(translate(substring-after($local, '.'), '0', ''))
        and contains($zones, concat('|', substring-after($shape, $local), '|'))
        and substring($time, 1, 2) &lt; 24 and substring(translate($time, ':', ''), 3, 2) &lt; 60"/>
      <assert test="$is-day and ($is-time or not(contains(., 'T')))">C.14: "<value-of select="normalize-space()"/>" is not a date of ISO 8601, such as 2024-01-31. An open end takes an indeterminatePosition.</assert>
    </rule>
    <rule context="gmd:identificationInfo[1]/*/gmd:extent/*/gmd:temporalElement/*/gmd:extent/*/*[local-name() = 'timePosition'][@indeterminatePosition]" see="config:record.period">
      <assert test="@indeterminatePosition = 'unknown' or @indeterminatePosition = 'now'">C.14: An instant may be "unknown" or "now", but not "<value-of select="@indeterminatePosition"/>".</assert>
    </rule>

    <rule context="gmd:MD_Distribution/gmd:distributionFormat" see="config:record.format">
      <assert test="normalize-space(*/gmd:name/*[not(*)])">2.6: A format needs a name.</assert>
      <assert test="not(*) or */gmd:version[normalize-space(*[not(*)]) or @gco:nilReason = 'unknown' or @gco:nilReason = 'inapplicable']">2.6: A format needs a version, or the gco:nilReason "unknown" or "inapplicable".</assert>
    </rule>
    <rule context="gmd:transferOptions/*/gmd:onLine/gmd:CI_OnlineResource" see="config:record.url">
      <let name="url" value="normalize-space(gmd:linkage/gmd:URL)"/>
      <let name="host" value="substring-before(concat(translate(substring-after($url, '://'), ':?#', '///'), '/'), '/')"/>
      <assert test="contains('|http|https|ftp|sftp|', concat('|', substring-before($url, '://'), '|')) and substring-before($host, '.') and substring-after($host, '.')">1.8: A link to the data must be an http, https or ftp URL, with a dot in its host.</assert>
    </rule>

    <rule context="gmd:DQ_DomainConsistency/gmd:result/gmd:DQ_ConformanceResult" see="config:record.conformity">
      <assert test="normalize-space(gmd:specification/*/gmd:title/*[not(*)])">C.21: The specification needs a title, even if it has a link.</assert>
      <assert test="gmd:specification/*/gmd:date/*[normalize-space(gmd:date/*)][contains($date-types, concat('|', gmd:dateType/*/@codeListValue, '|'))]">C.21: The specification needs a date of creation, publication or revision.</assert>
      <assert test="gmd:pass[normalize-space() = 'true' or normalize-space() = 'false' or (not(*) and @gco:nilReason = 'unknown')]">C.22: Conformity must be true, false, or nil as "unknown".</assert>
    </rule>
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_QuantitativeResult">
      <assert test="gmd:valueUnit and gmd:value and not(gmd:value[not(gco:Record/@xsi:type)])">2.7: A measure of topological consistency needs a unit, and a gco:Record with an xsi:type.</assert>
    </rule>
    <rule context="gmd:DQ_TopologicalConsistency/gmd:result/gmd:DQ_ConformanceResult[contains(gmd:specification/*/gmd:title, 'Generic Network Model')]">
      <assert test="gmd:specification/*/gmd:date/*[normalize-space(gmd:date)][gmd:dateType/*/@codeListValue = 'publication'] and normalize-space(gmd:explanation/*) and normalize-space(gmd:pass) = 'false'">2.8: A report on the Generic Network Model needs the model's date of publication, an explanation, and false as its result.</assert>
    </rule>
  </pattern>
</schema>

<?xml version="1.0" encoding="UTF-8"?>
<!-- A record that passes every profile. The tests spoil it, one rule at a time. -->
<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd"
             xmlns:gco="http://www.isotc211.org/2005/gco"
             xmlns:gml="http://www.opengis.net/gml/3.2"
             xmlns:gmx="http://www.isotc211.org/2005/gmx"
             xmlns:xlink="http://www.w3.org/1999/xlink">
  <fileIdentifier><gco:CharacterString>5b0f6c1e-7a52-4d0b-9c53-2f1d8a6e4b70</gco:CharacterString></fileIdentifier>
  <language><LanguageCode codeList="http://www.loc.gov/standards/iso639-2/" codeListValue="eng"/></language>
  <hierarchyLevel><MD_ScopeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_ScopeCode" codeListValue="dataset"/></hierarchyLevel>
  <contact><CI_ResponsibleParty>
    <organisationName><gco:CharacterString>Example Survey</gco:CharacterString></organisationName>
    <contactInfo><CI_Contact><address><CI_Address>
      <electronicMailAddress><gco:CharacterString>data@example.org</gco:CharacterString></electronicMailAddress>
    </CI_Address></address></CI_Contact></contactInfo>
    <role><CI_RoleCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#CI_RoleCode" codeListValue="pointOfContact"/></role>
  </CI_ResponsibleParty></contact>
  <dateStamp><gco:Date>2024-05-02</gco:Date></dateStamp>
  <referenceSystemInfo><MD_ReferenceSystem><referenceSystemIdentifier><RS_Identifier>
    <code><gmx:Anchor xlink:href="http://www.opengis.net/def/crs/EPSG/0/4258">EPSG:4258</gmx:Anchor></code>
  </RS_Identifier></referenceSystemIdentifier></MD_ReferenceSystem></referenceSystemInfo>
  <identificationInfo><MD_DataIdentification>
    <citation><CI_Citation>
      <title><gco:CharacterString>Woodland cover by district</gco:CharacterString></title>
      <date><CI_Date>
        <date><gco:Date>2024-05-01</gco:Date></date>
        <dateType><CI_DateTypeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#CI_DateTypeCode" codeListValue="creation"/></dateType>
      </CI_Date></date>
      <identifier><MD_Identifier>
        <code><gco:CharacterString>https://data.example.org/id/woodland</gco:CharacterString></code>
      </MD_Identifier></identifier>
    </CI_Citation></citation>
    <abstract><gco:CharacterString>The share of each district that is woodland, counted from a land cover grid. The figures are made up, and serve only to test validation.</gco:CharacterString></abstract>
    <pointOfContact><CI_ResponsibleParty>
      <organisationName><gco:CharacterString>Example Survey</gco:CharacterString></organisationName>
      <contactInfo><CI_Contact><address><CI_Address>
        <electronicMailAddress><gco:CharacterString>data@example.org</gco:CharacterString></electronicMailAddress>
      </CI_Address></address></CI_Contact></contactInfo>
      <role><CI_RoleCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#CI_RoleCode" codeListValue="owner"/></role>
    </CI_ResponsibleParty></pointOfContact>
    <descriptiveKeywords><MD_Keywords>
      <keyword><gmx:Anchor xlink:href="http://inspire.ec.europa.eu/theme/lc">Land cover</gmx:Anchor></keyword>
      <thesaurusName><CI_Citation>
        <title><gco:CharacterString>GEMET - INSPIRE themes, version 1.0</gco:CharacterString></title>
        <date><CI_Date>
          <date><gco:Date>2008-06-01</gco:Date></date>
          <dateType><CI_DateTypeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#CI_DateTypeCode" codeListValue="publication"/></dateType>
        </CI_Date></date>
      </CI_Citation></thesaurusName>
    </MD_Keywords></descriptiveKeywords>
    <resourceConstraints><MD_LegalConstraints>
      <accessConstraints><MD_RestrictionCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_RestrictionCode" codeListValue="otherRestrictions"/></accessConstraints>
      <otherConstraints><gmx:Anchor xlink:href="http://inspire.ec.europa.eu/metadata-codelist/LimitationsOnPublicAccess/noLimitations">Open to all</gmx:Anchor></otherConstraints>
    </MD_LegalConstraints></resourceConstraints>
    <resourceConstraints><MD_LegalConstraints>
      <useConstraints><MD_RestrictionCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_RestrictionCode" codeListValue="otherRestrictions"/></useConstraints>
      <otherConstraints><gco:CharacterString>CC BY 4.0</gco:CharacterString></otherConstraints>
    </MD_LegalConstraints></resourceConstraints>
    <spatialRepresentationType><MD_SpatialRepresentationTypeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_SpatialRepresentationTypeCode" codeListValue="grid"/></spatialRepresentationType>
    <spatialResolution><MD_Resolution>
      <distance><gco:Distance uom="m">30</gco:Distance></distance>
    </MD_Resolution></spatialResolution>
    <language><LanguageCode codeList="http://www.loc.gov/standards/iso639-2/" codeListValue="eng"/></language>
    <characterSet><MD_CharacterSetCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_CharacterSetCode" codeListValue="utf8"/></characterSet>
    <topicCategory><MD_TopicCategoryCode>environment</MD_TopicCategoryCode></topicCategory>
    <extent><EX_Extent>
      <geographicElement><EX_GeographicBoundingBox>
        <westBoundLongitude><gco:Decimal>-3.50</gco:Decimal></westBoundLongitude>
        <eastBoundLongitude><gco:Decimal>-2.25</gco:Decimal></eastBoundLongitude>
        <southBoundLatitude><gco:Decimal>51.00</gco:Decimal></southBoundLatitude>
        <northBoundLatitude><gco:Decimal>52.75</gco:Decimal></northBoundLatitude>
      </EX_GeographicBoundingBox></geographicElement>
      <temporalElement><EX_TemporalExtent><extent><gml:TimePeriod gml:id="period">
        <gml:beginPosition>2023-01-01</gml:beginPosition>
        <gml:endPosition>2023-12-31</gml:endPosition>
      </gml:TimePeriod></extent></EX_TemporalExtent></temporalElement>
    </EX_Extent></extent>
  </MD_DataIdentification></identificationInfo>
  <distributionInfo><MD_Distribution>
    <distributionFormat><MD_Format>
      <name><gco:CharacterString>GeoTIFF</gco:CharacterString></name>
      <version><gco:CharacterString>1.1</gco:CharacterString></version>
    </MD_Format></distributionFormat>
    <transferOptions><MD_DigitalTransferOptions><onLine><CI_OnlineResource>
      <linkage><URL>https://data.example.org/woodland.tif</URL></linkage>
    </CI_OnlineResource></onLine></MD_DigitalTransferOptions></transferOptions>
  </MD_Distribution></distributionInfo>
  <dataQualityInfo><DQ_DataQuality>
    <scope><DQ_Scope>
      <level><MD_ScopeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#MD_ScopeCode" codeListValue="dataset"/></level>
    </DQ_Scope></scope>
    <report><DQ_DomainConsistency><result><DQ_ConformanceResult>
      <specification><CI_Citation>
        <title><gco:CharacterString>Commission Regulation (EU) No 1089/2010 of 23 November 2010 implementing Directive 2007/2/EC of the European Parliament and of the Council as regards interoperability of spatial data sets and services</gco:CharacterString></title>
        <date><CI_Date>
          <date><gco:Date>2010-12-08</gco:Date></date>
          <dateType><CI_DateTypeCode codeList="http://standards.iso.org/iso/19139/resources/gmxCodelists.xml#CI_DateTypeCode" codeListValue="publication"/></dateType>
        </CI_Date></date>
      </CI_Citation></specification>
      <explanation><gco:CharacterString>Not evaluated.</gco:CharacterString></explanation>
      <pass gco:nilReason="unknown"/>
    </DQ_ConformanceResult></result></DQ_DomainConsistency></report>
    <lineage><LI_Lineage>
      <statement><gco:CharacterString>Counted from a land cover grid, in one step.</gco:CharacterString></statement>
      <processStep><LI_ProcessStep>
        <description><gco:CharacterString>[1] count: python count.py</gco:CharacterString></description>
        <source xlink:href="#cover"/>
      </LI_ProcessStep></processStep>
      <source><LI_Source id="cover">
        <description><gco:CharacterString>cover.tif</gco:CharacterString></description>
        <sourceCitation><CI_Citation>
          <title><gco:CharacterString>cover.tif</gco:CharacterString></title>
          <date gco:nilReason="unknown"/>
          <identifier><MD_Identifier>
            <code><gco:CharacterString>0cc175b9c0f1b6a831c399e269772661</gco:CharacterString></code>
          </MD_Identifier></identifier>
        </CI_Citation></sourceCitation>
      </LI_Source></source>
    </LI_Lineage></lineage>
  </DQ_DataQuality></dataQualityInfo>
</MD_Metadata>

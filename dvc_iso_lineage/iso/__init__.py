"""Turn a lineage into ISO 19115 XML, and merge it into existing records."""

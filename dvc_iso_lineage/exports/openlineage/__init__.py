"""The lineage as OpenLineage 2-0-2 events."""

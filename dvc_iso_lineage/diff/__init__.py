"""Compare two versions of a lineage."""

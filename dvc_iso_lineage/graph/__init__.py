"""Build a lineage from a snapshot. Steps are linked by path, and hashes verify each link."""

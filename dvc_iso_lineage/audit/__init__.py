"""Find the faults in a lineage."""

"""Export the lineage as one HTML page that a reviewer can open offline."""

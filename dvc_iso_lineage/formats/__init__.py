"""One module per format, from a masked lineage to text."""

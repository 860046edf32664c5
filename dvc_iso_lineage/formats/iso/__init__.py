"""ISO 19115: one mapping, a table per dialect, one encoder."""

"""The words and identifiers that are published, shared by every format."""

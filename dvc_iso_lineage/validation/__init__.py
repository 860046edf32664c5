"""Judge XML, offline."""

"""Read the extent, reference system and format of the data."""

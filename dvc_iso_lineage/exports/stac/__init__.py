"""The dataset as a STAC Item, and its lineage in an Item that the user has."""

"""Write the lineage in formats other than ISO."""

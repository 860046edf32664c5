"""Talk to a metadata catalogue."""

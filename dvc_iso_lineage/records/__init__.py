"""Build whole ISO records for the datasets that the config describes."""

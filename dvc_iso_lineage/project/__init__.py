"""Open a project: read its files, and work out what a command's targets mean."""

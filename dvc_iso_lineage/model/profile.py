"""The validation profiles. Keep imports light: `--help` loads this."""

# The file of each profile in schemas/profiles.
PROFILES = {"inspire": "inspire.sch", "gemini": "gemini.sch", "strict": "strict.xsd"}

"""The table of profiles. `--help` loads this, so it is light."""

# The file of each profile in schemas/profiles.
PROFILES = {"inspire": "inspire.sch", "gemini": "gemini.sch", "strict": "strict.xsd"}

"""One file for each language that we can write in."""

# The file of each language, by the ISO 639-2/B code that records use for it.
FILES = {"eng": "en"}

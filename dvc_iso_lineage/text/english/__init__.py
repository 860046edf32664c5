"""The sentences that are not translated. `text/language.py` explains the templates."""

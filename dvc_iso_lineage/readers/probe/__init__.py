"""Holds nothing else, because this folder goes on the PYTHONPATH of wrapped commands."""

"""Geodata. Only `files` can be imported without the `geo` extra."""

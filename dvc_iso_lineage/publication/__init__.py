"""Masking, identifiers and wording, decided once for every format."""

"""Validate XML, offline."""

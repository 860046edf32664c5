"""Add our stage to a user's pipeline."""

"""The code that runs inside DVC's process. docs/reference/plugin.md says what it does there."""

"""The code that runs inside DVC's process. docs/plugin.md says what it does there."""

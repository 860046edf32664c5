"""One file for each command, named as it is typed. `api` and `cli` both call these."""

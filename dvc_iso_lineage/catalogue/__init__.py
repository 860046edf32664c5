"""Send records and events over the network. `--help` reads this table, so it imports nothing."""

# Each kind has a file of the same name, with `fetch` and `store`. The name is also that of the
# option of `publish`, of the extra, and of the variables that hold the credentials.
CATALOGUES = {"csw": "The catalogue's CSW-T address."}

"""Send records and events over the network. This file imports nothing, as `--help` reads it."""

# Each kind of catalogue has a module of the same name, with `fetch` and `store`. The kind also
# names the option of `publish`, the extra, and the variables that hold the credentials.
CATALOGUES = {"csw": "The catalogue's CSW-T address."}

"""Compare the data in two versions of an output. Its readers need the extras."""

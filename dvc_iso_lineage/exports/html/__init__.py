"""One page for a reviewer, which needs no network."""

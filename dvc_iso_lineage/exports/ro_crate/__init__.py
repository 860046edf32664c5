"""The dataset and its lineage as a Process Run Crate 0.5, which extends RO-Crate 1.1."""

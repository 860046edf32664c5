"""Link a project into a lineage. Paths find the producer, and hashes judge the link."""

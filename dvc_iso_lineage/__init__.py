"""ISO 19115 lineage from what a DVC pipeline ran. The library is `dvc_iso_lineage.api`."""

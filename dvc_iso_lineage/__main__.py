from dvc_iso_lineage.cli.main import main

main(prog_name="dvc-iso-lineage")

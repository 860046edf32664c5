# Written by dvc-iso-lineage. Do not edit.
stages:
  lineage:
    wdir: ..
    cmd: dvc-iso-lineage emit --as-stage lineage
    deps:
    - dvc.lock
    - metadata/lineage.yaml
    - metadata/.digest
    outs:
    - metadata/lineage.xml:
        cache: false
        persist: true
    - metadata/.anchor:
        cache: false
        persist: true
    meta:
      pipeline: dvc.yaml
      output: metadata/lineage.xml

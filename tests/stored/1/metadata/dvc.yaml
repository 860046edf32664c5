# Written by dvc-iso-lineage, which keeps it up to date. Do not edit.
stages:
  lineage-order:
    wdir: ..
    cmd: echo The pipeline has run.
    deps:
    - report.json
    outs:
    - metadata/.anchor.order:
        cache: false
        persist: true
  lineage:
    wdir: ..
    cmd: dvc-iso-lineage emit --as-stage lineage
    deps:
    - dvc.lock
    - metadata/lineage.yaml
    - metadata/.anchor.order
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

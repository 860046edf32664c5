- id: dvc-iso-lineage-check
  name: check the lineage
  description: Find breaks in the lineage, and an XML that is out of date.
  entry: dvc-iso-lineage check
  language: python
  pass_filenames: false
  always_run: true

- id: dvc-iso-lineage-validate
  name: validate ISO 19115 XML
  description: Check the XML in metadata/ against the ISO schemas, offline.
  entry: dvc-iso-lineage validate
  language: python
  files: (^|/)metadata/.*\.xml$

# Add to .gitlab-ci.yml. It needs no data and no access to the DVC remote.
lineage:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # `diff` needs the base commit.
  script:
    - pip install -r requirements.txt # List dvc-iso-lineage there.
    # The base may have no lock yet.
    - dvc-iso-lineage diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD --format markdown > lineage.md || true
    - dvc-iso-lineage check
  artifacts:
    when: always
    expose_as: Lineage changes
    paths: [lineage.md]

# Add to .gitlab-ci.yml. It needs no data and no access to the DVC remote.
# If your tests have `rules` for merge requests, give this job the same ones. Otherwise give it none,
# or GitLab makes a merge-request pipeline with only this job, and the tests no longer block a merge.
lineage:
  stage: test # If you list your own `stages`, name one of them.
  image: python:3.12
  variables:
    GIT_DEPTH: "0" # `diff` needs the commit at which the branch began.
  script:
    - pip install -r requirements.txt # List dvc-iso-lineage there.
    # A branch pipeline does not know the target of a merge request.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
    # The base may have no lock yet, and a fork may lack that branch.
    - git fetch origin "$base" && dvc-iso-lineage diff FETCH_HEAD...HEAD --format markdown > lineage.md || true
    - dvc-iso-lineage check
  artifacts:
    when: always
    expose_as: Lineage changes
    paths: [lineage.md]

# Save as .github/workflows/lineage.yml. It needs no data and no access to the DVC remote.
name: lineage
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  lineage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # `diff` needs the base branch.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt # List dvc-iso-lineage there.
      - run: dvc-iso-lineage check --format github
      - name: Show why the outputs changed
        if: ${{ !cancelled() }}
        continue-on-error: true # A fork cannot comment, and the base may have no lock yet.
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          dvc-iso-lineage diff "origin/$GITHUB_BASE_REF...HEAD" --format markdown > lineage.md
          cat lineage.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --body-file lineage.md --edit-last --create-if-none

# Save as .github/workflows/lineage.yml. It needs no data and no access to the DVC remote.
name: lineage
on: pull_request
permissions:
  contents: read
  pull-requests: write
concurrency: # Two runs at once could each post a comment.
  group: ${{ github.workflow }}-${{ github.event.number }}
  cancel-in-progress: true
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
          AUTHOR: github-actions[bot] # The owner of GH_TOKEN.
          MARK: <!-- dvc-iso-lineage --> # Give each copy of this step its own.
        run: |
          dvc-iso-lineage diff "origin/$GITHUB_BASE_REF...HEAD" --format markdown > lineage.md
          cat lineage.md >> "$GITHUB_STEP_SUMMARY"
          { printf '%s\n\n' "$MARK"; cat lineage.md; } > comment.md
          # Other workflows comment under the same name, and anyone can quote the mark.
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq ".[] | select(.user.login == \"$AUTHOR\" and (.body | startswith(\"$MARK\"))) | .id")
          if [ -n "$ours" ]; then
            gh api --silent --method PATCH "$issues/comments/${ours##*$'\n'}" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi

# A GitHub Actions workflow that reviews a checked-in profile. Copy it to .github/workflows/, copy
# profile-diff.sh to ci/, and set the profile's path. The runner needs boltprof-diff on its PATH.
name: Profile review
on:
  pull_request:
    paths: [profiles/app.yaml]
permissions:
  contents: read
jobs:
  review:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # The merge commit and its first parent, which is the base branch.
      - name: Compare with the base branch
        run: ci/profile-diff.sh HEAD^ profiles/app.yaml 80 >>"$GITHUB_STEP_SUMMARY"

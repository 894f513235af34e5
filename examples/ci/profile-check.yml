# A GitHub Actions workflow that checks the checked-in profiles. Copy it to .github/workflows/, copy
# profile-check.sh to ci/, and set the folder and the releases. The runner needs boltprof-check on
# its PATH.
name: Profile check
on:
  pull_request:
    paths: [profiles/**]
permissions:
  contents: read
jobs:
  check:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Check that BOLT 19 and 22 use every profile whole
        run: ci/profile-check.sh '19 22' profiles

#!/bin/sh
# Prints a Markdown report on how a checked-in profile changed since a commit. Exits 1 if the
# function overlap is below the limit (80% by default), and 2 on trouble.
set -eu

if [ $# -lt 2 ]; then
  echo "usage: $0 BASE-COMMIT PROFILE [MIN-OVERLAP]" >&2
  exit 2
fi
base=$1 profile=$2 limit=${3:-80}

listed=$(git ls-tree --name-only "$base" -- "$profile") || exit 2
if [ -z "$listed" ]; then
  # A new profile has nothing to overlap with.
  exec boltprof-diff --format=markdown --min-overlap 0 -- /dev/null "$profile"
fi

old=$(mktemp)
trap 'rm -f "$old"' EXIT
# --filters fetches the real file if the profile is kept in Git LFS.
git cat-file --filters "$base:./$profile" >"$old" || exit 2
boltprof-diff --format=markdown --min-overlap "$limit" --old-label "$base:$profile" -- "$old" "$profile"

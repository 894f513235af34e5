#!/bin/sh
# Checks profiles against each BOLT release that builds use, and prints GitHub annotations. Exits 1
# if a release would reject a profile or lose some of its counts, and 2 on trouble.
set -eu

if [ $# -lt 2 ] || [ -z "$1" ]; then
  echo "usage: $0 'RELEASE...' PROFILE..." >&2
  exit 2
fi
releases=$1
shift

worst=0
for release in $releases; do
  status=0
  boltprof-check --format=github --bolt "$release" -- "$@" || status=$?
  worst=$((status > worst ? status : worst))
done
exit "$worst"

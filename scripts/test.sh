#!/usr/bin/env bash
# Every check: Biome, types, then unit and end-to-end tests. Arguments go to `bun test`.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
PATH=$PWD/node_modules/.bin:$PATH
passed=0 failed=0
check() { if "$@"; then ((++passed)); else ((++failed)); fi; }

check biome ci --error-on-warnings .
check tsc

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
log=$work/log
# Test files run side by side, so the large image layers that they share are built first, once.
# test/timings.json has the slowest start first.
if (($# == 0)) && dist/agentbench doctor | grep '^ok  *engine'; then
  dist/agentbench run fix-404 --dry-run --agent claude-code,lean --ci --quiet --out "$work/runs" >/dev/null
fi
bun test --parallel=3 --timings test/timings.json --timeout 300000 "$@" 2>&1 | tee "$log"
status=$?
count() { sed $'s/\e\\[[0-9;]*m//g' "$log" | awk -v word="$1" 'NF == 2 && $2 == word { n = $1 } END { print n + 0 }'; }
((passed += $(count pass), failed += $(count fail)))
# A file that cannot be loaded fails the run without failing a test.
if ((status != 0 && failed == 0)); then failed=1; fi
# A long log may be kept only in part, so it ends with the cause of each failure.
if ((status != 0)); then
  sed '/^[0-9]* tests failed:/,$d' "$log" | grep -a -B 30 '^(fail)' | grep -av '^(pass)' | cut -c 1-400
fi

echo "$passed passed, $failed failed"
((failed == 0))

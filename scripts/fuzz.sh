#!/usr/bin/env bash
# Runs every fuzz target for the time that $1 gives. go test takes only one at a time.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

code=0
while IFS=: read -r file declaration; do
	echo "${declaration#func }"
	go test "$(dirname "$file")" -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${1:-10s}" -fuzzminimizetime 2s </dev/null || code=1
done < <(grep -rEo --include='*_test.go' --exclude-dir=node_modules '^func Fuzz\w+' .)
exit $code

#!/usr/bin/env bash
# Writes one review comment on how a patch changes the code of the lit tests that it touches.
# Usage: review-comment.sh RANGE BEFORE AFTER [options of explorer diff]
# EXPLORER names the explorer to run (default: the one on PATH).
explorer=${EXPLORER:-explorer}
if ! command -v "$explorer" >/dev/null; then
	echo "review-comment: cannot run '$explorer'; set EXPLORER to the path of bin/explorer" >&2
	exit 2
fi
exec "$explorer" review "$@"

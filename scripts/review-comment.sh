#!/usr/bin/env bash
# Writes one review comment on how a patch changes the code of the lit tests that it touches.
set -euo pipefail
export LC_ALL=C # lengths are in bytes

usage() {
	cat <<'USAGE'
Usage: review-comment.sh RANGE BEFORE AFTER [options of explorer diff]

Run it in a git repository. For each .ll and .mir file that RANGE (A..B or A...B)
adds or changes, it compiles B's text with every llc RUN line on the LLVMs BEFORE
and AFTER, each a major version or the path of an llc, an install or a build tree.
The comment goes to standard output, and is at most 16 KiB.

EXPLORER names the explorer to run (default: the one on PATH).
Exits with 0 whether or not the code differs, and 2 if something was not compared.
USAGE
}

die() {
	printf 'review-comment: %s\n' "$*" >&2
	exit 2
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then usage && exit; fi
if (($# < 3)); then usage >&2 && exit 2; fi
range=$1 before=$2 after=$3
shift 3
[[ $range == *..* ]] || die "'$range' is not a range; for one commit, write $range~..$range"
tip=${range##*..}
explorer=${EXPLORER:-explorer}
command -v "$explorer" >/dev/null || die "cannot run '$explorer'; set EXPLORER to the path of bin/explorer"

limit=16384 list_share=4096 least_share=2048 note_room=200
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git diff --name-only --no-relative -z --diff-filter=d --end-of-options "$range" -- ':/*.ll' ':/*.mir' >"$scratch/tests" ||
	die "git cannot list the changes of '$range'"

# compare FILE OPTION... fails only if no comparison was made.
options=() comment_options=()
for option; do
	if [[ $option == -mermaid ]]; then comment_options+=("$option"); else options+=("$option"); fi
done
compare() {
	local file=$1 code=0
	shift
	"$explorer" diff -llvm "$before" -llvm-b "$after" ${options[@]+"${options[@]}"} "$@" "$file" || code=$?
	((code <= 1))
}

# span TEXT makes a code span, in which a host sees no markup or mention.
span() {
	local text=${1//[[:cntrl:]]/?} ticks='`' pad=''
	while [[ $text == *"$ticks"* ]]; do ticks+='`' pad=' '; done
	printf '%s' "$ticks$pad$text$pad$ticks"
}

# shorten BYTES copies the lines that fit, and counts the rest. It never cuts a graph.
shorten() {
	awk -v room="$1" '
		{ line[NR] = $0; total += length($0) + 1 }
		END {
			if (total > room) room -= 60
			for (i = 1; i <= NR; i++) {
				opens = !fence && match(line[i], /^```+/)
				if (opens) { fence = substr(line[i], 1, RLENGTH); graph = line[i] ~ /mermaid$/ }
				else if (line[i] == fence) fence = ""
				size += length(line[i]) + 1
				if (size + length(fence) > room) break
				if (i == NR || !opens && !(fence && graph) && (fence || line[i] !~ /^$|:$/)) { kept = i; closer = fence }
			}
			for (i = 1; i <= kept; i++) print line[i]
			if (closer) print closer
			if (kept < NR) printf "\nLeft out for size: the last %d lines on this RUN line.\n", NR - kept
		}'
}

tests=0 runs=0 early=0 troubles=0 list=() sections=()
while IFS= read -r -d '' path; do
	file=$scratch/test.${path##*.}
	git show "${tip:-HEAD}:$path" >"$file"
	compared=yes
	compare "$file" -run all >"$scratch/verdicts" 2>"$scratch/errors" </dev/null || compared=''
	if grep -q 'has no RUN line that calls llc$' "$scratch/errors"; then continue; fi
	tests=$((tests + 1))
	if [[ -s $scratch/errors ]]; then { printf '%s:\n' "$path" && cat "$scratch/errors"; } >&2; fi
	found=''
	while IFS=$'\t' read -r run verdict output; do
		runs=$((runs + 1))
		if [[ $verdict == 'no difference' ]]; then continue; fi
		section=$scratch/section${#sections[@]}
		printf '### %s, RUN line %s\n\n' "$(span "$path")" "$run" >"$section"
		compare "$file" -run "$run" -format markdown ${comment_options[@]+"${comment_options[@]}"} >>"$section" 2>/dev/null </dev/null || compared=''
		sections+=("$section")
		found+="${found:+, }RUN line $run from $(span "${verdict#first difference: }")"
		if [[ $output == *'only earlier stages differ'* ]]; then early=$((early + 1)) found+=' (same assembly)'; fi
	done < <(awk 'sub(/^RUN /, "") && sub(/: /, "\t") { verdict = $0; getline; print verdict "\t" $0 }' "$scratch/verdicts")
	if [[ ! $compared ]]; then
		troubles=$((troubles + 1))
		found="**not fully compared**; the job's log says why${found:+. }$found"
	elif grep -q 'warning: only the flags of this RUN line are used' "$scratch/errors"; then
		found="${found:-no difference} (a RUN line does more than call llc; only its flags were used)"
	elif [[ ! $found ]] && grep -q '^   [a-z-]*: ' "$scratch/verdicts"; then
		found='no difference (LLVM fails on both sides of a RUN line)'
	fi
	list+=("- $(span "$path"): ${found:-no difference}")
done <"$scratch/tests"

if ((tests == 0)); then
	echo 'This patch adds or changes no test that calls llc.'
	exit
fi

comment=$scratch/comment
room() { echo $((limit - note_room - $(wc -c <"$comment"))); }
differing=$((${#sections[@]} - early))
headline="The generated code differs for $differing of $runs"
if ((differing == 0 && early > 0 && troubles == 0)); then headline="The assembly is the same for $runs of $runs"; fi
printf '**%s llc RUN lines** in the tests that this patch touches.' "$headline" >"$comment"
if ((early > 0)); then printf ' For %d, only earlier stages differ.' "$early" >>"$comment"; fi
printf '\n\n' >>"$comment"
listed=0 shown=0
for item in "${list[@]}"; do
	(($(wc -c <"$comment") + ${#item} < list_share)) || break
	printf '%s\n' "$item" >>"$comment"
	listed=$((listed + 1))
done
# Each RUN line gets an equal share of what those before it left.
for section in ${sections[@]+"${sections[@]}"}; do
	(($(room) >= least_share)) || break
	share=$(($(room) / (${#sections[@]} - shown)))
	{ echo && shorten $((share > least_share ? share : least_share)) <"$section"; } >>"$comment"
	shown=$((shown + 1))
done
left_out=''
if ((listed < tests)); then left_out="$((tests - listed)) of the $tests tests in the list"; fi
if ((shown < ${#sections[@]})); then
	left_out+="${left_out:+; }the details of $((${#sections[@]} - shown)) of the ${#sections[@]} RUN lines that differ"
fi
if [[ $left_out ]]; then printf '\nLeft out for size: %s.\n' "$left_out" >>"$comment"; fi
cat "$comment"
((troubles == 0)) || exit 2

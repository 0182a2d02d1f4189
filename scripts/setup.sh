#!/usr/bin/env bash
# Installs what building, running and testing the explorer need, and says so first.
set -euo pipefail

usage() {
	cat <<'USAGE'
Usage: scripts/setup.sh NEED...

Installs each NEED that is missing:
  llvm           any LLVM from 19 to 22 with its static libraries, and a C++ compiler
  llvm-NN        that version of it
  llc-14         an old llc, which the tests run without the probe
  test-llvm-21   conda-forge's LLVM 21, which the tests use as a user's own tree
  node           Node.js and npm
  npm-packages   CodeMirror, esbuild, tsc and eslint, into static/node_modules
  clang, libclc  for the LLVM that the explorer starts on: its clang, and OpenCL's built-ins
  rustc          which makes an input of the benchmarks
  chromium, fonts, graphviz, clang-format, golangci-lint
A NEED that ends in "?" is optional: failing to install it is only reported.

System packages, of apt or dnf, are used with root or sudo. Otherwise, and where the system has
no such package, conda-forge is used through micromamba, mamba or conda.
ISEL_EXPLORER_INSTALLER=apt, dnf, conda or none allows only that way.
USAGE
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# compiler/internal/toolchain looks for llvm-NN here, and the Makefile puts bin on PATH.
data=${XDG_DATA_HOME:-$HOME/.local/share}/isel-explorer
PATH=$data/bin:$PATH
installer=${ISEL_EXPLORER_INSTALLER:-any}
newest_in_apt=''
awaits_llvm=''
golangci_version=2.12.2

say() { printf 'setup: %s\n' "$*" >&2; }
on_path() { command -v "$1" >/dev/null; }

# describe NEED sets its title, its packages for each installer, the conda prefix to install into, and the programs to link from there.
describe() {
	apt='' dnf='' conda='' programs='' into=$data/$1
	case $1 in
	llvm)
		describe "llvm-${newest_in_apt:-22}"
		title='LLVM with its static libraries, and a C++ compiler'
		dnf='llvm-static llvm-devel libzstd-devel zlib-devel gcc-c++'
		conda='llvmdev=22 cxx-compiler zstd zlib'
		;;
	llvm-19 | llvm-2[0-2])
		title="LLVM ${1#llvm-} with its static libraries, and a C++ compiler"
		apt="$1-dev libzstd-dev zlib1g-dev g++"
		conda="llvmdev=${1#llvm-} cxx-compiler zstd zlib"
		;;
	llc-14) title="LLVM 14's llc" apt='llvm-14' conda='llvm-tools=14' ;;
	test-llvm-21) title="conda-forge's LLVM 21" conda='llvmdev=21 cxx-compiler zstd zlib' ;;
	node) title='Node.js' apt='nodejs npm' dnf='nodejs npm' conda='nodejs>=20' programs='node npm' ;;
	npm-packages) title="the editor's and the checkers' packages" ;;
	chromium) title="Chromium's headless shell" apt='chromium-headless-shell' ;;
	fonts) title='the DejaVu and Liberation fonts' apt='fonts-dejavu-core fonts-liberation fontconfig' ;;
	graphviz) title="Graphviz's dot" apt='graphviz' conda='graphviz' programs='dot' ;;
	clang-format) title='clang-format 22' apt='clang-format-22' conda='clang-format=22' programs='clang-format-22' ;;
	clang | libclc)
		# Only the installer that gave the LLVM can put its clang beside it.
		local major prefix
		read -r major _ _ prefix <<<"$(default_llvm)"
		major=${major:-${newest_in_apt:-22}}
		title="$1 for LLVM $major"
		case $1:$prefix in
		*:/usr) dnf=$1 ;;
		libclc:* | clang:/usr/lib/llvm-*) apt=$1-$major ;;
		clang:"$data"/*) conda="clang=$major" programs=clang-$major into=$prefix ;;
		clang:) apt=clang-$major dnf=clang conda=${awaits_llvm:+clang=$major} into=$data/llvm-$major ;;
		esac
		;;
	rustc) title='Rust' conda='rust' programs='rustc' ;;
	golangci-lint) title="golangci-lint $golangci_version" conda="golangci-lint=$golangci_version" programs='golangci-lint' ;;
	*)
		say "there is no need named '$1'"
		usage >&2
		exit 2
		;;
	esac
}

have() {
	case $1 in
	llvm) have_llvm any 2>/dev/null ;;
	llvm-*) have_llvm "${1#llvm-}" 2>/dev/null ;;
	llc-14) (cd "$root" && go run ./compiler/internal/toolchain/usable -llc 14 2>/dev/null) ;;
	test-llvm-21) have_llvm "$data/$1" 2>/dev/null ;;
	node) on_path npm && on_path node && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' ;;
	npm-packages) cmp -s "$root/static/package-lock.json" "$root/static/node_modules/.installed-lock.json" ;;
	chromium) on_path chromium-headless-shell || on_path chromium || on_path chromium-browser || on_path google-chrome ;;
	fonts) on_path fc-list && [[ $(fc-list 'DejaVu Sans Mono') && $(fc-list 'Liberation Mono') ]] ;;
	graphviz) on_path dot ;;
	clang-format) on_path clang-format-22 ;;
	clang) [[ $(default_llvm | cut -d ' ' -f 2) == true ]] ;;
	libclc) [[ $(default_llvm | cut -d ' ' -f 3) == true ]] ;;
	rustc) on_path rustc ;;
	golangci-lint)
		# conda-forge's build does not know its own version.
		on_path golangci-lint && [[ $(golangci-lint version --short) == "$golangci_version" ||
			$(compgen -G "$data/$1/conda-meta/$1-$golangci_version-*") ]]
		;;
	esac
}

# The explorer's own search decides, so that the two cannot disagree.
have_llvm() { (cd "$root" && go run ./compiler/internal/toolchain/usable "$1"); }

# default_llvm prints nothing if there is none, or if one that is yet to be installed will take its place.
default_llvm() { [[ $awaits_llvm ]] || (cd "$root" && go run ./compiler/internal/toolchain/usable -default); }

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# can_use INSTALLER PROGRAM
can_use() {
	[[ $installer == any || $installer == "$1" ]] && on_path "$2" || return 1
	((EUID == 0)) && return
	on_path sudo || return 1
	# Asking for a password takes a terminal, and a user who may become root.
	sudo -n true 2>/dev/null || [[ -t 0 && " $(id -nG) " =~ \ (sudo|wheel|admin)\  ]]
}

find_conda() {
	[[ $installer == any || $installer == conda ]] || return 0
	type -P micromamba || type -P mamba || type -P conda || true
}

# offered_major INSTALLER PACKAGE prints the major version that the system would install, or 0.
offered_major() {
	local version
	case $1 in
	apt) version=$(LC_ALL=C apt-cache policy "$2" | sed -nE 's/^ *Candidate: ([0-9]+:)?([0-9]+).*/\2/p') ;;
	dnf) version=$(dnf -q repoquery --queryformat '%{version}\n' "$2" | sed -nE 's/^([0-9]+).*/\1/p' | sort -n | tail -n 1) ;;
	esac
	echo "${version:-0}"
}

# suits INSTALLER NEED is false where the system's package is absent, or too old to be of use.
suits() {
	case $1:$2 in
	apt:llvm) [[ $newest_in_apt ]] ;;
	dnf:llvm) (($(offered_major dnf llvm-static) >= 19)) ;;
	*:node) (($(offered_major "$1" nodejs) >= 18)) ;;
	esac
}

# ask_apt brings its lists up to date, and finds the newest LLVM in them that the probe supports.
ask_apt() {
	# One unreachable source need not stop the others.
	as_root apt-get update -qq >&2 || true
	for newest_in_apt in 22 21 20 19 ''; do
		if [[ $newest_in_apt ]] && (($(offered_major apt "llvm-$newest_in_apt-dev") > 0)); then break; fi
	done
}

# ways NEED lists how it can be installed here, best first.
ways() {
	describe "$1"
	[[ $installer != none ]] || return 0
	[[ $1 != llvm* || $(uname -s) == Linux ]] || return 0 # The probe runs nowhere else.
	if [[ $apt && $use_apt ]] && suits apt "$1"; then echo apt; fi
	if [[ $dnf && $use_dnf ]] && suits dnf "$1"; then echo dnf; fi
	if [[ $conda && $conda_program ]]; then echo conda; fi
	if [[ $1 == golangci-lint ]]; then echo go; fi
	if [[ $1 == npm-packages ]]; then echo npm; fi
}

explain() {
	case $2 in
	apt) echo "apt-get install $apt" ;;
	dnf) echo "dnf install $dnf" ;;
	conda) echo "$conda from conda-forge, into $into" ;;
	go) echo "go install, into $data/bin" ;;
	npm) echo "npm ci, into static/node_modules" ;;
	esac
}

# shellcheck disable=SC2086 # $apt is a list
install_with_apt() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 $apt
}

# shellcheck disable=SC2086 # $dnf is a list
install_with_dnf() { as_root dnf install -y -q $dnf; }

# shellcheck disable=SC2086 # $conda is a list
install_with_conda() {
	local prefix=$into verb=create program
	if [[ -d $prefix/conda-meta ]]; then verb=install; fi
	mkdir -p "$data/bin" && "$conda_program" $verb -y -q -p "$prefix" --override-channels -c conda-forge $conda || return
	for program in $programs; do
		ln -sf "$prefix/bin/$program" "$data/bin/$program" || return
	done
}

install_with_go() {
	rm -f "$data/bin/golangci-lint" # or go writes through a link into conda's package cache
	GOBIN=$data/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
}

install_with_npm() {
	have node && (cd "$root/static" && npm ci --include=dev && cp package-lock.json node_modules/.installed-lock.json)
}

install_need() {
	local way
	describe "$1"
	for way in $(ways "$1"); do
		say "installing $title: $(explain "$1" "$way")"
		if "install_with_$way" "$1" >&2 && hash -r && have "$1"; then return; fi
	done
	say "could not install $title."
	if [[ $apt ]]; then say "  As root, where the system has the packages: apt-get install $apt"; fi
	if [[ $dnf ]] && on_path dnf; then say "  Or: dnf install $dnf"; fi
	if [[ $1 == llvm* ]]; then
		local version=${1#llvm-}
		say "  LLVM's own packages for Debian and Ubuntu are at https://apt.llvm.org"
		say "  The explorer's search says: $(have_llvm "${version/llvm/any}" 2>&1 | sed -n 1p)"
	fi
	if [[ $conda && ! $conda_program ]]; then say "  Or put micromamba, mamba or conda on PATH, and run this again."; fi
	return 1
}

main() {
	local need way missing=()
	case ${1:-} in
	'') usage >&2 && exit 2 ;;
	-h | --help) usage && exit ;;
	esac
	if [[ ! $installer =~ ^(any|apt|dnf|conda|none)$ ]]; then
		say "ISEL_EXPLORER_INSTALLER is '$installer'; it may be apt, dnf, conda or none"
		exit 2
	fi
	if ! on_path go; then
		say "Go is not on PATH; install it from https://go.dev/dl"
		exit 1
	fi
	# Shows a Go that is too old, which would otherwise pass for a missing LLVM.
	(cd "$root" && go build -o /dev/null ./compiler/internal/toolchain/usable)

	for need; do
		describe "${need%\?}"
		have "${need%\?}" && continue
		missing+=("$need")
		if [[ $need == llvm || $need == 'llvm?' || $need == llvm-22 ]]; then awaits_llvm=yes; fi
	done
	((${#missing[@]})) || return 0

	use_apt=$(can_use apt apt-get && echo yes || true)
	use_dnf=$(can_use dnf dnf && echo yes || true)
	for need in "${missing[@]%\?}"; do
		describe "$need"
		if [[ $apt && $use_apt ]]; then ask_apt && break; fi
	done
	conda_program=$(find_conda)
	say "these are missing, and will be installed now:"
	for need in "${missing[@]%\?}"; do
		describe "$need"
		way=$(ways "$need")
		way=$(explain "$need" "${way%%$'\n'*}")
		say "  $title (${way:-no installer can be used})"
	done
	awaits_llvm=''
	for need in "${missing[@]}"; do
		if have "${need%\?}"; then continue; fi # An earlier need may have brought it.
		install_need "${need%\?}" || [[ $need == *\? ]] || exit 1
	done
}

main "$@"

#!/usr/bin/env bash
# Packs the explorer for GOOS and GOARCH into the folder $1, and prints the archive's path.
set -euo pipefail
mkdir -p "${1:?Usage: scripts/dist.sh FOLDER}"
output=$(cd "$1" && pwd)
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CGO_ENABLED=0

die() {
	printf 'dist: %s\n' "$*" >&2
	exit 1
}

[[ -s static/bundle/editor.js ]] || die "the editor is not bundled; 'make dist' does that first"
name=isel-explorer-$(go env GOOS)-$(go env GOARCH)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/$name

# licences NAME FOLDER copies a dependency's licences and notices.
licences() {
	local files
	mapfile -t files < <(find "$2/" -maxdepth 1 \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \))
	((${#files[@]})) || die "$1 has no licence file in $2"
	mkdir -p "$root/licenses/$1"
	cp -RL --no-preserve=mode "${files[@]}" "$root/licenses/$1"
}

go build -o "$root/" ./cmd/explorer
cp -R LICENSE README.md CHANGELOG.md docs "$root"

# Debian moves Go's licence out of GOROOT. golang.org/x/sys has the same text.
licences go "$(go list -m -f '{{.Dir}}' golang.org/x/sys)"
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/explorer | sort -u |
	while read -r module folder; do licences "$module" "$folder"; done
npm --prefix static ls --omit=dev --all --parseable | sed 1d | while read -r folder; do
	package=${folder##*/node_modules/}
	# esbuild makes the bundle, and is not in it.
	[[ $package == esbuild || $package == @esbuild/* ]] || licences "npm/$package" "$folder"
done

graphviz=$(<"$(go list -m -f '{{.Dir}}' github.com/goccy/go-graphviz)/graphviz.version")
cat >"$root/licenses/README.md" <<NOTICE
# What the explorer contains

Each folder holds the licence of one part: Go's runtime and library, a Go module, or an npm package of the editor.
The source of a module is at the path and version in its folder's name.

go-graphviz embeds these as WebAssembly, and does not carry their licences:

- Graphviz $graphviz, under the Eclipse Public License 1.0: <https://graphviz.org/license/>.
  Its source is at <https://gitlab.com/graphviz/graphviz/-/tree/$graphviz>.
- Expat, under the MIT licence: <https://github.com/libexpat/libexpat/blob/master/COPYING>.

Portions of this software are copyright The FreeType Project (<https://www.freetype.org>), used under the FreeType License.

LLVM is not included.
NOTICE

tar -C "$scratch" --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
echo "$output/$name.tar.gz"

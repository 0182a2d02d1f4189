# scripts/setup.sh links the programs that it installs without root into this folder.
export PATH := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/isel-explorer/bin:$(PATH)
export CGO_ENABLED ?= 0

EDITOR_NEEDS := 'node?' 'npm-packages?'
LINT_NEEDS := node npm-packages clang-format golangci-lint
TEST_NEEDS := llvm-22 llvm-19 chromium fonts $(LINT_NEEDS)

LLVM ?= 22
LLVM_TESTS ?= ../shared/llvm-tests

.PHONY: build run test lint generate agreement binary bundle checks

# Build bin/explorer.
build:
	@scripts/setup.sh 'llvm-22?' $(EDITOR_NEEDS)
	@$(MAKE) --no-print-directory binary

# Build and serve. ARGS go to the server: make run ARGS='-addr 127.0.0.1:9000 test.ll'
run:
	@scripts/setup.sh llvm-22 $(EDITOR_NEEDS)
	@$(MAKE) --no-print-directory binary
	@bin/explorer serve $(ARGS)

# Run the unit and browser tests, and all that lint does.
test:
	@scripts/setup.sh $(TEST_NEEDS)
	@$(MAKE) --no-print-directory bundle
	go test ./...
	@$(MAKE) --no-print-directory checks

lint:
	@scripts/setup.sh $(LINT_NEEDS)
	@$(MAKE) --no-print-directory checks

# Write the Go code of the templ views.
generate:
	go tool templ generate -path web

# Compare the probe with llc on every llc RUN line of the .ll files under LLVM_TESTS.
agreement:
	@scripts/setup.sh llvm-$(LLVM)
	go test ./compiler -run '^TestAgreementWithLLC$$' -count=1 -v -timeout=0 \
		-agreement.all -agreement.llvm=$(LLVM) -agreement.tests='$(abspath $(LLVM_TESTS))'

# The steps below install nothing.

binary: bundle
	go build -o bin/explorer ./cmd/explorer

bundle:
	@if command -v npm >/dev/null && test -x static/node_modules/.bin/esbuild; then \
		npm --prefix static run --silent bundle; \
	else \
		rm -f static/bundle/editor.js; \
		echo 'The editor cannot be bundled without Node.js and its packages: the page will have a plain textarea.' >&2; \
	fi

checks:
	go tool templ generate -path web -check
	go vet ./...
	golangci-lint run
	npm --prefix static run --silent lint
	find compiler/internal/probe/src \( -name '*.cpp' -o -name '*.h' \) -exec clang-format-22 --dry-run --Werror {} +

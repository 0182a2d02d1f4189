# scripts/setup.sh links the programs that it installs without root into this folder.
export PATH := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/isel-explorer/bin:$(PATH)
export CGO_ENABLED ?= 0

EDITOR_NEEDS := 'node?' 'npm-packages?'
SOURCE_NEEDS := 'clang?' 'libclc?'
LINT_NEEDS := node npm-packages clang-format golangci-lint
TEST_NEEDS := llvm-22 llvm-19 llc-14 'test-llvm-21?' clang libclc chromium fonts graphviz $(LINT_NEEDS)

LLVM ?= 22
LLVM_TESTS ?= ../shared/llvm-tests

# Scans run at the lowest priority, and would starve beside tests of the usual one.
NICE := nice -n 15

# golangci-lint runs all of vet's checks.
GO_TEST := go test -vet=off

DIST ?= dist
FUZZ_TIME ?= 10s

.PHONY: build run dist test lint fuzz soak bench generate agreement run-lines suite-agreement lineage-coverage pattern-coverage clang-agreement binary bundle browser-tests other-tests test-needs go-packages race checks

# Build bin/explorer.
build:
	@scripts/setup.sh 'llvm?' $(SOURCE_NEEDS) $(EDITOR_NEEDS)
	@$(MAKE) --no-print-directory binary

# Build and serve. ARGS go to the server: make run ARGS='-addr 127.0.0.1:9000 test.ll'
run:
	@scripts/setup.sh $(if $(filter -llvm --llvm -llvm=% --llvm=%,$(ARGS)),,'llvm?' $(SOURCE_NEEDS)) $(EDITOR_NEEDS)
	@$(MAKE) --no-print-directory binary
	@bin/explorer serve $(ARGS)

# Pack an archive into DIST. For another system: make dist GOOS=darwin GOARCH=arm64
dist:
	@scripts/setup.sh node npm-packages
	@$(MAKE) --no-print-directory bundle
	@scripts/dist.sh '$(DIST)'

# Run the unit and browser tests, the race detector, and all that lint does.
# With these flags Go compiles sooner, and the tests that build a copy of the tree share its cache.
test: export GOFLAGS += -trimpath -gcflags=all=-dwarf=false
test:
	@$(MAKE) --no-print-directory -j2 test-needs go-packages
	@$(MAKE) --no-print-directory bundle
	@$(NICE) $(MAKE) --no-print-directory -j2 browser-tests other-tests

lint:
	@scripts/setup.sh $(LINT_NEEDS)
	@$(MAKE) --no-print-directory checks

# Run each fuzz target for FUZZ_TIME. Their seeds alone are part of test.
fuzz:
	@scripts/setup.sh llvm-22
	@scripts/fuzz.sh '$(FUZZ_TIME)'

# Load a server as docs/internals/soak.md describes.
soak:
	@scripts/setup.sh llvm-22 llvm-19 chromium
	go test ./e2e -run '^TestSoak$$' -count=1 -v -timeout=20m -soak.full

# Measure the manual's figures of speed and memory.
bench:
	@scripts/setup.sh llvm-22 llvm-19 clang libclc 'rustc?' chromium fonts graphviz node npm-packages
	@$(MAKE) --no-print-directory bundle
	go test ./e2e -run '^$$' -bench 'Capture|Page' -benchtime=45x -timeout=20m
	go test ./e2e -run '^$$' -bench 'Module|LargeFunction|Growth|LitTests' -benchtime=5x -timeout=20m
	go test ./compiler/internal/probe -run '^$$' -bench FunctionNames -benchtime=25x
	go test ./compiler/reduce -run '^$$' -bench Reduce -benchtime=3x
	go test ./e2e -run '^$$' -bench 'IdleMemory|LargeDAG|Pressure|Schedule' -benchtime=3x -timeout=20m
	go test ./e2e -run '^$$' -bench SourceEdit -benchtime=15x
	go test ./e2e -run '^$$' -bench Suite -benchtime=3x -timeout=20m

# Write the Go code of the templ views.
generate:
	go tool templ generate -path web

# Count the llc RUN lines under LLVM_TESTS that cannot be honoured, by reason.
run-lines:
	go test ./compiler/lit -run '^TestShareOfRunLines$$' -count=1 -v -tests='$(abspath $(LLVM_TESTS))'

# Compare the probe with llc on every llc RUN line of the .ll and .mir files under LLVM_TESTS.
agreement:
	@scripts/setup.sh llvm-$(LLVM)
	go test ./compiler -run '^TestAgreementWithLLC$$' -count=1 -v -timeout=0 \
		-agreement.all -agreement.llvm=$(LLVM) -agreement.tests='$(abspath $(LLVM_TESTS))'

# Hold every verdict of explorer suite on the same lines to two plain llc's: for two LLVMs, and for one flag.
suite-agreement:
	@scripts/setup.sh llvm-22 llvm-19 chromium
	go test ./e2e -run '^TestSuiteAgreesWithLLC$$' -count=1 -v -timeout=0 -suite.all -suite.tests='$(abspath $(LLVM_TESTS))'

# Measure, on the same lines, the share of assembly instructions that lead back to the source, and to the right line.
lineage-coverage:
	@scripts/setup.sh llvm-$(LLVM)
	go test ./compiler -run '^Test(Lineage(Coverage|Accuracy)|FunctionCoverage)$$' -count=1 -v -timeout=0 \
		-agreement.all -agreement.llvm=$(LLVM) -agreement.tests='$(abspath $(LLVM_TESTS))'

# Measure, on the same lines, how often the replay of the matcher table ends in the instruction that LLVM chose.
pattern-coverage:
	@scripts/setup.sh llvm-$(LLVM)
	go test ./compiler -run '^TestReplayCoverage$$' -count=1 -v -timeout=0 \
		-agreement.all -agreement.llvm=$(LLVM) -agreement.tests='$(abspath $(LLVM_TESTS))'

# Compare the assembly of source code with that of clang -S, for several targets and at every level of optimization.
clang-agreement:
	@scripts/setup.sh llvm-22 clang libclc
	go test ./compiler -run '^TestAgreementWithClang$$' -count=1 -v -timeout=0 -clang.all

test-needs:
	@scripts/setup.sh $(TEST_NEEDS)

# The steps below install nothing.

# This fills Go's cache on the core that installing leaves idle.
go-packages:
	@go build ./cmd/explorer github.com/chromedp/chromedp

binary: bundle
	go build -o bin/explorer ./cmd/explorer

bundle:
	@if command -v npm >/dev/null && test -x static/node_modules/.bin/esbuild; then \
		npm --prefix static run --silent bundle; \
	else \
		rm -f static/bundle/editor.js; \
		echo 'The editor cannot be bundled without Node.js and its packages: the page will have a plain textarea.' >&2; \
	fi

# These take long and mostly use one core, so all the rest runs beside them.
browser-tests:
	$(GO_TEST) -count=1 -timeout=40m ./e2e

other-tests:
	$(GO_TEST) -count=1 -timeout=40m $$(go list ./... | grep -v '/e2e$$')
	@$(MAKE) --no-print-directory race checks

# The packages and tests that share memory between goroutines. Only the detector's runtime needs cgo.
race:
	CGO_ENABLED=1 $(GO_TEST) -race -timeout=30m ./internal/... ./compiler/scan ./compiler/suite ./compiler/internal/probe ./viz/... ./web ./web/internal/live ./web/internal/links
	CGO_ENABLED=1 $(GO_TEST) -race -timeout=30m -run 'Concurrent|Cancelled|Background|Flood|Cache|Rebuilt|APair|ScanFinds|WhySendmsg|Timeout' ./compiler

checks:
	go tool templ generate -path web -check
	golangci-lint run
	npm --prefix static run --silent lint
	find compiler/internal/probe/src \( -name '*.cpp' -o -name '*.h' \) -exec clang-format-22 --dry-run --Werror {} +

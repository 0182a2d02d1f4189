version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The direction of imports, as docs/internals/architecture.md draws it. Each rule lists what its folders may import of this module.
    depguard:
      rules:
        foundations:
          list-mode: lax
          files: ["!$test", "${base-path}/compiler/capture/**", "${base-path}/compiler/internal/target/**", "${base-path}/internal/cache/**", "${base-path}/internal/markdown/**", "${base-path}/static/**"]
          deny: &upward
            - pkg: github.com/isel-explorer/isel-explorer
              desc: imports point down the table in docs/internals/architecture.md
        text:
          list-mode: lax
          files: ["!$test", "${base-path}/compiler/syntax/**", "${base-path}/compiler/llcflags/**", "${base-path}/compiler/internal/source/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler/capture
            - github.com/isel-explorer/isel-explorer/compiler/internal/target
            - github.com/isel-explorer/isel-explorer/compiler/syntax
        questions:
          list-mode: lax
          files: ["!$test", "${base-path}/compiler/compare/**", "${base-path}/compiler/lineage/**", "${base-path}/compiler/lit/**", "${base-path}/compiler/pressure/**", "${base-path}/compiler/schedule/**", "${base-path}/compiler/trial/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler/capture
            - github.com/isel-explorer/isel-explorer/compiler/compare
            - github.com/isel-explorer/isel-explorer/compiler/internal/clang
            - github.com/isel-explorer/isel-explorer/compiler/internal/source
            - github.com/isel-explorer/isel-explorer/compiler/internal/target
            - github.com/isel-explorer/isel-explorer/compiler/lineage
            - github.com/isel-explorer/isel-explorer/compiler/llcflags
            - github.com/isel-explorer/isel-explorer/compiler/syntax
        backends:
          list-mode: lax
          files: ["!$test", "${base-path}/compiler/internal/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler/capture
            - github.com/isel-explorer/isel-explorer/compiler/internal
            - github.com/isel-explorer/isel-explorer/compiler/llcflags
            - github.com/isel-explorer/isel-explorer/compiler/syntax
        compiler:
          list-mode: lax
          files: ["!$test", "${base-path}/compiler/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/internal
        viz:
          list-mode: lax
          files: ["!$test", "${base-path}/viz/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler/capture
            - github.com/isel-explorer/isel-explorer/compiler/compare
            - github.com/isel-explorer/isel-explorer/compiler/schedule
            - github.com/isel-explorer/isel-explorer/compiler/syntax
            - github.com/isel-explorer/isel-explorer/static
            - github.com/isel-explorer/isel-explorer/viz
        state:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/state/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
        scene:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/scene/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/viz
            - github.com/isel-explorer/isel-explorer/web/internal/state
        links:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/links/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/internal
            - github.com/isel-explorer/isel-explorer/web/internal/scene
            - github.com/isel-explorer/isel-explorer/web/internal/state
        views:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/views/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/viz
            - github.com/isel-explorer/isel-explorer/web/internal/assets
            - github.com/isel-explorer/isel-explorer/web/internal/examples
            - github.com/isel-explorer/isel-explorer/web/internal/scene
            - github.com/isel-explorer/isel-explorer/web/internal/state
        export:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/export/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/internal/markdown
            - github.com/isel-explorer/isel-explorer/viz
            - github.com/isel-explorer/isel-explorer/web/internal/links
            - github.com/isel-explorer/isel-explorer/web/internal/scene
            - github.com/isel-explorer/isel-explorer/web/internal/state
            - github.com/isel-explorer/isel-explorer/web/internal/views
        live:
          list-mode: lax
          files: ["!$test", "${base-path}/web/internal/live/**"]
          deny: *upward
          allow:
            - github.com/isel-explorer/isel-explorer/compiler
            - github.com/isel-explorer/isel-explorer/viz
            - github.com/isel-explorer/isel-explorer/web/internal
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

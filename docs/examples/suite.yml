# Compares llc before and after a pull request of llvm-project on the AMDGPU tests, in four jobs.
# Put it in .github/workflows, and set the variable EXPLORER_ARCHIVE to the address of the archive that `make dist` packs.
name: Code changes
on: pull_request
permissions:
  contents: read
env:
  EXPLORER_ARCHIVE: ${{ vars.EXPLORER_ARCHIVE }}

jobs:
  build:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        side: [before, after]
    steps:
      - uses: actions/checkout@v4
        with:
          # github.sha is the pull request merged into its base, so the two sides differ by it alone.
          ref: ${{ github.sha }}
          fetch-depth: 2
      - if: matrix.side == 'before'
        run: git checkout HEAD^
      - name: Build and install LLVM, with the libraries and headers that the probe needs
        env:
          SIDE: ${{ matrix.side }}
        run: |
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_TARGETS_TO_BUILD=AMDGPU -DCMAKE_INSTALL_PREFIX="$PWD/$SIDE"
          ninja -C build install-llc install-opt install-llvm-as install-llvm-config install-llvm-headers install-llvm-libraries
          tar -czf "$SIDE.tar.gz" "$SIDE"
      - uses: actions/upload-artifact@v4
        with:
          name: llvm-${{ matrix.side }}
          path: ${{ matrix.side }}.tar.gz

  compare:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: llvm/test/CodeGen/AMDGPU
      - uses: actions/download-artifact@v4
        with:
          pattern: llvm-*
          merge-multiple: true
      - name: Compare this shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # The exit code is 1 where the sides differ. With 2 the merge says what was not compared, or refuses a report that is cut short.
        run: |
          tar -xf before.tar.gz
          tar -xf after.tar.gz
          curl -fsSL "$EXPLORER_ARCHIVE" | tar -xz --strip-components=1 --one-top-level=tool
          tool/explorer suite -llvm ./before -llvm-b ./after -shard "$SHARD/$SHARDS" -format json \
            llvm/test/CodeGen/AMDGPU > "shard-$SHARD.json" || test $? -le 2
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  report:
    needs: compare
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge the shards
        run: |
          curl -fsSL "$EXPLORER_ARCHIVE" | tar -xz --strip-components=1 --one-top-level=tool
          tool/explorer suite -merge -format html shard-*.json > report.html || true
          tool/explorer suite -merge -format markdown shard-*.json >> "$GITHUB_STEP_SUMMARY" || test $? -eq 1
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install Git, for the checkout
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: linux-pictures
          path: build/**/*.png

  windows-warp:
    runs-on: windows-2022
    timeout-minutes: 240 # vcpkg builds gRPC from source until the cache has it.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        id: libraries
        with:
          path: ~/AppData/Local/vcpkg/archives
          key: vcpkg-${{ hashFiles('vcpkg.json') }}
      - run: tools/test.ps1
        shell: pwsh
      - name: Draw again on the Agility SDK's runtime
        run: tools/test.ps1 -Agility -R '^(golden|gpu|windows)$'
        shell: pwsh
      - if: ${{ !cancelled() && steps.libraries.outputs.cache-hit != 'true' && hashFiles('build/build.ninja') != '' }}
        uses: actions/cache/save@v4
        with:
          path: ~/AppData/Local/vcpkg/archives
          key: ${{ steps.libraries.outputs.cache-primary-key }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: warp-pictures
          path: build/**/*.png

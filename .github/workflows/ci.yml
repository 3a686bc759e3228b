name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: golang:1.26-bookworm
      # The tests make namespaces, and need an init that reaps the processes they end.
      options: --init --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the released commit is built too
      - name: Prepare the container
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -qq -y bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the released commit is built too
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: brew install direnv fish fzf htop neovim pipenv poetry screen tmux uv
      # Some tests need programs that only Linux has, and may skip only outside CI.
      - run: CI=false go test -count=1 -timeout=30m ./...

# Try it with: goreleaser release --snapshot --clean
version: 2
project_name: berth

before:
  hooks:
    - go run ./scripts/manual build/man

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X berth/internal/version.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    files:
      - README.md
      - CONTRIBUTING.md
      - docs/*
      - { src: build/man/*, dst: man, strip_parent: true }
      - { src: internal/cli/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The berth project
    section: utils
    description: |-
      terminal multiplexer whose tabs belong to an environment and a directory
      People use it like tmux. Programs run commands in its terminals, and get
      their real output and exit codes.
    suggests: [bash-completion, wl-clipboard | xclip | xsel]
    contents:
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: internal/cli/completions/berth.bash, dst: /usr/share/bash-completion/completions/berth }
      - { src: internal/cli/completions/berth.zsh, dst: /usr/share/zsh/vendor-completions/_berth }
      - { src: internal/cli/completions/berth.fish, dst: /usr/share/fish/vendor_completions.d/berth.fish }
      - { src: README.md, dst: /usr/share/doc/berth/README.md }
      - { src: CONTRIBUTING.md, dst: /usr/share/doc/berth/CONTRIBUTING.md }
      - { src: docs/*, dst: /usr/share/doc/berth/docs/ }

checksum:
  name_template: checksums.txt

# The artifacts are left in dist/. No forge is assumed.
release:
  disable: true

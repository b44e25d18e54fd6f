# Run packaging/release, which sets the NFSSNIFF_ variables. See docs/install.md.
version: 2
project_name: nfssniff

before:
  hooks:
    - packaging/generate {{ .Version }} packaging/generated

snapshot:
  version_template: '{{ envOrDefault "NFSSNIFF_VERSION" .Version }}'

builds:
  - main: ./cmd/nfssniff
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X main.releaseVersion={{ .Version }}
      - -X main.releaseCommit={{ envOrDefault "NFSSNIFF_COMMIT" "" }}

archives:
  - name_template: "nfssniff_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: &owned_by_root
      owner: root
      group: root
    files:
      - { src: LICENSE, info: *owned_by_root }
      - { src: README.md, info: *owned_by_root }
      - { src: docs, info: *owned_by_root }
      - { src: packaging/systemd, info: *owned_by_root }
      - { src: packaging/prometheus/alerts.yml, info: *owned_by_root }
      - { src: packaging/grafana/nfssniff.json, info: *owned_by_root }
      - { src: packaging/generated/completions, dst: completions, info: *owned_by_root }
      - { src: packaging/generated/nfssniff.1.gz, strip_parent: true, info: *owned_by_root }
      - { src: packaging/generated/THIRD-PARTY-LICENSES, strip_parent: true, info: *owned_by_root }

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    homepage: https://github.com/nfssniff/nfssniff
    maintainer: The nfssniff authors <nfssniff@example.invalid>
    license: MIT
    section: net
    priority: optional
    description: |-
      Say why NFS is slow, from a packet capture
      Reads NFSv3 and NFSv4 from a capture file or a live interface, and names
      the file, the cause, the cost and the cure.
    bindir: /usr/bin
    umask: 0o022
    contents:
      - { src: packaging/systemd/nfssniff.service, dst: /usr/lib/systemd/system/nfssniff.service }
      - { src: packaging/generated/nfssniff.1.gz, dst: /usr/share/man/man1/nfssniff.1.gz }
      - { src: packaging/generated/completions/nfssniff.bash, dst: /usr/share/bash-completion/completions/nfssniff }
      - { src: packaging/generated/completions/nfssniff.fish, dst: /usr/share/fish/vendor_completions.d/nfssniff.fish }
      - { src: packaging/generated/completions/_nfssniff, dst: /usr/share/zsh/vendor-completions/_nfssniff, packager: deb }
      - { src: packaging/generated/completions/_nfssniff, dst: /usr/share/zsh/site-functions/_nfssniff, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/nfssniff/copyright, packager: deb }
      - { src: LICENSE, dst: /usr/share/doc/nfssniff/LICENSE, packager: rpm, type: license }
      - { src: packaging/generated/THIRD-PARTY-LICENSES, dst: /usr/share/doc/nfssniff/THIRD-PARTY-LICENSES }
      - { src: README.md, dst: /usr/share/doc/nfssniff/README.md }
      - { src: docs, dst: /usr/share/doc/nfssniff/docs, type: tree }
      - { src: packaging/prometheus/alerts.yml, dst: /usr/share/doc/nfssniff/packaging/prometheus/alerts.yml }
      - { src: packaging/grafana/nfssniff.json, dst: /usr/share/doc/nfssniff/packaging/grafana/nfssniff.json }
      # rpm removes only the directories that a package lists.
      - { dst: /usr/share/doc/nfssniff, type: dir, packager: rpm }
      - { dst: /usr/share/doc/nfssniff/packaging, type: dir, packager: rpm }
      - { dst: /usr/share/doc/nfssniff/packaging/prometheus, type: dir, packager: rpm }
      - { dst: /usr/share/doc/nfssniff/packaging/grafana, type: dir, packager: rpm }
    scripts:
      postinstall: packaging/scripts/postinstall
      preremove: packaging/scripts/preremove
    deb:
      # The scripts serve rpm too, and the history is in git.
      lintian_overrides: [statically-linked-binary, maintainer-script-calls-systemctl, no-changelog]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true

# goreleaser release --snapshot --clean     builds everything into dist/
version: 2
project_name: duan

builds:
  - main: ./cmd/duan
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X duan/internal/cli.release={{.Version}} -X duan/internal/cli.commit={{.FullCommit}}

archives:
  - files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - {src: internal/node/networks/LICENSE-DATA, strip_parent: true}
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    description: A self-hosted URL shortener
    maintainer: The duan authors
    license: MIT
    section: web
    dependencies: [adduser]
    contents:
      - {src: deploy/debian/duan.service, dst: /lib/systemd/system/duan.service}
      - {src: deploy/debian/duan.toml, dst: /etc/duan/duan.toml, type: config|noreplace}
      - {src: LICENSE, dst: /usr/share/doc/duan/copyright}
      - {src: internal/node/networks/LICENSE-DATA, dst: /usr/share/doc/duan/LICENSE-DATA}
    scripts:
      postinstall: deploy/debian/postinst
      preremove: deploy/debian/prerm

changelog:
  disable: true
release:
  disable: true

version: 2
project_name: cellarer

builds:
  - main: ./cmd/cellarer
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X cellarer/host.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - files: [README.md, CHANGELOG.md, docs/*.md, docs/images/*]
    format_overrides:
      - {goos: windows, formats: [zip]}

nfpms:
  - formats: [deb]
    maintainer: The Cellarer maintainers
    description: Gives AI agents the data, model and documentation of business applications over MCP
    section: database
    dependencies: [adduser, ca-certificates]
    suggests: [postgresql-client]
    contents:
      - {src: packaging/cellarer.service, dst: /usr/lib/systemd/system/cellarer.service}
      - {src: packaging/cellarer.default, dst: /etc/default/cellarer, type: config|noreplace, file_info: {mode: 0600}}
      - {src: docs/*.md, dst: /usr/share/doc/cellarer/}
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm

changelog:
  disable: true
release:
  disable: true

version: 2
project_name: vouchgate

before:
  hooks:
    - bash .ci/prepare-release {{ .Version }}

builds:
  - main: ./cmd/vouchgate
    env: [CGO_ENABLED=0]
    # Go takes the version from the tag, as it does for "go install".
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    # Fixed owners, modes and times make a second build give the same bytes.
    builds_info: {owner: root, group: root, mode: 0755, mtime: "{{ .CommitDate }}"}
    files:
      - src: "{LICENSE,NOTICE,README.md,CHANGELOG.md,SECURITY.md,CONTRIBUTING.md}"
        info: &plain {owner: root, group: root, mode: 0644, mtime: "{{ .CommitDate }}"}
      - {src: "docs/*.{md,png,json}", info: *plain}
      - {src: .cache/release/completions, dst: completions, info: *plain}
      - {src: .cache/release/licenses, dst: licenses, info: *plain}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  github: {owner: vouchgate, name: vouchgate}
  draft: true

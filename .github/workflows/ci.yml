name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      newest_hosts:
        description: Test the newest coding agents, and not the pinned ones
        type: boolean

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the tests of a full disk and of real hosts make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        env:
          # The public data sets are not in the repository. Only the tests that read them skip.
          VOUCHGATE_TEST_WITHOUT_DATA: "1"
          VOUCHGATE_TEST_NEWEST_HOSTS: ${{ inputs.newest_hosts && '1' || '' }}

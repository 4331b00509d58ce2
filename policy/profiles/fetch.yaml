# mcp-server-fetch 2026.10.24, from PyPI.
version: 1
gate:
  tools:
    fetch:
      effect: fetch
      destinations: [{argument: url, kind: url}]
      result: {label: prose}

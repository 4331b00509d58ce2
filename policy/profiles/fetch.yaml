# mcp-server-fetch 2026.10.24, from PyPI. Its draft needs no correction.
version: 1

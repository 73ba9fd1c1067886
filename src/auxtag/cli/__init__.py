"""The `auxtag` command: a thin layer on the Python API, one module a command."""

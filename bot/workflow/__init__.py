"""The use cases. Each package imports only from those below it in `pyproject.toml`."""

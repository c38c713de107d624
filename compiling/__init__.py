"""Compiles the modules that `pyproject.toml` lists, for a wheel or for a run of the tests."""

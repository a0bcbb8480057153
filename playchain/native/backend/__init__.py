"""The only code that imports numba. It uses numba's internals, so pyproject.toml bounds the version."""

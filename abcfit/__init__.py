"""Fit cognitive models to people's data, including models with no likelihood."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that `abcfit --help` is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""A model as a Python module that stands alone."""

from logictree.formats.python.module import python_module

__all__ = ["python_module"]

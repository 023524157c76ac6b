"""PMML `TreeModel` files as trees."""

from logictree.formats.pmml.document import read_pmml

__all__ = ["read_pmml"]

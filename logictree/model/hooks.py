"""What a Tree's methods and `require_model` need from the packages above this one.

`model` imports none of them, so `logictree/__init__.py` fills these in.
"""

from collections.abc import Callable
from typing import Any

to_svg: Callable[[Any], str]
tree_from_graph: Callable[[Any], Any]
from_estimator: Callable[[Any], Any]
plain_graph: Callable[[Any], Any]

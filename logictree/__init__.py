"""Decision trees as logic: learn them, turn them into rules and back, prove, export and draw.

>>> import logictree as lt
>>> tree = lt.parse("member and bill > 40")
>>> lt.equivalent(tree, lt.to_rules(tree))
True

The public names are those of `__init__.pyi`. Each loads on first use, so that importing the
package costs nothing. Subpackages other than `logictree.sklearn` are private.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

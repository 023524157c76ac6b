"""XML from users' files, in which no entity is ever expanded."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from logictree.runtime.errors import ModelError


def parsed_xml(content: bytes, root_tag: str, standard: str, skipped: str) -> Element:
    """A document's root, with no namespaces in its tags and with its `skipped` elements empty."""
    try:
        root: Element = fromstring(content)
    except DefusedXmlException:
        raise ModelError("it declares XML entities, which are never expanded.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise ModelError(f"it is not well-formed XML: {error}.") from None
    # Each version of a standard has a namespace of its own, and an extension may hold anything.
    pending = [root]
    while pending:
        element = pending.pop()
        element.tag = element.tag.rpartition("}")[2]
        if element.tag == skipped:
            element.clear()
        pending.extend(element)
    if root.tag != root_tag:
        raise ModelError(f"it is XML with the root {root.tag}, not {standard}.")
    return root

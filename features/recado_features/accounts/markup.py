"""Reading a server's XML."""

from typing import Any


def find_all(document: bytes, *tags: str) -> list[Any]:
    """Find elements in a document, or none if it is not XML.

    Entities are left alone, so a document can name no file.
    """
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, recover=True)
    root = etree.fromstring(document, parser) if document.strip() else None
    return [] if root is None else list(root.iter(*tags))

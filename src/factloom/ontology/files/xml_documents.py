"""XML made safe and plain for the RDF/XML and OWL/XML parsers."""

from itertools import islice

from lxml import etree

from factloom.errors import Error
from factloom.namespaces import OWL


class XmlDocument:
    """The document as UTF-8 with its own entities expanded. Outside entities and expansion bombs are refused."""

    def __init__(self, data: bytes, name: str) -> None:
        parser = etree.XMLParser(
            resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
        )
        try:
            self._root = etree.fromstring(data, parser)
        except etree.XMLSyntaxError as error:
            reason = error.msg.rsplit(", line ", 1)[0]
            if "amplification" in reason:
                raise Error(f"{name}: its XML entities expand far beyond the file's size. Write them out.") from error
            raise Error(f"{name}, line {error.lineno}: not well-formed XML: {reason}. Correct the file.") from error
        self.content: bytes = etree.tostring(self._root, encoding="utf-8")
        self.prefixes: dict[str, str] = {prefix or "": iri for prefix, iri in self._root.nsmap.items()}

    @property
    def is_owl_xml(self) -> bool:
        """RDF/XML may also start with owl:Ontology, but then in RDF's terms."""
        has_rdf_attributes = any("rdf-syntax" in key for key in self._root.attrib)
        return bool(self._root.tag == f"{{{OWL}}}Ontology") and not has_rdf_attributes

    @property
    def depth(self) -> int:
        depth, level = 0, [self._root]
        while level:
            depth, level = depth + 1, [child for element in level for child in element]
        return depth

    def line_at(self, offset: int) -> int:
        """The line in the user's file of the last element that starts before this offset in `content`."""
        started = self.content.count(b"<", 0, offset) - self.content.count(b"</", 0, offset + 1)
        return next(islice(self._root.iter(), max(started - 1, 0), None)).sourceline or 1

"""Reading XML safely, and GraphML."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from tggbench.errors import InputError
from tggbench.io.parsing.text_table import Table
from tggbench.io.readers.packing import File
from tggbench.io.readers.typed import Edge, edge_table

ENTITIES_REFUSED = "declares XML entities, which are never expanded. Export it without them."


def parse_xml(file: File) -> Element:
    """The root, with the namespaces taken off all tags."""
    from defusedxml import DefusedXmlException, ElementTree  # type: ignore[import-untyped]

    with file.open() as stream:
        try:
            root: Element = ElementTree.parse(stream).getroot()
        except DefusedXmlException:
            raise InputError(f"{file.name} {ENTITIES_REFUSED}") from None
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{file.name} is not well-formed XML: {error}. Mend it.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def graphml_tables(name: str, root: Element) -> Iterator[Table]:
    """One for each graph in the file."""
    if root.find(".//hyperedge") is not None:
        raise InputError(f"{name} has hyperedges. Export each as edges between two nodes.")
    keys = [key for key in root.findall("key") if key.get("for", "all") in ("edge", "all")]
    titles = {key.get("id"): key.get("attr.name") or key.get("id") for key in keys}
    defaults = {titles[k.get("id")]: text for k in keys if (text := k.findtext("default"))}
    for graph in root.findall("graph"):
        edges: list[Edge] = []
        is_directed = graph.get("edgedefault") == "directed"
        for edge in graph.iter("edge"):
            given = {titles.get(d.get("key"), d.get("key")): d.text for d in edge.findall("data")}
            edges.append((edge.get("source"), edge.get("target"), defaults | given))
            is_directed |= edge.get("directed") == "true"
        yield edge_table(name, edges, node_ids(graph), is_directed)


def node_ids(graph: Element) -> list[str]:
    return [node.attrib["id"] for node in graph.iter("node") if node.get("id")]

"""GraphML, for Gephi, Cytoscape and networkx. Unlike the pictures, it cuts no text."""

from mcgraph.drawing.cards import showable
from mcgraph.drawing.diagram import Card, Diagram


def to_graphml(diagram: Diagram) -> str:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_node(diagram.question.id, **_attributes(diagram.question))
    for side in diagram.sides:
        graph.add_nodes_from(
            (card.id, _attributes(card) | {"side": side.name.lower()}) for card in side.cards
        )
    for kind, links in (("arrow", diagram.arrows), ("match", diagram.matches)):
        graph.add_edges_from(
            (link.source, link.target, {"kind": kind, "basis": link.basis}) for link in links
        )
    return "".join(f"{line}\n" for line in nx.generate_graphml(graph, named_key_ids=True))


def _attributes(card: Card) -> dict[str, str | int | bool]:
    values = {
        "label": card.heading,
        "text": card.text,
        "position": card.position,
        "modality": card.modality,
        "evidence": card.evidence,
        "answer": card.answer,
        "status": card.status,
        "notes": "; ".join([*card.notes, *card.faults]),
        "findings": " ".join(finding.message for finding in card.findings),
    }
    known = {
        key: showable(value) if isinstance(value, str) else value for key, value in values.items() if value
    }
    return known | {"first_failure": card.first_failure}

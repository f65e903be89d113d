"""Judgements and verdicts as nodes, beside the chain that they are about."""

from collections.abc import Iterable

from mcgraph.graph.rows import GraphRows
from mcgraph.graph.schema import NODES
from mcgraph.graph.uids import step_uid
from mcgraph.reviews import Judgement, Verdict


def add_reviews(graph: GraphRows, reviews: Iterable[Judgement | Verdict], chain: str) -> None:
    for number, review in enumerate(reviews, 1):
        label, uid = type(review).__name__, f"{chain}/review/{number}"
        graph.add(label, uid=uid, **review.model_dump(include=set(NODES[label])))
        graph.link(chain, f"HAS_{label.upper()}", uid)
        for hop in review.hops if isinstance(review, Verdict) else ():
            graph.link(uid, "RATES", step_uid(chain, hop.position), **hop.model_dump(exclude={"position"}))

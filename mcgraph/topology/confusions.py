"""Where an agent plans a different shape from the gold's."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from mcgraph.chain import Topology


def confusion(results: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, int]]:
    """Count alignments (as dicts) by the gold's topology, then by the rollout's.

    There is a row for each gold topology that occurs, with all five columns, both in the order of
    `Topology`. A rollout whose topology is unknown is not counted.

    >>> row = confusion([{"topology": "text_chain", "rollout_topology": "text_chain"}])["text_chain"]
    >>> row["text_chain"], row["multi_images_fork"]
    (1, 0)
    """
    counts = Counter((result["topology"], result["rollout_topology"]) for result in results)
    names = [topology.value for topology in Topology]
    rows = {gold: {rollout: counts[gold, rollout] for rollout in names} for gold in names}
    return {gold: row for gold, row in rows.items() if any(row.values())}

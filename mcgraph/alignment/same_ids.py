"""The quick way to the hits, for a training loop that scores millions of pairs from one corpus."""

from mcgraph.chain import Chain


def retrievers_by_id(rollout: Chain, gold: Chain) -> dict[int, list[int]] | None:
    """For each gold hop, the steps that retrieved its id. `None` unless `choose_key` is sure to pick ids.

    It is sure when every gold item has an id, the rollout found one, and no title disputes a find.
    """
    retrievers: dict[int, list[int]] = {}
    cited = {}
    for hop, step in enumerate(gold.steps or (), 1):
        if step.evidence:
            retrievers[hop] = positions = []
            for item in step.evidence:
                if item.id is None or item.id in cited:
                    return None
                cited[item.id] = positions, item.title
    sure = False
    for position, step in enumerate(rollout.steps or (), 1):
        for item in step.evidence or ():
            if item.id in cited:
                positions, title = cited[item.id]
                if title and item.title and title != item.title:
                    return None
                if position not in positions[-1:]:
                    positions.append(position)
                sure = True
    return retrievers if sure and not rollout.failure else None

"""The quick way to the hits, for a training loop that scores millions of pairs from one corpus."""

from mcgraph.chain import Chain, Evidence

_FEW_RESULTS = 10  # too few for `choose_key` to tell from their look that ids are from another corpus


def retrievers_by_id(rollout: Chain, gold: Chain) -> dict[int, list[int]] | None:
    """For each gold hop, the steps that retrieved its id. `None` unless `choose_key` is sure to pick ids.

    It is sure when every gold item has an id, and the rollout either plainly missed them all or found one
    that no title disputes.
    """
    if rollout.failure or rollout.steps is None:
        return None
    retrievers: dict[int, list[int]] = {}
    cited: dict[str | None, tuple[tuple[list[int], Evidence], ...]] = {}
    for hop, step in enumerate(gold.steps or (), 1):
        for item in step.evidence or ():
            cited[item.id] = (*cited.get(item.id, ()), (retrievers.setdefault(hop, []), item))
    if None in cited:
        return None
    hit = False
    for position, step in enumerate(rollout.steps, 1):
        for item in step.evidence or ():
            for positions, wanted in cited.get(item.id, ()):
                if wanted.title and item.title and wanted.title != item.title:
                    return None
                if not positions or positions[-1] != position:
                    positions.append(position)
                hit = True
    return retrievers if hit or _is_a_plain_miss(rollout, gold) else None


def _is_a_plain_miss(rollout: Chain, gold: Chain) -> bool:
    """Whether both sides have only a few bare ids, which leaves no other key to try."""
    results = [item for step in rollout.steps or () for item in step.evidence or ()]
    if not results:
        return not rollout.steps
    items = results + [item for step in gold.steps or () for item in step.evidence or ()]
    return len(results) <= _FEW_RESULTS and all(item.id and not (item.title or item.text) for item in items)

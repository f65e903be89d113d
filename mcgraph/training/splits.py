"""Holding out questions for a test, so that no evidence is on both sides."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence

from mcgraph.alignment.evidence import plain_title
from mcgraph.chain import Chain
from mcgraph.topology import topology_of
from mcgraph.verification.evidence import cited


def held_out(gold: Sequence[Chain], share: float, seed: int) -> set[str]:
    """The names of about `share` of each topology's chains. Chains that share evidence stay together."""
    groups = _groups(sorted(gold, key=lambda chain: chain.name))
    random.Random(seed).shuffle(groups)
    sizes = [Counter(map(topology_of, group)) for group in groups]
    lacking = {topology: share * count for topology, count in sum(sizes, Counter()).items()}
    names: set[str] = set()
    # The second round makes up the total from topologies whose share rounds to nothing.
    for by_topology in (True, False):
        for group, size in zip(groups, sizes, strict=True):
            if group[0].name in names or len(names) + len(group) == len(gold):
                continue
            gain = sum(abs(lacking[kind]) - abs(lacking[kind] - count) for kind, count in size.items())
            fits = sum(lacking.values()) > len(group) - 0.5 and all(lacking[kind] > 0 for kind in size)
            if gain > 0 if by_topology else fits:
                names.update(chain.name for chain in group)
                lacking |= {kind: lacking[kind] - count for kind, count in size.items()}
    return names


def _groups(gold: Sequence[Chain]) -> list[list[Chain]]:
    from networkx.utils import UnionFind

    sets: UnionFind[object] = UnionFind()
    for index, chain in enumerate(gold):
        sets.union(index, *_keys(chain))
    groups: dict[object, list[Chain]] = {}
    for index, chain in enumerate(gold):
        groups.setdefault(sets[index], []).append(chain)
    return list(groups.values())


def _keys(chain: Chain) -> Iterator[tuple[str, str]]:
    yield from (("name", name) for name in chain.images)
    if chain.question and not chain.images:
        yield "question", plain_title(chain.question)
    for item in cited(chain):
        yield from (("name", name) for name in (item.id, item.image) if name)
        if item.title and not item.id:  # then the page is all that tells one passage from another
            yield "title", plain_title(item.title)
        if item.text:
            yield "text", " ".join(item.text.casefold().split())

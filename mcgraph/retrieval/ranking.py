"""From scores to ranks, and from several rankings to one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_FUSION_CONSTANT = 60


def best(scores: NDArray[np.float32], k: int, floor: float = -np.inf) -> list[int]:
    """The positions of the `k` highest scores above `floor`. Of equals, the earliest comes first.

    >>> best(np.array([0.0, 2.0, 3.0, 2.0]), 4, floor=0)
    [2, 1, 3]
    """
    rows = np.flatnonzero(scores > floor)
    if len(rows) > k:
        rows = rows[scores[rows] >= np.partition(scores[rows], -k)[-k]]
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:k]]]


def fuse(rankings: Sequence[Sequence[int]]) -> list[int]:
    """Reciprocal rank fusion, which needs no common scale of scores.

    >>> fuse([[7, 8], [9, 8]])
    [8, 7, 9]
    """
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, row in enumerate(ranking, 1):
            scores[row] += 1 / (_FUSION_CONSTANT + rank)
    return sorted(scores, key=lambda row: -scores[row])

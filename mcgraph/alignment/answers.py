"""Token F1 and exact match, as SQuAD 1.1 defines them but for the changes in docs/scores.md."""

from collections import Counter
from collections.abc import Iterable

from mcgraph.language.tokens import ARTICLES, tokens


def token_f1(prediction: str, references: Iterable[str]) -> float:
    """The harmonic mean of token precision and recall, best over the references.

    >>> token_f1("北京。", ["北京市"])
    0.8
    """
    return max(_f1(*_comparable(prediction, reference)) for reference in references)


def exact_match(prediction: str, references: Iterable[str]) -> int:
    """1 if the prediction has the same tokens as any reference, else 0."""
    pairs = (_comparable(prediction, reference) for reference in references)
    return int(any(predicted == expected for predicted, expected in pairs))


def _comparable(prediction: str, reference: str) -> tuple[list[str], list[str]]:
    predicted, expected = tokens(prediction), tokens(reference)
    if not expected:  # the band "!!!" is all punctuation, and must not equal an empty prediction
        return prediction.split(), reference.split()
    if ARTICLES.issuperset(expected):
        return predicted, expected
    return [t for t in predicted if t not in ARTICLES], [t for t in expected if t not in ARTICLES]


def _f1(predicted: list[str], expected: list[str]) -> float:
    shared = len(expected) if predicted == expected else (Counter(predicted) & Counter(expected)).total()
    return 2 * shared / (len(predicted) + len(expected)) if shared else 0.0

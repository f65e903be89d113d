"""The `#2` marks in sub-questions: filled in, or renumbered."""

import re
from collections.abc import Callable

from mcgraph.chain import Chain
from mcgraph.dependencies.references import numbered_references


def rewritten(chain: Chain, position: int, text: str, words_for: Callable[[int], str | None]) -> str:
    """A step's text with each mark replaced by `words_for` the step that it names, unless that is `None`."""
    marks = {edge.words: edge.on for edge in numbered_references(position, text, chain.question or "")}
    return re.sub(r"#\d+", lambda mark: (mark[0] in marks and words_for(marks[mark[0]])) or mark[0], text)


def filled_in(chain: Chain, position: int, text: str) -> str:
    """A step's text with earlier answers in place of their marks.

    >>> filled_in(Chain(id="q", steps=[{"answer": "Oslo"}, {}]), 2, "Which river runs through #1?")
    'Which river runs through Oslo?'
    """
    steps = chain.steps or []
    return rewritten(chain, position, text, lambda earlier: steps[earlier - 1].answer)

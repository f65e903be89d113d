"""Marks that stand for an earlier answer, which a planner should fill in before it searches."""

import re

_PLACEHOLDER = re.compile(
    r"""
    (?<![\w&\#])\#(?P<number>[1-9]\d?)(?![\w-]|[.,]\d)
        (?!\ (?:hit|single|song|album|pick|draft|seed|rank|best))
    | (?<!\w)\#[AEQ]\d{1,2}\b
    | <(?:[AQ]|ans|answer|entity|result|step)[ _]?\d{1,2}(?:\.\d{1,2})?>
    | [<\[{](?:answer|result|output|entity)[ _](?:of|to|from)[ _][\w #.]{1,30}[>\]}]
    | [\[{](?:[AQ]|ans|answer|entity|result|output|step)[ _]?\d{1,2}(?:[._]\w{1,10})?[\]}]
    | \$\{\w{1,20}\}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_OPENS_A_MARK = re.compile(r"[#<\[{]")


def placeholders(text: str, most_steps: int) -> list[str]:
    """The distinct marks in a search. A number past `most_steps` can't be a step's, so it is none.

    >>> placeholders("Is <A1.1> in #2, or in Symphony #9, a #1 hit?", most_steps=3)
    ['<A1.1>', '#2']
    """
    if not _OPENS_A_MARK.search(text):  # ten times as quick, and nearly always the answer
        return []
    marks = (mark[0] for mark in _PLACEHOLDER.finditer(text) if int(mark["number"] or 0) <= most_steps)
    return list(dict.fromkeys(marks))

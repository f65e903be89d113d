"""Characters that no table may pass on, because a terminal or a parser would obey them."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def on_one_line(text: str) -> str:
    r"""The text with single spaces, and its control characters spelled out.

    >>> print(on_one_line("a\n\x1b[2Jb"))
    a \x1b[2Jb
    """
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], " ".join(text.split()))

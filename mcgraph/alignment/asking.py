"""What a gold step asks, in words that a rollout could share."""

import re

from mcgraph.chain import Chain

_NUMBERED = re.compile(r"#(\d{1,4})")


def gold_asks(gold: Chain) -> dict[int, str]:
    """Each step's sub-question, with `#2` replaced by step 2's answer. It is empty where there is none."""
    steps = gold.steps or []

    def answer(mark: re.Match[str]) -> str:
        return (steps[int(mark[1]) - 1].answer or "") if 1 <= int(mark[1]) <= len(steps) else mark[0]

    return {
        position: _NUMBERED.sub(answer, asks) if "#" in (asks := step.asks) else asks
        for position, step in enumerate(steps, 1)
    }

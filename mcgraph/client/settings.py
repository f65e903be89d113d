"""Telling users why work that a model began can't go on as they now ask."""

import json
from collections.abc import Mapping
from typing import Any

_LONGEST_SHOWN = 60


def changed_settings(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    """What differs among the settings that both have, in words. Empty if nothing does.

    >>> changed_settings({"model": "a", "top_k": 1}, {"model": "a", "top_k": 3})
    'top_k was 1 and is now 3'
    """
    changes = []
    for name in (name for name in now if name in before):
        old, new = (json.dumps(side[name], sort_keys=True, ensure_ascii=False) for side in (before, now))
        if before[name] != json.loads(new):
            is_short = max(len(old), len(new)) <= _LONGEST_SHOWN
            changes.append(f"{name} was {old} and is now {new}" if is_short else f"{name} has changed")
    return "; ".join(changes)

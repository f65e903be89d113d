"""Example data: 25 true questions, a small corpus with pictures, and two runs.

The runs are written examples and no model's output. `hasty` stops early, guesses, and searches text for what
is in a picture. `thorough` finds nearly everything, but wanders and misreads.
"""

from pathlib import Path

from mcgraph.chain import Chain

FOLDER = Path(__file__).parent
"""Holds gold.jsonl, corpus.jsonl and a file for each run. Their image paths start from here."""


def gold() -> list[Chain]:
    """The questions and their gold chains, in all five topologies."""
    return _read("gold")


def runs() -> dict[str, list[Chain]]:
    """Each example run's rollouts, one for every question."""
    return {name: _read(name) for name in ("hasty", "thorough")}


def _read(name: str) -> list[Chain]:
    return [Chain.model_validate_json(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]

"""A model as the judge of rollouts, and how far judges agree."""

from mcgraph.judging.comparing import compare_judges
from mcgraph.judging.judge import judge_run

__all__ = ["compare_judges", "judge_run"]

"""The reward with the signatures of TRL's GRPO and of verl."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mcgraph.chain import Chain
from mcgraph.errors import InputError, McgraphWarning
from mcgraph.fields import plain_error
from mcgraph.retrieval import KnowledgeBase, Retriever
from mcgraph.rewards.completions import Completion, CompletionReader
from mcgraph.rewards.process import DEFAULT_TOP_K, DEFAULT_WEIGHTS, Reward, checked_shares, reward

_Scorer = Callable[[Completion, Any], Reward | None]
_knowledge_base = lru_cache(maxsize=4)(KnowledgeBase)


def grpo_reward(
    kb: str | Path | Retriever | None = None,
    *,
    weights: Mapping[str, float] | None = None,
    top_k: int = DEFAULT_TOP_K,
    trust_results: bool = False,
) -> Callable[..., list[float | None]]:
    """A reward function for `GRPOTrainer`. The data needs a column `gold`, as `export --format grpo` writes.

    Evidence counts if it stands in a user's or a tool's message. In the policy's own text it never does: its
    searches are made again on `kb`. `trust_results` takes the results in a plain string at their word.
    """
    score = _scorer(kb, weights, top_k, trust_results)

    def chain_reward(prompts: Any, completions: Sequence[Completion], **columns: Any) -> list[float | None]:
        if "gold" not in columns:
            raise InputError("the reward needs a column `gold` of chains: see `mcgraph export --format grpo`")
        rewards = (score(*pair) for pair in zip(completions, columns["gold"], strict=True))
        return [None if each is None else float(each) for each in rewards]

    return chain_reward


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: Any,
    extra_info: Mapping[str, Any] | None = None,
    *,
    kb: str | Path | Retriever | None = None,
    weights: Mapping[str, float] | None = None,
    top_k: int = DEFAULT_TOP_K,
    trust_results: bool = False,
    **from_verl: Any,
) -> dict[str, float]:
    """verl's reward function: `score` and its parts. The keywords are those of `grpo_reward`.

    verl takes no `None`, so a rollout that can't be scored gets 0, with `scored` 0 to tell it from a miss.
    """
    result = _scorer(kb, weights, top_k, trust_results)(solution_str, ground_truth)
    if result is None:
        return dict.fromkeys(("score", *DEFAULT_WEIGHTS, "scored"), 0.0)
    return {"score": float(result), **result.parts, "scored": 1.0}


def _scorer(
    kb: str | Path | Retriever | None, weights: Mapping[str, float] | None, top_k: int, trust_results: bool
) -> _Scorer:
    checked_shares(weights, top_k)
    reader = CompletionReader(_knowledge_base(kb) if isinstance(kb, str | Path) else kb, top_k, trust_results)

    def score(completion: Completion, record: Any) -> Reward | None:
        gold = _gold(record)
        rollout = reader.rollout(completion, gold)
        try:
            return reward(rollout, gold, weights=weights, top_k=top_k)
        except InputError as error:
            warnings.warn(str(error), McgraphWarning, stacklevel=2)
            return None

    return score


def _gold(record: Any) -> Chain:
    try:
        return Chain.model_validate_json(record) if isinstance(record, str) else Chain.model_validate(record)
    except ValidationError as error:
        raise InputError(f"the gold must be a chain's native record: {plain_error(error)}") from None

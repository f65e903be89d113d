"""One rollout laid against its gold chain. Each result is computed when it is first read."""

from collections import Counter
from functools import cached_property
from typing import Any, Literal, NamedTuple

from mcgraph.alignment.answers import exact_match, token_f1
from mcgraph.alignment.assignment import assign, most_pairs
from mcgraph.alignment.evidence import EvidenceKey, shared_evidence
from mcgraph.alignment.keys import KeyChoice, choose_key, why_incomparable
from mcgraph.alignment.options import AlignOptions
from mcgraph.chain import Chain
from mcgraph.dependencies import prerequisites
from mcgraph.topology import classify, topology_of

TOP_KS = (1, 3, 5)


class Pair(NamedTuple):
    gold: int
    rollout: int
    basis: Literal["evidence", "answer", "intent"]
    weight: float


class Alignment:
    """Scores, pairs and findings for one rollout. What the log doesn't tell is `None`."""

    def __init__(
        self, rollout: Chain, gold: Chain, options: AlignOptions, run_key: KeyChoice | None = None
    ) -> None:
        self.rollout = rollout
        self.gold = gold
        self.options = options
        self._run_key = run_key

    @cached_property
    def _key(self) -> KeyChoice:
        key, reason = self._run_key or choose_key([(self.rollout, self.gold)], self.options.match)
        if key and (reason := why_incomparable(self.rollout, self.gold, key)):
            key = None
        return KeyChoice(key, reason)

    @property
    def evidence_key(self) -> EvidenceKey | None:
        """What evidence was compared by."""
        return self._key.key

    @cached_property
    def _best_ranks(self) -> dict[int, dict[int, int]] | None:
        """For each gold hop, the rollout steps that retrieved its evidence, and at what rank."""
        if not self.evidence_key:
            return None
        ranks: dict[int, dict[int, int]] = {hop: {} for hop in self.gold.hops}
        for position, rank, hop, _ in shared_evidence(self.rollout, self.gold, self.evidence_key):
            ranks[hop].setdefault(position, rank)
        return ranks

    def _retrievers_within(self, top_k: int | None) -> dict[int, list[int]] | None:
        if self._best_ranks is None:
            return None
        return {
            hop: [position for position, rank in ranks.items() if top_k is None or rank <= top_k]
            for hop, ranks in self._best_ranks.items()
        }

    @cached_property
    def retrievers(self) -> dict[int, list[int]] | None:
        """For each gold hop, the rollout steps that retrieved its evidence."""
        return self._retrievers_within(self.options.top_k)

    def hps_at(self, top_k: int | None) -> float | None:
        """`hps` when only each step's first `top_k` results count."""
        retrievers = self._retrievers_within(top_k)
        return most_pairs(retrievers) / len(retrievers) if retrievers else None

    @cached_property
    def hps(self) -> float | None:
        """Hit per step: the share of gold hops that pair, one to one, with a step that has their evidence."""
        return self.hps_at(self.options.top_k)

    @property
    def recall(self) -> float | None:
        """The share of gold hops whose evidence is anywhere in the rollout."""
        return sum(map(bool, self.retrievers.values())) / len(self.retrievers) if self.retrievers else None

    @cached_property
    def searches(self) -> list[int]:
        """The rollout's retrievals: every step but those that only repeat a gold step without evidence."""
        hops = set(self.gold.hops)
        reasoning = Counter(step.asks for at, step in enumerate(self.gold.steps or (), 1) if at not in hops)
        positions = []
        for position, step in enumerate(self.rollout.steps or (), 1):
            if reasoning[step.asks] and not step.evidence and not step.query:
                reasoning[step.asks] -= 1
            else:
                positions.append(position)
        return positions

    @property
    def delta_step(self) -> int | None:
        """Rollout steps minus gold steps."""
        if self.rollout.failure or self.rollout.steps is None or self.gold.steps is None:
            return None
        return len(self.searches) - len(self.gold.hops)

    @property
    def rd(self) -> int | None:
        """Rollout deviation: the absolute value of `delta_step`."""
        return None if self.delta_step is None else abs(self.delta_step)

    @property
    def _prediction(self) -> str | None:
        if self.rollout.failure:
            return None
        return "" if self.rollout.answer is None and self.rollout.unfinished else self.rollout.answer

    @property
    def _references(self) -> list[str]:
        return [answer for answer in (self.gold.answer, *self.gold.aliases) if answer and answer.strip()]

    @cached_property
    def f1(self) -> float | None:
        """Token F1 of the final answer, best over the gold's aliases."""
        if self._prediction is None or not self._references:
            return None
        return token_f1(self._prediction, self._references)

    @property
    def em(self) -> int | None:
        """Exact match of the final answer, best over the gold's aliases."""
        if self.f1 is None:
            return None
        return 0 if self.f1 < 1 else exact_match(self._prediction or "", self._references)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Which rollout step serves which gold step, in the gold's order."""
        hits = assign(self.retrievers or {}, lambda: prerequisites(self.gold, strict=True))
        return [Pair(gold, rollout, "evidence", 1.0) for gold, rollout in sorted(hits.items())]

    @property
    def missed(self) -> list[int] | None:
        """The gold hops without a hit."""
        if self.retrievers is None:
            return None
        hit = {pair.gold for pair in self.pairs if pair.basis != "intent"}
        return [hop for hop in self.gold.hops if hop not in hit]

    @property
    def extra(self) -> list[int] | None:
        """The rollout's retrievals that pair with no gold step."""
        if self.retrievers is None:
            return None
        paired = {pair.rollout for pair in self.pairs}
        return [position for position in self.searches if position not in paired]

    @property
    def modality_steps(self) -> dict[str, tuple[int, int]] | None:
        """For each of the gold's modalities, (gold steps, rollout steps) in it."""
        gold, rollout = self.gold.steps, self.rollout.steps
        if self.delta_step is None or gold is None or rollout is None:
            return None
        if rollout and not any(step.modality for step in rollout):
            return None
        wanted = Counter(name for hop in self.gold.hops for name in gold[hop - 1].modalities)
        made = Counter(name for position in self.searches for name in rollout[position - 1].modalities)
        return {name: (count, made[name]) for name, count in wanted.items()}

    @property
    def unknown(self) -> dict[str, str]:
        """For each score that is `None`, the reason."""
        if self.rollout.failure:
            scores = ("hps", "recall", "support", "rd", "delta_step", "f1", "em")
            return dict.fromkeys(scores, "the rollout failed")
        reasons = {}
        if self._key.reason:
            reasons |= dict.fromkeys(("hps", "recall"), self._key.reason)
        if self.delta_step is None:
            side = "log" if self.rollout.steps is None else "gold"
            reasons |= dict.fromkeys(("rd", "delta_step"), f"the {side} has no steps")
        if self.f1 is None:
            side = "log" if self._prediction is None else "gold"
            reasons |= dict.fromkeys(("f1", "em"), f"the {side} has no answer")
        return reasons

    def to_dict(self) -> dict[str, Any]:
        """Everything, as `mcgraph align --json` prints it."""
        modality_steps = self.modality_steps
        return {
            "id": self.gold.name,
            "topology": topology_of(self.gold).value,
            "rollout_topology": classify(self.rollout).value if self.rollout.steps else None,
            "hps": self.hps,
            "recall": self.recall,
            "support": None,
            "rd": self.rd,
            "delta_step": self.delta_step,
            "f1": self.f1,
            "em": self.em,
            "hps_by_top_k": {str(k): self.hps_at(k) for k in TOP_KS},
            "evidence_key": self.evidence_key,
            "unknown": self.unknown,
            "unfinished": self.rollout.unfinished,
            "failure": self.rollout.failure,
            "pairs": [pair._asdict() for pair in self.pairs],
            "missed": self.missed,
            "extra": self.extra,
            "modality_steps": modality_steps and {name: list(n) for name, n in modality_steps.items()},
        }

    def __repr__(self) -> str:
        return f"Alignment(id={self.gold.name!r}, hps={self.hps}, rd={self.rd}, f1={self.f1})"

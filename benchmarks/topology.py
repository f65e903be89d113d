"""How well and how fast dependencies and topologies are inferred, each beside a baseline.

python -m benchmarks.topology FOLDER

FOLDER holds mcsearch/gold.json and multihop/musique_gold/dev.json.
"""

import json
import random
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import synthetic
from mcgraph import Chain, Step, Topology, classify, read_gold
from mcgraph.cli.terminal import percent, show, table
from mcgraph.dependencies import dependencies
from mcgraph.topology import LearnedClassifier

Edges = set[tuple[int, int]]

_REFERENCE = re.compile(r"#(\d+)")
_FOLDS = 5


def resolved_musique(path: Path) -> list[tuple[Chain, Edges]]:
    """Each chain with its `#n` replaced by that step's answer, and the dependencies that those stated."""
    cases = []
    for record in json.loads(path.read_text(encoding="utf-8")):
        steps: list[Step] = []
        stated: Edges = set()
        for position, hop in enumerate(record["question_decomposition"], 1):
            asks = hop["question"]
            for on in {int(number) for number in _REFERENCE.findall(asks)} & set(range(1, position)):
                asks = asks.replace(f"#{on}", steps[on - 1].answer)
                stated.add((position, on))
            steps.append(Step(subquestion=asks, answer=hop["answer"]))
        cases.append((Chain(question=record["question"], steps=steps), stated))
    return cases


def precision_and_recall(
    cases: Sequence[tuple[Chain, Edges]], infer: Callable[[Chain], Edges]
) -> tuple[float, float]:
    pairs = [(infer(chain), stated) for chain, stated in cases]
    right = sum(len(found & stated) for found, stated in pairs)
    return right / sum(len(found) for found, _ in pairs), right / sum(len(stated) for _, stated in pairs)


def all_edges(chain: Chain) -> Edges:
    return {(edge.step, edge.on) for edge in dependencies(chain)}


def entity_edges(chain: Chain) -> Edges:
    return {(edge.step, edge.on) for edge in dependencies(chain) if edge.basis == "entity"}


def _each_on_the_last(chain: Chain) -> Edges:
    return {(position + 1, position) for position in range(1, len(chain.steps or ()))}


def _by_modalities(chain: Chain) -> Topology:
    images = ["image" in step.modalities for step in chain.steps or ()]
    if not any(images):
        return Topology.TEXT_CHAIN
    return Topology.IMAGE_INITIATED_CHAIN if images[0] else Topology.TEXT_INITIATED_CHAIN


def _cross_validated(chains: list[Chain]) -> list[Topology]:
    order = random.Random(0).sample(range(len(chains)), len(chains))
    found: dict[int, Topology] = {}
    for fold in (order[start::_FOLDS] for start in range(_FOLDS)):
        classifier = LearnedClassifier(chain for index, chain in enumerate(chains) if index not in fold)
        verdicts = classifier.explain([chains[index] for index in fold])
        found.update(zip(fold, (verdict.topology for verdict in verdicts), strict=True))
    return [found[index] for index in range(len(chains))]


def _show_classifiers(chains: list[Chain]) -> None:
    predictions = {
        "modalities alone": [_by_modalities(chain) for chain in chains],
        "structural": [classify(chain) for chain in chains],
        f"learned, {_FOLDS}-fold": _cross_validated(chains),
    }
    rows = []
    for name, predicted in predictions.items():
        right = [chain.topology is topology for chain, topology in zip(chains, predicted, strict=True)]
        parts = right[::2], right[1::2], right
        rows.append([name, *(f"{sum(part)}/{len(part)} {percent(sum(part) / len(part))}" for part in parts)])
    show(table(["classifier", "development half", "held-out half", "all"], rows, "MC-Search topologies"), "")


def _show_dependencies(cases: list[tuple[Chain, Edges]]) -> None:
    ways = {"each step on the last": _each_on_the_last, "entity edges": entity_edges, "all edges": all_edges}
    rows = [
        [name, *(f"{score:.3f}" for score in precision_and_recall(cases, infer))]
        for name, infer in ways.items()
    ]
    show(table(["dependencies", "precision", "recall"], rows, f"MuSiQue, {len(cases):,} chains"), "")


def _show_speed() -> None:
    chains = synthetic.gold()
    records = [chain.to_json() for chain in chains]
    rows = [
        ("reading its record (baseline)", _microseconds_each(Chain.model_validate_json, records)),
        ("dependencies, first time", _microseconds_each(dependencies, chains)),
        ("dependencies, again", _microseconds_each(dependencies, chains)),
    ]
    show(table(["work", "µs a chain"], rows, f"{len(chains):,} synthetic chains"))


def _microseconds_each(work: Callable[..., object], items: Sequence[object]) -> int:
    start = time.process_time()
    for item in items:
        work(item)
    return round((time.process_time() - start) / len(items) * 1e6)


def main(folder: Path) -> None:
    _show_classifiers(read_gold(folder / "mcsearch" / "gold.json"))
    _show_dependencies(resolved_musique(folder / "multihop" / "musique_gold" / "dev.json"))
    _show_speed()


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

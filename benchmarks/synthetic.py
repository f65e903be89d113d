"""Seeded chains with the benchmark's size and shape: its topologies, 3.8 hops and sentence-long answers."""

import random

from mcgraph import Chain, Evidence, Step, Topology

USUAL_QUESTIONS = 3_333
USUAL_RUNS = 6

_SHARES = {
    Topology.IMAGE_INITIATED_CHAIN: 1306,
    Topology.TEXT_CHAIN: 945,
    Topology.PARALLEL_IMAGE_TEXT_FORK: 680,
    Topology.MULTI_IMAGES_FORK: 233,
    Topology.TEXT_INITIATED_CHAIN: 169,
}
_IMAGE_STEPS = {
    Topology.IMAGE_INITIATED_CHAIN: {1},
    Topology.TEXT_CHAIN: set(),
    Topology.PARALLEL_IMAGE_TEXT_FORK: {1},
    Topology.MULTI_IMAGES_FORK: {1, 2},
    Topology.TEXT_INITIATED_CHAIN: {3},
}
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_NOUNS = ["architect", "river", "festival", "founder", "province", "museum", "railway", "treaty", "school"]
_VERBS = ["designed", "funded", "borders", "replaced", "inspired", "governs", "hosts", "restored", "named"]


def _name(rng: random.Random) -> str:
    return " ".join("".join(rng.choices(_SYLLABLES, k=3)).title() for _ in range(2))


def gold(n: int = USUAL_QUESTIONS, seed: int = 0) -> list[Chain]:
    """Like MC-Search's records, these state no dependencies and give evidence by id alone."""
    rng = random.Random(seed)
    return [_gold_chain(rng, number) for number in range(n)]


def _gold_chain(rng: random.Random, number: int) -> Chain:
    topology = rng.choices(list(_SHARES), list(_SHARES.values()))[0]
    start = subject = _name(rng)
    steps = []
    for position in range(1, rng.choice([3, 3, 4, 4, 5]) + 1):
        if position == 2 and "fork" in topology:
            subject = start
        noun, verb, found = rng.choice(_NOUNS), rng.choice(_VERBS), _name(rng)
        image = position in _IMAGE_STEPS[topology]
        steps.append(
            Step(
                subquestion=f"Which {noun} {'is shown in the image of' if image else verb} {subject}?",
                modality="image" if image else "text",
                evidence=[Evidence(id=f"p{number}-{position}")],
                answer=f"The {noun} is {found}, first recorded in {rng.randrange(1500, 2020)}.",
            )
        )
        subject = found
    return Chain(
        id=f"q{number}",
        question=f"Starting from {start}, which {noun} {verb} the {rng.choice(_NOUNS)} connected with it?",
        answer=steps[-1].answer,
        topology=topology,
        images=[f"picture{number}"] if 1 in _IMAGE_STEPS[topology] else [],
        steps=steps,
    )


def rollouts(gold: list[Chain], seed: int = 1) -> list[Chain]:
    """An agent that skips, misses, retries, swaps and wanders. The seed also sets how often it hits."""
    rng = random.Random(seed)
    skill = rng.uniform(0.4, 0.8)
    return [_rollout(rng, chain, skill, len(gold)) for chain in gold]


def _rollout(rng: random.Random, gold: Chain, skill: float, questions: int) -> Chain:
    def stray() -> list[Evidence]:
        return [Evidence(id=f"p{rng.randrange(3 * questions)}-{rng.randrange(1, 6)}")]

    steps, hits = [], 0
    for step in gold.steps or ():
        for _ in range(rng.choices([0, 1, 2], [15, 75, 10])[0]):
            hit = rng.random() < skill
            hits += hit
            steps.append(
                Step(
                    subquestion=(step.subquestion or "").replace("Which", rng.choice(["What", "Name the"])),
                    modality=step.modality if hit or rng.random() < 0.8 else "text",
                    evidence=step.evidence if hit else stray(),
                    answer=step.answer if hit and rng.random() < 0.9 else f"It is {_name(rng)}.",
                )
            )
    if rng.random() < 0.25:
        steps.append(Step(subquestion=f"Where is {_name(rng)}?", modality="text", evidence=stray()))
    if len(steps) > 1 and rng.random() < 0.2:
        steps[0], steps[1] = steps[1], steps[0]
    right = rng.random() < hits / len(gold.steps or [None])
    return Chain(id=gold.id, answer=gold.answer if right else f"The answer is {_name(rng)}.", steps=steps)

"""Whether the text steps lean on a picture, or only run beside it.

A picture either supplies the subject ("Which bridge is this?"), and the text must wait for it, or shows one
side of a subject that the question has already named ("What colour is Tower Bridge?"). No one cue tells these
apart, so several vote.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mcgraph.dependencies.links import Links
from mcgraph.dependencies.outline import Outline
from mcgraph.language.words import names, stems

_ASKS_ABOUT_LOOKS = re.compile(
    r"(?:^|, )(?:is|are|was|were|do|does|did|can|has|have|how|describe)\b"
    r"|\b(?:colou?rs?|shapes?|appearance|look like)\b"
)
_JOINS = re.compile(
    r"\b(?:relat|connect|align|compar|contrast|differ|match)(?:e|es|s)? (?:to|with|from|the)\b"
    r"|\b(?:the same|both|in common)\b"
)
_FINITE_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|shows?|depicts?|appears?|features)\b")
_LONGEST_BARE_ANSWER = 8


class Vote(NamedTuple):
    leans: bool
    why: str
    """The winning side's strongest cue."""


class _Cue(NamedTuple):
    weight: int
    """Above 0 if the text leans on the picture, below 0 if it doesn't."""
    says: str


def text_leans_on_picture(outline: Outline, links: Links, image: int, text: int) -> Vote:
    """The vote on an image step and the first text step after it. A tie goes to the order of the steps."""
    cues = [*_subject_cues(outline, links, image, text), *_form_cues(outline, image, text)]
    leans = sum(cue.weight for cue in cues) >= 0
    winners = [cue for cue in cues if (cue.weight > 0) == leans]
    return Vote(leans, max(winners, key=lambda cue: abs(cue.weight)).says)


def _subject_cues(outline: Outline, links: Links, image: int, text: int) -> Iterator[_Cue]:
    """Where each of the two steps gets its subject from."""
    looks, reads = outline.steps[image - 1], outline.steps[text - 1]
    given = named_in(outline.question)
    picture_is_named = not given.isdisjoint(stems(looks.asks))
    if picture_is_named:
        yield _Cue(-1, "the question already names what the picture shows")
    else:
        yield _Cue(1, "only the picture tells what the subject is")

    if edges := links.of.get(text):
        strong = edges[0].basis != "sequence" and not picture_is_named
        yield _Cue(3 if strong else 1, f'step {text} takes "{edges[0].words}" from the picture')
        return
    if text in links.merged:
        yield _Cue(-3, f"step {links.merged[text]} is the first to use both")
    if not looks.answer and outline.question and named_in(reads.asks) - stems(outline.question):
        yield _Cue(2, f"step {text} names something that the question didn't give")
    elif not given.isdisjoint(stems(reads.asks)):
        yield _Cue(-1, f"step {text} takes its subject from the question")


def _form_cues(outline: Outline, image: int, text: int) -> Iterator[_Cue]:
    """What kind of thing is asked and answered. A chain hands on names, and a fork gathers findings."""
    looks = outline.steps[image - 1]
    if _ASKS_ABOUT_LOOKS.search(looks.asks.lower()):
        yield _Cue(-2, f"step {image} asks how something looks, not what it is")
    if _JOINS.search(outline.question):
        yield _Cue(-1, "the question sets two things side by side")
    if not looks.answer:
        return
    if _is_bare(looks.answer):
        yield _Cue(2, f"step {image} yields a bare name to look up")
    else:
        yield _Cue(-2, f"step {image} yields a finding, not a name to look up")
    if not any(_is_bare(step.answer) for step in outline.steps[text - 1 :]):
        yield _Cue(-1, "each text step yields a finding of its own")


def _is_bare(answer: str) -> bool:
    return len(answer.split()) <= _LONGEST_BARE_ANSWER and not _FINITE_VERB.search(answer)


def named_in(text: str) -> frozenset[str]:
    """The stems of a text's names."""
    return frozenset().union(*map(stems, names(text)))

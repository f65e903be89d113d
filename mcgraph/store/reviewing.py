"""Keeping judgements and verdicts with the chains that they are about."""

from collections.abc import Iterable
from typing import TypeVar

from mcgraph.errors import NotFoundError
from mcgraph.reviews import Judgement, Verdict
from mcgraph.store.snapshot import Snapshot
from mcgraph.store.writer import Writer

Review = TypeVar("Review", Judgement, Verdict)


def stored(snapshot: Snapshot, run: str | None, kind: type[Review]) -> list[Review]:
    return [
        review for found in snapshot.reviews(run).values() for review in found if isinstance(review, kind)
    ]


def save(writer: Writer, run: str | None, reviews: Iterable[Judgement | Verdict]) -> None:
    contents = writer.contents(run)
    before = dict(contents.reviews)
    for review in reviews:
        if review.id not in contents.chains:
            raise NotFoundError(
                f"{f'run {run}' if run else 'the gold'} has no chain for question {review.id}"
            )
        others = [old for old in contents.reviews.get(review.id, ()) if _author(old) != _author(review)]
        contents.reviews[review.id] = sorted([*others, review], key=_author)
    if contents.reviews == before:
        return
    if run is None:
        writer.put_gold(contents, writer.stored_runs())
    else:
        writer.put_run(writer.run(run), contents, writer.chains(None))


def _author(review: Judgement | Verdict) -> str:
    """A rollout keeps one judgement for each judge, and a gold chain one verdict."""
    return review.judge if isinstance(review, Judgement) else ""

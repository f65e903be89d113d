"""FlashRAG: its data sets' records, and `intermediate_data.json`, which adds a run's `output` to each."""

import re
from typing import Any

from mcgraph.chain import Chain, Step
from mcgraph.fields import Fields, plain_key, wrong_type
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.gold import gold_of
from mcgraph.loaders.formats.predictions import rollout_of
from mcgraph.transcripts.passages import passages_in
from mcgraph.transcripts.transcript import Transcript

_ITERATION = re.compile(r"retrievalresultiter(\d{1,9})")


def _read_rollout(record: Fields, context: Context) -> Chain:
    record.require("output")
    output = record.child("output")
    steps = _steps(output)
    chain = rollout_of(record, Transcript(steps), output.text("pred") or "")
    # A prompt only repeats the passages.
    if rest := {
        key: value for key, value in output.rest().items() if not plain_key(key).startswith("prompt")
    }:
        chain.metadata["output"] = rest
    return chain


def _steps(output: Fields) -> list[Step] | None:
    iterations = sorted(
        (int(m[1]), key) for key in output.data if (m := _ITERATION.fullmatch(plain_key(key)))
    )
    if iterations:
        output.take("retrieval_result")  # the last iteration's, again
        return [_step(output, key) for _, key in iterations if output.has(key)]
    if output.has("retrieval_results"):  # the reasoning pipelines, which log each query
        searches: Any = output.take("retrieval_results")
        listed = list(searches.values()) if isinstance(searches, dict) else searches
        path = output.path("retrieval_results")
        return [_step(search, "docs") for search in Fields({path: listed}).children(path)]
    return [_step(output, "retrieval_result")] if output.has("retrieval_result") else None


def _step(holder: Fields, name: str) -> Step:
    results = holder.take(name)
    if not isinstance(results, list):
        raise wrong_type(holder.path(name), "a list", results)
    return Step(query=holder.text("query"), modality="text", evidence=passages_in(results))


FORMAT = Format(
    "flashrag",
    "FlashRAG output",
    lambda record: bool(record.inside("output").key("pred")),
    rollout=_read_rollout,
)
DATASET_FORMAT = Format(
    "flashrag-dataset",
    "FlashRAG questions",
    lambda record: record.has("golden_answers"),
    gold=lambda record, _: gold_of(record, None),
)

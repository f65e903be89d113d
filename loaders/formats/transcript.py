"""A rollout as one running text, in a plain-text file or in any field of a record: tagged, or ReAct."""

import re
from functools import partial

from mcgraph.chain import Chain
from mcgraph.errors import InputError
from mcgraph.fields import Fields, plain_key
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import PREDICTIONS, rollout_of
from mcgraph.transcripts.dialogue import read_text
from mcgraph.transcripts.react import ACTION
from mcgraph.transcripts.search_r1 import OTHER_MARK

_TAGS = re.compile(
    r"</(?:search|answer|information)>|^contents? of retrieved |<\|im_start\|>assistant"
    f"|</tool_response>|{OTHER_MARK.pattern}",
    re.I | re.M,
)
_RESULTS = re.compile(r"</information>|</tool_response>|^Observation(?: \d+)?:", re.M)
_USUAL_FIELDS = (
    "transcript",
    "full_output",
    "trajectory",
    "solution_str",
    "scratchpad",
    "response",
    "output",
)
_PROMPTS = ("prompt", "input")
_OTHER_FIELDS = {plain_key(name) for name in (*PREDICTIONS, *_PROMPTS, "question", "answer", "system")}


def _text_key(marker: re.Pattern[str], record: Fields) -> str | None:
    """The longest text that has the protocol's marks."""
    texts = {key: text for key, text in record.data.items() if isinstance(text, str)}
    marked = [
        key for key, text in texts.items() if plain_key(key) not in _OTHER_FIELDS and marker.search(text)
    ]
    predicted = record.key(*PREDICTIONS) or ""
    if not marked and marker.search(text := texts.get(predicted, "")) and _RESULTS.search(text):
        return predicted  # it holds the whole rollout, and not only the last turn
    return max(marked, key=lambda key: len(texts[key]), default=None)


def _read_rollout(marker: re.Pattern[str], record: Fields, context: Context) -> Chain:
    key = _text_key(marker, record) or record.key(*_USUAL_FIELDS)
    if key is None:
        raise InputError("no field holds the transcript")
    transcript = read_text(record.text(key) or "", context.search_tools)
    if not transcript.question and isinstance(prompt := record.peek(*_PROMPTS), str):
        asked = prompt.rpartition("Question:")[2].strip()
        transcript.question = asked.partition("\n")[0].partition("<|im_end|>")[0].strip() or None
    return rollout_of(Fields(record.rest()), transcript)


def _format(name: str, title: str, marker: re.Pattern[str]) -> Format:
    return Format(
        name,
        title,
        lambda record: _text_key(marker, record) is not None,
        rollout=partial(_read_rollout, marker),
    )


FORMATS = [_format("search-r1", "Search-R1 tags", _TAGS), _format("react", "ReAct transcripts", ACTION)]

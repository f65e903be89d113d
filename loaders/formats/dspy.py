"""ReAct as DSPy logs it: one flat object of `thought_N`, `tool_name_N`, `tool_args_N` and `observation_N`."""

from itertools import count, takewhile

from mcgraph.chain import Chain
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import answer_is_prediction, rollout_of
from mcgraph.transcripts.tools import ToolLog


def _read_rollout(record: Fields, context: Context) -> Chain:
    record.require("trajectory")
    turns = record.child("trajectory")
    log = ToolLog(context.search_tools)
    for n in takewhile(lambda n: turns.has(f"tool_name_{n}"), count()):
        tool, thought = turns.text(f"tool_name_{n}") or "", turns.text(f"thought_{n}")
        log.add(tool, turns.take(f"tool_args_{n}"), turns.take(f"observation_{n}"), thought)
    return rollout_of(record, log.finish(), answer_is_prediction(record))


FORMAT = Format(
    "dspy", "DSPy ReAct", lambda record: record.inside("trajectory").has("tool_name_0"), rollout=_read_rollout
)

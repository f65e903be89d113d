"""ReAct as a list of turns, each an action with its observation, or LangChain's `intermediate_steps`."""

from typing import Any

from mcgraph.chain import Chain
from mcgraph.errors import InputError
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import prediction_key, rollout_of
from mcgraph.transcripts.react import parse_action
from mcgraph.transcripts.tools import ToolLog

_LISTS = ("steps", "trajectory", "intermediate_steps", "turns", "history", "trace", "actions", "tool_calls")
_TOOLS = ("action", "tool", "tool_name")
_INPUTS = ("action_input", "tool_input", "tool_args", "arguments", "args", "input", "query")
_RESULTS = ("observation", "tool_output", "tool_result")


def _read_rollout(record: Fields, context: Context) -> Chain:
    key = next((name for name in _LISTS if isinstance(record.peek(name), list)), None)
    if key is None:
        raise InputError("no field holds the list of actions")
    key = _turns_key(record) or key
    log = ToolLog(context.search_tools)
    for item, path in record.items(key):
        turn = Fields(_as_object(item), path)
        tool, arguments = parse_action(turn.text(*_TOOLS) or "")
        log.add(tool, turn.peek(*_INPUTS) or arguments, turn.peek(*_RESULTS), turn.text("thought"))
    transcript = log.finish()
    if isinstance(record.peek("input"), str) and not record.has("question"):
        transcript.question = record.text("input")
    # Beside `steps`, as in the native format, `answer` is the agent's.
    own = "answer" if key == "steps" and transcript.answer is None else None
    predicted = prediction_key(record) or own
    return rollout_of(record, transcript, record.text(predicted) if predicted else None)


def _as_object(turn: Any) -> Any:
    """LangChain gives a pair: the action, perhaps serialised under `kwargs`, and what came of it."""
    if isinstance(turn, list) and len(turn) == 2 and isinstance(turn[0], dict):
        return {**(Fields(turn[0]).inside("kwargs").data or turn[0]), "observation": turn[1]}
    return turn


def _turns_key(record: Fields) -> str | None:
    for name in _LISTS:
        items = record.peek(name)
        first = _as_object(items[0]) if isinstance(items, list) and items else None
        turn = Fields(first if isinstance(first, dict) else {})
        if isinstance(turn.peek(*_TOOLS), str) and turn.key(*_RESULTS) and not turn.key("evidence"):
            return name
    return None


FORMAT = Format(
    "actions", "actions and observations", lambda record: bool(_turns_key(record)), rollout=_read_rollout
)

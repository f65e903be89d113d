"""Chat logs: MC-Search and OmniSearch tags, tool calls, ReAct turns or Search-R1 tags, as messages."""

from itertools import islice

from mcgraph.chain import Chain, Evidence, Step
from mcgraph.fields import Fields, validated
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import rollout_of
from mcgraph.transcripts.dialogue import read_dialogue
from mcgraph.transcripts.messages import Message, read_messages
from mcgraph.transcripts.passages import structure_in

_HALVES = (("prompt", "completion"), ("input", "output"))
_RESPONSE_ITEMS = ("reasoning", "function_call", "web_search_call", "file_search_call")


def read_rollout(record: Fields, context: Context) -> Chain:
    record = _unpacked(record)
    keys = _conversation_keys(record)
    if not keys:
        record.require("messages")
    messages = read_messages(item for key in keys or ["messages"] for item in record.children(key))
    for asked, replied in _HALVES:
        if keys == [record.key(replied)] and isinstance(record.peek(asked), str):
            messages.insert(0, Message("user", record.text(asked) or ""))
    _place_pictures(messages, record)
    transcript = read_dialogue(messages, context.search_tools)
    _name_evidence(transcript.steps or [], record)
    return rollout_of(record, transcript)


def _unpacked(record: Fields) -> Fields:
    """Tables often hold the messages as JSON in a text column."""
    key = record.key("messages", "conversations")
    if key and isinstance(text := record.peek(key), str) and (messages := structure_in(text)):
        return Fields({**record.data, key: messages})
    return record


def _conversation_keys(record: Fields) -> list[str]:
    """A prompt and its completion, or else the longest list of messages, whatever it is called."""
    lists = {key: len(value) for key, value in record.data.items() if _is_message(record.first_item(key))}
    for halves in _HALVES:
        if record.key(halves[-1]) in lists:
            return [key for key in map(record.key, halves) if key and key in lists]
    return [max(lists, key=lists.__getitem__)] if lists else []


def _is_message(item: Fields) -> bool:
    if item.peek("type") in ("human", "system", "ai"):
        return item.has("content", "data")
    if item.peek("type") in _RESPONSE_ITEMS:
        return item.has("id", "call_id")
    return item.has("role", "from") and item.key("content", "value", "parts", "tool_calls") is not None


def _place_pictures(messages: list[Message], record: Fields) -> None:
    """Training rows list their pictures apart, one for each `<image>` in the messages."""
    paths = record.peek("images")
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        return
    counts = [message.text.count("<image>") for message in messages]
    if not any(counts):
        counts = [len(paths) * (message.role == "user") for message in messages]
    elif sum(counts) != len(paths):
        return
    record.take("images")
    remaining = iter(paths)
    for message, count in zip(messages, counts, strict=True):
        message.pictures = list(islice(remaining, count))


def _name_evidence(steps: list[Step], record: Fields) -> None:
    """Our training rows list each search's ids in `evidence_ids`, since the dialogue shows none."""
    ids = record.peek("evidence_ids")
    if not isinstance(ids, list) or not all(isinstance(row, list) for row in ids):
        return
    if list(map(len, ids)) == [len(step.evidence or ()) for step in steps]:
        for step, row in zip(steps, record.take("evidence_ids"), strict=True):
            for item, id in zip(step.evidence or (), row, strict=True):
                item.id = item.id if id in (None, "") else validated(Evidence, {"id": id}).id


FORMAT = Format(
    "chat", "chat messages", lambda record: bool(_conversation_keys(_unpacked(record))), rollout=read_rollout
)

"""mcgraph's own records, as docs/chains.md describes them."""

from typing import Any

from pydantic import BaseModel

from mcgraph.chain import Chain, Evidence, Step
from mcgraph.errors import InputError, name_some
from mcgraph.fields import Fields, plain_key, validated
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import PREDICTIONS, prediction_key

_NAMES: dict[type[BaseModel], dict[str, str]] = {
    model: {plain_key(name): name for name in model.model_fields} for model in (Chain, Step, Evidence)
}
_PARTS: dict[type[BaseModel], tuple[str, type[BaseModel]]] = {
    Chain: ("steps", Step),
    Step: ("evidence", Evidence),
}


def read_chain(record: Fields, context: Context) -> Chain:
    chain = validated(Chain, _respelled(record.data, Chain))
    if chain.steps is None and (
        key := next(filter(lambda key: record.first_item(key).data, chain.metadata), None)
    ):
        context.warn(f"there is no steps field; if {key} holds the steps, add --map steps={key}")
    if chain.steps and all(step.model_fields_set == {"metadata"} for step in chain.steps):
        keys = name_some(chain.steps[0].metadata)
        context.warn(
            f"steps have only unknown fields ({keys}); name them with --map, as in steps.query=FIELD"
        )
    return chain


def read_rollout(record: Fields, context: Context) -> Chain:
    key = prediction_key(record)
    if key is None:
        return read_chain(record, context)
    prediction, answer = record.text(key), record.take("answer")
    if answer is None or answer == prediction:
        return read_chain(Fields({**record.rest(), "answer": prediction}), context)
    context.warn(
        f"{key} is read as the prediction, answer as a copy of the gold's, and steps as the agent's own"
    )
    return read_chain(Fields({**record.rest(), "answer": prediction, "gold_answer": answer}), context)


def could_be_chain(record: Fields, key: str | None) -> bool:
    """For a record that no format recognises: a question or an answer is enough."""
    named = bool(key) or record.has("id")
    return record.has("question", "steps") or (named and record.has("answer", "failure", "unfinished"))


def looks_like_rollout(record: Fields) -> bool:
    return record.has("unfinished", "failure", *PREDICTIONS) or record.first_item("steps").has("query")


def _respelled(data: Any, model: type[BaseModel]) -> Any:
    """The record with the model's spelling of its keys."""
    if not isinstance(data, dict):
        return data
    known = model.__pydantic_fields__
    fields: dict[str, Any] = {}
    for key, value in data.items():
        name = key if key in known else _NAMES[model].get(plain_key(key), str(key))
        if name != key and (name in data or name in fields):
            if plain_key(key) == key.lower() and data.get(name, fields.get(name)) != value:
                raise InputError(f"{name} is given twice, once as {key}, with different values")
            name = key
        fields[name] = value
    part, inner = _PARTS.get(model, ("", model))
    if isinstance(fields.get(part), list):
        fields[part] = [_respelled(item, inner) for item in fields[part]]
    return fields


def _recognises(record: Fields) -> bool:
    return isinstance(record.peek("steps"), list)


FORMAT = Format("native", "native", _recognises, gold=read_chain, rollout=read_rollout)

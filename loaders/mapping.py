"""Reading any JSON through a field mapping: our field's name, and a JMESPath to where the file keeps it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mcgraph.chain import Chain, Evidence, Step
from mcgraph.errors import InputError, name_some
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context
from mcgraph.loaders.formats import chat, native
from mcgraph.loaders.formats.references import positions_of
from mcgraph.loaders.records import read_records

MappingLike = Mapping[str, str] | str | os.PathLike[str]

TARGETS = [
    *(name for name in Chain.model_fields if name != "metadata"),
    "messages",
    *(f"steps.{name}" for name in ("id", *Step.model_fields) if name != "metadata"),
    *(f"steps.evidence.{name}" for name in Evidence.model_fields if name != "metadata"),
]
_LISTS = ("aliases", "images", "evidence", "depends_on")


def read_mapping(path: str | os.PathLike[str]) -> dict[str, str]:
    """A mapping saved as one JSON object."""
    return {target: source for record in read_records(path) for target, source in record.data.items()}


class FieldMapping:
    """Rewrites records as native ones. A field that isn't mapped is read under its own name."""

    def __init__(self, mapping: MappingLike) -> None:
        given = mapping if isinstance(mapping, Mapping) else read_mapping(mapping)
        self._paths = {_target(target): _compile(target, path) for target, path in given.items()}
        self._found: set[str] = set()
        self.format = replace(
            native.FORMAT, title="mapped fields", gold=self._read_gold, rollout=self._read_rollout
        )

    def check_used(self) -> None:
        """A path that found nothing in any record is a slip."""
        for target, path in self._paths.items():
            if target not in self._found:
                raise InputError(f"--map {target}={path.expression}: no record has a value there")

    def _read_gold(self, record: Fields, context: Context) -> Chain:
        return native.read_chain(self._rewrite(record), context)

    def _read_rollout(self, record: Fields, context: Context) -> Chain:
        fields = self._rewrite(record)
        if "messages" not in self._paths:
            return (native.read_chain if "answer" in self._paths else native.read_rollout)(fields, context)
        if "answer" in self._paths:
            fields = Fields({"prediction" if key == "answer" else key: v for key, v in fields.data.items()})
        return chat.read_rollout(fields, context)

    def _rewrite(self, record: Fields) -> Fields:
        chain = self._apply(record.data, "")
        if isinstance(chain.get("steps"), list):
            chain["steps"] = steps = [self._step(step) for step in chain["steps"]]
            if "steps.id" in self._paths:
                names = [Fields(step, f"steps[{at}]") for at, step in enumerate(steps, 1)]
                for step, positions in zip(steps, positions_of(names), strict=True):
                    step["depends_on"] = positions
        return Fields(chain)

    def _step(self, data: Any) -> Any:
        step = self._apply(data, "steps.")
        if isinstance(step, dict) and isinstance(step.get("evidence"), list):
            step["evidence"] = [self._apply(item, "steps.evidence.") for item in step["evidence"]]
        return step

    def _apply(self, data: Any, level: str) -> Any:
        mapped, used = {}, set()
        for target, path in self._paths.items():
            name = target.rpartition(".")[2]
            if target == level + name:
                try:
                    value = path.search(data)
                except (ValueError, TypeError) as error:
                    raise InputError(f"--map {target}={path.expression} fails: {error}") from None
                if value is not None:
                    self._found.add(target)
                mapped[name] = [value] if name in _LISTS and not isinstance(value, list | None) else value
                used.add(path.expression)
        if not isinstance(data, dict):
            return mapped or data
        kept = {key: value for key, value in data.items() if key not in used}
        displaced = {f"logged_{name}": kept.pop(name) for name in mapped if name in kept}
        return kept | displaced | mapped


def _target(name: str) -> str:
    target = name.strip().lower().replace("[]", "")
    if target not in TARGETS:
        raise InputError(f"--map {name}: no such field; choose from {name_some(TARGETS, len(TARGETS))}")
    return target


def _compile(target: str, path: Any) -> Any:
    import jmespath

    if not isinstance(path, str):
        raise InputError(f"--map {target}: expected a path as text, such as output.answer")
    try:
        return jmespath.compile(path.strip())
    except (ValueError, RecursionError):
        raise InputError(
            f"--map {target}={path}: not a path such as output.answer, \"odd key\" or trace[?type=='search']"
        ) from None

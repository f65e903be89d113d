"""One OpenTelemetry span, as OTLP JSON, the SDK's console exporter or a Phoenix export writes it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mcgraph.fields import Fields

_LONGEST_NAME = 200
_GEN_AI_KINDS = {"execute_tool": "tool", "retrieval": "retriever", "chat": "llm", "invoke_agent": "agent"}


class Span(NamedTuple):
    trace: str | None
    id: str | None
    parent: str | None
    name: str | None
    kind: str | None
    start: str
    """In a form that sorts by time."""
    end: str
    attributes: dict[str, Any]
    """Flat, with dotted names."""

    def attribute(self, *names: str) -> Any:
        return next((self.attributes[name] for name in names if name in self.attributes), None)

    def listed(self, name: str) -> list[dict[str, Any]]:
        """The list that was flattened into `name.0.…`, `name.1.…` and so on."""
        items: dict[int, dict[str, Any]] = {}
        for key, value in self.attributes.items():
            index, _, inner = key.removeprefix(f"{name}.").partition(".")
            if key.startswith(f"{name}.") and index.isdecimal() and len(index) < 9:
                items.setdefault(int(index), {})[inner] = value
        return [items[index] for index in sorted(items)]


def is_span(record: Fields) -> bool:
    named = record.has("span_id", "context.span_id") or record.inside("context").has("span_id")
    return named and record.has("start_time", "startTimeUnixNano")


def spans_in(record: Fields) -> list[Fields]:
    if is_span(record):
        return [record]
    record.require("resourceSpans")
    scopes = (
        scope for resource in record.children("resourceSpans") for scope in resource.children("scopeSpans")
    )
    return [span for scope in scopes for span in scope.children("spans")]


def read_span(span: Fields) -> Span:
    if isinstance(span.peek("attributes"), list):
        pairs = [
            (pair.text("key") or "", _unboxed(pair.take("value"))) for pair in span.children("attributes")
        ]
    else:
        columns = [(key[11:], value) for key, value in span.data.items() if key.startswith("attributes.")]
        pairs = [*span.child("attributes").data.items(), *columns]
    attributes = {name: leaf for key, value in pairs for name, leaf in _flattened(key, value)}
    kind = attributes.get("openinference.span.kind") or span.text("span_kind")
    ids = span.child("context")
    return Span(
        trace=span.id("trace_id", "context.trace_id") or ids.id("trace_id"),
        id=span.id("span_id", "context.span_id") or ids.id("span_id"),
        parent=span.id("parent_span_id", "parent_id"),
        name=span.text("name"),
        kind=str(kind).lower() if kind else _GEN_AI_KINDS.get(str(attributes.get("gen_ai.operation.name"))),
        start=(span.id("startTimeUnixNano", "start_time") or "").zfill(40),
        end=(span.id("endTimeUnixNano", "end_time") or "").zfill(40),
        attributes=attributes,
    )


def _unboxed(value: Any) -> Any:
    """OTLP writes `{"stringValue": "x"}` for `"x"`."""
    return next(iter(value.values()), None) if isinstance(value, dict) else value


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list) and not name.startswith("gen_ai.") and len(name) < _LONGEST_NAME:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{name}.{key}", inner)
    elif value is not None:
        yield name, value

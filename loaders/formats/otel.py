"""OpenTelemetry traces with OpenInference or GenAI attributes. One trace is one rollout."""

from collections.abc import Iterable, Iterator
from typing import Any

from mcgraph.chain import Chain
from mcgraph.errors import InputError
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.spans import Span, is_span, read_span, spans_in
from mcgraph.loaders.records import Record
from mcgraph.transcripts.passages import structure_in, whole
from mcgraph.transcripts.tools import ToolLog

_INPUTS = ("input.value", "gen_ai.tool.call.arguments", "gen_ai.retrieval.query.text")
_OUTPUTS = ("output.value", "gen_ai.tool.call.result", "gen_ai.retrieval.documents")


def _gather(records: Iterable[Record]) -> Iterator[Record]:
    """An exporter sends a trace's spans in batches, mixed with those of other traces."""
    traces: dict[str | None, Record] = {}
    for record in records:
        try:
            spans = [(read_span(span), span.data) for span in spans_in(Fields(record.data))]
        except InputError:
            yield record  # it is refused, or skipped, when it is read
            continue
        for span, data in spans:
            trace = traces.setdefault(
                span.trace, Record({"spans": [], "agent": False}, f"{record.place}, trace {span.trace}")
            )
            trace.data["spans"].append(data)
            trace.data["agent"] |= span.kind is not None
    yield from (trace for trace in traces.values() if trace.data["agent"])


def _read_rollout(record: Fields, context: Context) -> Chain:
    listed = record.children("spans") if record.has("agent") else spans_in(record)
    by_id = {span.id or str(at): span for at, span in enumerate(map(read_span, listed))}
    spans = sorted(by_id.values(), key=lambda span: span.start)
    log = ToolLog(context.search_tools)
    retrievers = [span for span in spans if span.kind == "retriever"]
    wrapping = _ancestors(retrievers, by_id)  # a tool that only calls a retriever is no second search
    for span in spans:
        if span.id in wrapping:
            continue
        if span.kind == "retriever":
            query = span.attribute(*_INPUTS)
            log.add_search("retriever", query, _documents(span))
        elif span.kind == "tool":
            name = span.attribute("tool.name", "gen_ai.tool.name") or span.name
            log.add(str(name), span.attribute(*_INPUTS), span.attribute(*_OUTPUTS) or "")
    transcript = log.finish()
    outermost = sorted(spans, key=lambda span: (span.start, span.parent in by_id))
    transcript.question = next(filter(None, map(_question, outermost)), None)
    transcript.answer = transcript.answer or _answer(spans)
    trace = spans[0].trace
    return transcript.to_chain(id=None if transcript.question else trace, metadata={"trace_id": trace})


def _ancestors(spans: list[Span], by_id: dict[str, Span]) -> set[str | None]:
    found: set[str | None] = set()
    for span in spans:
        while span.parent in by_id and span.parent not in found:
            found.add(span.parent)
            span = by_id[span.parent]
    return found


def _documents(span: Span) -> Any:
    documents = [
        {
            "id": document.get("document.id"),
            "text": document.get("document.content"),
            "title": document.get("document.metadata.title"),
            "metadata": structure_in(str(document.get("document.metadata"))),
        }
        for document in span.listed("retrieval.documents")
    ]
    return documents or span.attribute(*_OUTPUTS) or []


def _question(span: Span) -> str | None:
    asked = [m for m in span.listed("llm.input_messages") if m.get("message.role") == "user"]
    if asked:
        return _text_in(asked[-1].get("message.content"), ())
    given = span.attribute("input.value", "gen_ai.input.messages")
    return _text_in(given, ("question", "query", "input", "task", "messages"), role=("user", "human"))


def _answer(spans: list[Span]) -> str | None:
    """What the outermost chain or agent returned or, failing that, what the last model call said."""
    outer = next((span for span in spans if span.kind in ("agent", "chain")), None)
    if outer and outer.end >= max(span.start for span in spans if span.kind):
        names = ("answer", "final_answer", "output", "result", "response", "messages")
        if answer := _text_in(outer.attribute("output.value"), names):
            return answer
    last = next((span for span in reversed(spans) if span.kind in ("llm", "tool", "retriever")), None)
    if not last or last.kind != "llm":
        return None
    if said := last.listed("llm.output_messages"):
        calls = any(key.startswith("message.tool_calls") for key in said[-1])
        return None if calls else _text_in(said[-1].get("message.content"), ())
    return _text_in(last.attribute("gen_ai.output.messages"), ())


def _text_in(value: Any, names: tuple[str, ...], role: tuple[str, ...] = ("assistant", "ai")) -> str | None:
    """A plain value, or the one under these names in JSON, or that of the last message in this role."""
    value = (structure_in(value) or value) if isinstance(value, str) else value
    if isinstance(value, dict):
        value = Fields(value).peek(*names)
    if isinstance(value, list):
        messages = [Fields(item) for item in value if isinstance(item, dict)]
        last = next((m for m in reversed(messages) if m.peek("role", "type") in role), Fields({}))
        value = (
            last.peek("content")
            or last.inside("data").peek("content")
            or last.first_item("parts").peek("content")
        )
    return whole(value).strip() or None if isinstance(value, str) else None


def _recognises(record: Fields) -> bool:
    return record.has("resourceSpans") or is_span(record)


FORMAT = Format("otel", "OpenTelemetry traces", _recognises, rollout=_read_rollout, gather=_gather)

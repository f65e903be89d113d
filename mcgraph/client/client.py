"""The one model client: cached, counted and concurrent."""

from __future__ import annotations

import copy
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcgraph.cache import DiskCache, default_cache_folder, digest
from mcgraph.client.endpoint import DEFAULT_RETRIES, DEFAULT_TIMEOUT, OPENAI_URL, Endpoint
from mcgraph.client.errors import ContextOverflowError, ModelUnavailableError
from mcgraph.client.messages import Message, inline_pictures
from mcgraph.client.replies import Reply, Schema, read_json
from mcgraph.client.workers import Item, Result, as_completed, stop_if_abandoned
from mcgraph.errors import InputError, ModelError
from mcgraph.progress import OnProgress

DEFAULT_CONCURRENCY = 8
MAX_CONCURRENCY = 1_000  # the `openai` package's pool of connections

_FAILURES_THAT_MEAN_AN_OUTAGE = 16


@dataclass
class Usage:
    """What a client has cost so far. Tokens are `None` if the server left them out of any reply."""

    calls: int = 0
    cached: int = 0
    """Replies that came from the cache. They count as neither calls nor tokens."""
    input_tokens: int | None = 0
    output_tokens: int | None = 0

    def add(self, reply: Reply) -> None:
        self.calls += 1
        self.input_tokens = _sum(self.input_tokens, reply.input_tokens)
        self.output_tokens = _sum(self.output_tokens, reply.output_tokens)


class Client:
    """A model behind an OpenAI-compatible server. Threads may share it.

    A usable reply is saved in the folder `cache` as it arrives, and the same request is never sent again.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        concurrency: int = DEFAULT_CONCURRENCY,
        cache: str | Path | None = None,
        temperature: float = 0.0,
        max_tokens: int | None = None,
        extra_body: Mapping[str, Any] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
    ) -> None:
        if not 1 <= concurrency <= MAX_CONCURRENCY:
            raise InputError(f"concurrency must be from 1 to {MAX_CONCURRENCY:,}, not {concurrency}")
        self.model = model
        self.concurrency = concurrency
        self.endpoint = Endpoint(base_url, timeout=timeout, retries=retries)
        self.cache = DiskCache(Path(cache or default_cache_folder()) / "calls.sqlite")
        self.usage = Usage()
        self.settings: dict[str, Any] = {
            "model": model,
            "temperature": temperature,
            "max_tokens": max_tokens,
            "extra_body": dict(extra_body or {}),
        }
        """All that shapes a reply, besides the messages."""
        # OpenAI's reasoning models refuse `max_tokens`, and some other servers know nothing else.
        limit = "max_completion_tokens" if self.endpoint.url == OPENAI_URL else "max_tokens"
        self._body = {"model": model, "temperature": temperature} | (
            {limit: max_tokens} if max_tokens else {}
        )
        self._body |= extra_body or {}
        self._scope: object = None
        self._failures_in_a_row = 0
        self._lock = threading.Lock()

    def scoped(self, scope: str) -> Client:
        """The same client with cached replies of its own: what another scope sent is sent again."""
        twin = copy.copy(self)
        twin._scope = scope
        return twin

    def chat(self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]] = ()) -> Reply:
        """The model's next turn. An empty one is a `ModelError`."""
        return self._ask(messages, tools, lambda reply: reply)

    def ask_json(self, messages: Sequence[Message], schema: type[Schema]) -> Schema:
        """The JSON in the model's reply. One that doesn't fit is a `ModelError`, and is not cached."""
        return self._ask(messages, (), lambda reply: read_json(reply.text, schema))

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        stage: str = "Asking the model",
        progress: OnProgress | None = None,
    ) -> Iterator[tuple[Item, Result | ModelError]]:
        """Yield `(item, work(item))` as each finishes, `concurrency` at a time.

        An item that meets a `ModelError` has it as its result. `ModelUnavailableError` stops them all.
        """
        if progress:
            progress(stage, 0, len(items))
        with closing(as_completed(work, items, self.concurrency)) as outcomes:
            for done, outcome in enumerate(outcomes, 1):
                yield outcome
                if progress:
                    progress(stage, done, len(items))

    def _ask(
        self, messages: Sequence[Message], tools: Sequence[Mapping[str, Any]], read: Callable[[Reply], Result]
    ) -> Result:
        stop_if_abandoned()
        body = (
            self._body | {"messages": inline_pictures(messages)} | ({"tools": list(tools)} if tools else {})
        )
        key = digest(self._scope, self.endpoint.url, body)
        if saved := self.cache.get(key):
            with self._lock:
                self.usage.cached += 1
            return read(Reply.model_validate_json(saved))
        reply = self._send(body)
        try:
            if not (reply.text or reply.tool_calls):
                raise ModelError(
                    "the reply holds nothing but reasoning" if reply.reasoning else "the reply is empty"
                )
            result = read(reply)
        except ModelError as error:
            hint = " (it was cut off by length: raise --max-tokens)" if reply.cut_off else ""
            raise ModelError(f"{error}{hint}") from None
        self.cache.update({key: reply.model_dump_json().encode()})
        return result

    def _send(self, body: dict[str, Any]) -> Reply:
        started = time.perf_counter()
        try:
            reply = self._read(self.endpoint.post("/chat/completions", body), started)
        except (ContextOverflowError, ModelUnavailableError):
            raise
        except ModelError as error:
            with self._lock:
                self._failures_in_a_row += 1
                failures = self._failures_in_a_row
            if failures >= _FAILURES_THAT_MEAN_AN_OUTAGE + self.concurrency:
                raise ModelUnavailableError(f"{failures} calls failed in a row. The last: {error}") from None
            raise
        with self._lock:
            self._failures_in_a_row = 0
            self.usage.add(reply)
        return reply

    def _read(self, completion: Any, started: float) -> Reply:
        try:
            return Reply.from_completion(completion, time.perf_counter() - started)
        except (LookupError, TypeError, AttributeError, ValueError):
            said = self.endpoint.quote(completion)
            raise ModelError(f"{self.endpoint.url} answered with no chat completion: {said}") from None


def _sum(total: int | None, more: int | None) -> int | None:
    return None if total is None or more is None else total + more

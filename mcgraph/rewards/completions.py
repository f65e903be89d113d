"""A raw completion as a rollout, with only the evidence that the policy can't have written itself."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mcgraph.agent.pictures import PictureFiles, input_images
from mcgraph.chain import MAX_STEPS, Chain, Evidence, Step
from mcgraph.errors import InputError, McgraphWarning
from mcgraph.fields import Fields
from mcgraph.retrieval import Retriever
from mcgraph.transcripts import Action, chain_from_text, parse_turn
from mcgraph.transcripts.dialogue import read_dialogue
from mcgraph.transcripts.messages import Message, read_messages
from mcgraph.transcripts.results import OPENING
from mcgraph.transcripts.search_r1 import INFORMATION
from mcgraph.transcripts.turns import parse_search

Completion = str | Sequence[Mapping[str, Any]]

_RESULTS = re.compile(r"<(information|result)>.*?(?:</\1>|$)", re.I | re.S)
_OBSERVATION = re.compile(r"\bobservation ?\d*\**:.*", re.I | re.S)
_SEARCH = re.compile(r"<search>([^<]*)", re.I)
_ANSWER = re.compile(r"<(?:end|answer|final[-_ ]?answer)>|final answer\**:", re.I)
_UNPROVEN = (
    "A completion holds search results that the policy may have written itself, so they earn nothing. Give "
    "the reward a `kb` to repeat the searches on, or set `trust_results` if only the environment writes them."
)


@dataclass(frozen=True)
class CompletionReader:
    retriever: Retriever | None
    top_k: int
    trust_results: bool

    def rollout(self, completion: Completion, gold: Chain) -> Chain:
        """One that is malformed or past the limits did nothing."""
        try:
            return self._read(completion, gold)
        except InputError:
            return Chain(id=gold.name, steps=[], unfinished=True)

    def _read(self, completion: Completion, gold: Chain) -> Chain:
        if not isinstance(completion, str):
            messages = read_messages(Fields({"messages": list(completion)}).children("messages"))
            if any(message.role in ("user", "tool") for message in messages):
                return _from_roles(messages, gold)
            return self._from_policy("\n".join(message.text for message in messages), gold)
        if self.trust_results and self.retriever is None:
            rollout = chain_from_text(completion, id=gold.name)
            return rollout.model_copy(update={"steps": rollout.steps or []})
        return self._from_policy(completion, gold)

    def _from_policy(self, text: str, gold: Chain) -> Chain:
        """Text of unknown authorship gives searches and an answer, and never evidence."""
        if self.retriever is None and (INFORMATION.search(text) or OPENING.search(text)):
            warnings.warn(_UNPROVEN, McgraphWarning, stacklevel=2)
        own = _RESULTS.sub("", text)
        searches = [parse_search(content) for content in _SEARCH.findall(own)]
        if len(searches) > MAX_STEPS:
            raise InputError(f"the completion is past the limit of {MAX_STEPS:,} steps")
        steps = [
            Step(query=query, modality=action.modality, evidence=self._repeat(action, query, gold))
            for action, query in searches
            if action and action.modality
        ]
        marks = [mark.start() for mark in _ANSWER.finditer(own)]
        answer = parse_turn(own[marks[-1] :]).answer if marks else None
        return Chain(id=gold.name, steps=steps, answer=answer, unfinished=answer is None)

    def _repeat(self, action: Action, query: str | None, gold: Chain) -> list[Evidence]:
        if self.retriever is None:
            return []
        if action is Action.IMAGE_BY_IMAGE:
            numbered = {str(number): name for number, name in enumerate(input_images(gold), 1)}
            name = numbered.get(query or "", numbered.get("1"))
            file = PictureFiles((), self.retriever).named(name) if name else None
            return self.retriever.search_by_image(file, self.top_k) if file else []
        search = self.retriever.search_text if action is Action.TEXT else self.retriever.search_images
        return search(query, self.top_k) if query else []


def _from_roles(messages: Sequence[Message], gold: Chain) -> Chain:
    """The trainer sets the roles, so what stands in a user's or tool's turn came from the environment."""
    for message in messages:
        if message.role == "assistant":
            message.text = _OBSERVATION.sub("", _RESULTS.sub("", message.text))
    rollout = read_dialogue(messages, ()).to_chain(id=gold.name)
    return rollout.model_copy(update={"steps": rollout.steps or []})

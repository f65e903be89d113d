"""Training examples whose loss falls on the assistant's turns alone, under any chat template."""

from collections.abc import Iterator
from typing import Any

from mcgraph.errors import InputError
from mcgraph.training.conversations import Conversation

IGNORED = -100


def text_examples(conversation: Conversation, tokenizer: Any) -> Iterator[dict[str, list[int]]]:
    """Token ids and labels: one sequence, or one a turn if the template rewrites earlier turns.

    TRL's `assistant_only_loss` needs marks that most templates lack. So each turn is rendered as the server
    renders it, and what the turn adds to its prompt is learnt.
    """
    messages = conversation.as_text()
    text, ids, labels = "", list[int](), list[int]()
    for index in conversation.turns:
        prompt = tokenizer.apply_chat_template(messages[:index], tokenize=False, add_generation_prompt=True)
        whole = tokenizer.apply_chat_template(messages[: index + 1], tokenize=False)
        if not prompt.startswith(text):
            yield {"input_ids": ids, "labels": labels}
            text, ids, labels = "", [], []
        if not whole.startswith(prompt):  # a reasoning model's template may open a turn that it later drops
            whole = prompt + _from_content(whole, messages[index]["content"])
        given, learnt = (
            tokenizer.encode(piece, add_special_tokens=False)
            for piece in (prompt[len(text) :], whole[len(prompt) :])
        )
        text, ids, labels = whole, [*ids, *given, *learnt], [*labels, *[IGNORED] * len(given), *learnt]
    yield {"input_ids": ids, "labels": labels}


def vision_examples(conversation: Conversation) -> Iterator[dict[str, Any]]:
    """A prompt and completion for each turn, whose pictures TRL turns into tokens batch by batch."""
    from PIL import Image

    for picture in conversation.pictures:  # a broken one should stop the training now, and not hours in
        try:
            Image.open(picture).close()
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{picture} can't be read as a picture: {error}") from error
    for index in conversation.turns:
        yield {
            "prompt": conversation.messages[:index],
            "completion": conversation.messages[index : index + 1],
            "images": list(map(str, conversation.pictures_before(index))),
        }


def _from_content(rendered: str, content: str) -> str:
    start = rendered.rfind(content.strip())
    if start < 0:
        raise InputError("the model's chat template changes the assistant's words, so they can't be learnt")
    return rendered[start:]

"""The user turn that returns a search's results in the MC-Search protocol, read and written."""

import re
from collections.abc import Sequence

from mcgraph.chain import MAX_ID_LENGTH, Evidence
from mcgraph.transcripts.escaping import escape, unescape
from mcgraph.transcripts.listings import passages_in_text, titled_passages
from mcgraph.transcripts.transcript import within_limit

OPENING = re.compile(
    r"contents? of retrieved (?:documents?|images?)(?: \([^()\n]{0,40}\))? ?:?"
    r"|(?=no relevant (?:information|images?) found)",
    re.I,
)
_PLACEHOLDERS = re.compile(r"(?:\s*<image>)*\s*")
_NUMBER = re.compile(r"^(?:Doc|Image) ?\d+:[ \t]*(?:<image>)?$", re.M)
_FIELD = re.compile(r"^(Title|Caption|Text|Id): (.*(?:\n  .*)*)", re.M)
_STARTS_WITH_FIELD = re.compile(r"\s*(?:Title|Caption|Text|Id): ")
_CAPTION = re.compile(r"Caption:[ \t]*(\S.*)", re.I)


def write_results(
    evidence: Sequence[Evidence], modality: str = "text", *, mark_pictures: bool = False
) -> str:
    """The results turn. A picture's title is its caption, and `mark_pictures` puts `<image>` where each goes.

    Tags in the text are escaped and its further lines indented, so it can't pose as a turn or another result.

    >>> print(write_results([Evidence(title="Oslo", text="A city.")]))
    Contents of retrieved documents:
    Doc1:
    Title: Oslo
    Text: A city.
    """
    pictures = modality == "image"
    if not evidence:
        return f"No relevant {'image' if pictures else 'information'} found."
    blocks = []
    for rank, item in enumerate(evidence, 1):
        fields = {"Caption" if pictures else "Title": item.title, "Text": item.text}
        if not any(fields.values()):
            fields = {"Id": item.id}
        mark = " <image>" if mark_pictures and item.image else ""
        lines = [f"{label}: {_indented(value)}" for label, value in fields.items() if value]
        blocks.append("\n".join([f"{'Image' if pictures else 'Doc'}{rank}:{mark}", *lines]))
    return f"Contents of retrieved {'images' if pictures else 'documents'}:\n" + "\n\n".join(blocks)


def parse_results(text: str) -> list[Evidence] | None:
    """The evidence in a results turn, ours or another agent's. `[]` is a miss, and `None` is no such turn."""
    opening = _opening(text)
    if not opening:
        return None
    body = text[opening.end() :]
    before, *blocks = _NUMBER.split(body)
    if not before.strip() and any(map(_STARTS_WITH_FIELD.match, blocks)):
        return [item for block in within_limit(blocks) if (item := _labelled(block))]
    pictures = "image" in opening[0].lower()
    if pictures and (captions := within_limit(_CAPTION.findall(body))):
        named = (caption.replace("<image>", "").strip() for caption in captions)
        return [Evidence(title=name) for name in named if name and name.lower() != "no caption provided."]
    passages = passages_in_text(body.replace("<image>", ""), pictures=pictures)
    return (len(passages) == 1 and not passages[0].title and titled_passages(body)) or passages


def is_results_turn(text: str) -> bool:
    return _opening(text) is not None


def _opening(text: str) -> re.Match[str] | None:
    placeholders = _PLACEHOLDERS.match(text)
    return OPENING.match(text, placeholders.end() if placeholders else 0)


def _indented(value: str) -> str:
    return escape(value).replace("\n", "\n  ")


def _labelled(block: str) -> Evidence | None:
    fields = {label: unescape(value.replace("\n  ", "\n")) for label, value in _FIELD.findall(block)}
    title, text = fields.get("Title") or fields.get("Caption"), fields.get("Text")
    id = fields.get("Id", "").strip()[:MAX_ID_LENGTH] or None
    return Evidence(id=id, title=title, text=text) if id or title or text else None

"""Evidence out of whatever a retriever returned: objects, JSON in a string, or numbered passages."""

import ast
import json
import re
import warnings
from typing import Any, TypeVar

from mcgraph.chain import MAX_ID_LENGTH, MAX_RESULTS, Evidence
from mcgraph.errors import InputError
from mcgraph.fields import Fields

T = TypeVar("T")

IDS = (
    "id",
    "doc_id",
    "document_id",
    "passage_id",
    "chunk_id",
    "snippet_id",
    "image_id",
    "page_id",
    "pid",
    "evidence_chunk_id",
)
_TITLES = ("title", "wikipedia_title", "page_title")
TEXTS = (
    "text",
    "content",
    "page_content",
    "paragraph_text",
    "passage",
    "snippet",
    "fact",
    "body",
    "summary",
)
_LISTS = ("results", "result", "documents", "docs", "passages", "hits", "organic", "organic_results", "data")

_LONGEST_PYTHON_LITERAL = 200_000  # Python's parser takes hundreds of bytes a character
_LONGEST_TITLE = 200
_SURROGATE = re.compile("[\ud800-\udfff]")
_MISS = re.compile(
    r"no (?:relevant|results?|more results|matches|good|helpful|documents?|pages?)\b|could not find"
    r"|error\b[^\n]{0,40}:|invalid action|(?:none|null|not found|nothing found)\.?$",
    re.I,
)
_NUMBERED = re.compile(
    r"^[ \t]{0,8}(?:(?:doc|document|passage|result|image) ?\d+ ?(?::|(?=\(title))|\[\d+\]|page:(?= ))",
    re.I | re.M,
)
_BRACKETED_TITLE = re.compile(r'\(title: ?(?:"(.{0,300}?)"\)|((?:[^()\n]|\([^()\n]{0,99}\)){0,300})\))', re.I)
_QUOTED_TITLE = re.compile(r'^(?="[^\n]{1,200}"\n)', re.M)
_SENTENCE = re.compile(r".*:|.{50,}[.!?]")
_LABEL = re.compile(r"^(?:title|text|content|summary): ", re.I)


def passages_in(result: Any, *, pictures: bool = False) -> list[Evidence]:
    """The evidence in a search's result, in rank order."""
    if isinstance(result, str):
        parsed = structure_in(result)
        if parsed is None:
            return passages_in_text(result, pictures=pictures)
        result = parsed
    found: list[Evidence] = []
    pending = [result]
    while pending and len(found) <= MAX_RESULTS:
        item = pending.pop()
        if isinstance(item, list):
            pending += reversed(within_limit(item))
        elif isinstance(item, str):
            found += passages_in_text(whole(item), pictures=pictures)
        elif isinstance(item, dict):
            fields = Fields(item)
            if isinstance(inner := fields.peek(*_LISTS, "document"), list | dict):
                pending.append(inner)
            elif evidence := passage(fields):
                found.append(evidence)
            elif not fields.key("error", *IDS, *TEXTS):  # else it is a miss, and says so
                pending += reversed([value for value in item.values() if isinstance(value, str | list)])
    return within_limit(found)


def passage(fields: Fields) -> Evidence | None:
    """One passage or picture under the usual field names. A caption serves as a missing title."""
    about = fields.inside("metadata")
    title = _scalar(fields, *_TITLES) or _scalar(about, *_TITLES) or _scalar(fields, "caption")
    text, caption = _scalar(fields, *TEXTS), _scalar(fields, "caption")
    if not text and (contents := _scalar(fields, "contents")):  # FlashRAG: the title, then the text
        first, text = _title_and_text(contents)
        title, text = title or first, text if title in (None, first) else contents
    names = (*IDS, "url", "link")
    id = _id(fields, *names) or _id(about, *names)
    text = text or (caption if caption != title else None)
    image = _scalar(fields, "image", "image_path")
    id = id if id and len(id) <= MAX_ID_LENGTH else None  # a long URL is no use as one
    if not (id or title or text or image):
        return None
    return Evidence(id=id, title=title, text=text, image=image)


def passages_in_text(text: str, *, pictures: bool = False) -> list[Evidence]:
    """Split `Doc 1(Title: "…") …`, `Doc1:`, `[1]` and FlashRAG's quoted titles. Other text is one passage."""
    text = text.strip()
    if not text or _MISS.match(text):
        return []
    before, *blocks = _NUMBERED.split(text)
    if blocks and len(before) <= _LONGEST_TITLE and "\n" not in before.strip():
        parts = [_title_and_text(block) for block in within_limit(blocks)]
    elif _QUOTED_TITLE.match(text):
        parts = [_title_and_text(block) for block in within_limit(_QUOTED_TITLE.split(text)[1:])]
    else:
        parts = [(None, text)]
    if pictures:
        parts = [(title, body) if title else (body, None) for title, body in parts]
    return [Evidence(title=title, text=body) for title, body in parts if title or body]


def titled_passages(text: str) -> list[Evidence] | None:
    """Paragraphs that each open with a title on a line of its own, as FlashRAG's `contents` do."""
    parts = [_title_and_text(block) for block in text.strip().split("\n\n", MAX_RESULTS - 1)]
    titled = all(title and body and not _SENTENCE.fullmatch(title) for title, body in parts)
    return [Evidence(title=title, text=body) for title, body in parts] if titled else None


def structure_in(text: str) -> list[Any] | dict[str, Any] | None:
    """The list or object that the text spells, in JSON or as Python prints it."""
    text = text.strip()
    if not text.startswith(("[", "{")):
        return None
    try:
        value = json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        value = _python_literal(text) if len(text) <= _LONGEST_PYTHON_LITERAL else None
    return value if isinstance(value, list | dict) else None


def within_limit(results: list[T]) -> list[T]:
    if len(results) > MAX_RESULTS:
        raise InputError(f"a search is past the limit of {MAX_RESULTS:,} results")
    return results


def _python_literal(text: str) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return json.loads(json.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        return None


def _title_and_text(block: str) -> tuple[str | None, str | None]:
    block = block.strip()
    if bracketed := _BRACKETED_TITLE.match(block):
        title = (bracketed[1] or bracketed[2] or "").replace('""', '"')
        return title.strip() or None, block[bracketed.end() :].strip() or None
    first, _, rest = block.partition("\n")
    if not rest or len(first) > _LONGEST_TITLE:
        return None, block or None
    title = _LABEL.sub("", first.strip())
    if title.startswith('"') and title.endswith('"'):
        title = title[1:-1].replace('""', '"')
    return title or None, _LABEL.sub("", rest.strip())


def whole(text: str) -> str:
    """The text with U+FFFD for each half character, which an escape in JSON can spell."""
    return _SURROGATE.sub("\ufffd", text)


def _scalar(fields: Fields, *names: str) -> str | None:
    value = fields.peek(*names)
    return (whole(str(value)).strip() or None) if type(value) in (str, int, float) else None


def _id(fields: Fields, *names: str) -> str | None:
    id = _scalar(fields, *names)
    return id.removesuffix(".0") if id and isinstance(fields.peek(*names), float) else id

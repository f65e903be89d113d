"""Search-R1: `<think>`, `<search>`, `<information>` and `<answer>` in one running text."""

import re

from mcgraph.chain import Step
from mcgraph.transcripts.passages import passages_in
from mcgraph.transcripts.transcript import Steps, Transcript

INFORMATION = re.compile("<(information|result)>", re.I)
_TAG = re.compile("<(/?)(think|search|information|result|answer)>", re.I)
_INFORMATION_END = re.compile("</(?:information|result)>", re.I)
# The prompt, and the reply to an invalid action, name the tags like this.
_NAMED_TAGS = re.compile(r"<(\w{1,12})> and </\1>")


def read_search_r1(text: str) -> Transcript:
    """A search is a step once its information follows. Tags inside the information are the passages' own."""
    text = _NAMED_TAGS.sub("", text)
    steps = Steps()
    thoughts: list[str] = []
    query = answer = None
    opened, start = "", 0
    while True:
        tag = (_INFORMATION_END if opened in ("information", "result") else _TAG).search(text, start)
        content = text[start : tag.start() if tag else None].strip()
        if opened == "search":
            query = content
        elif opened == "answer":
            answer = content
        elif opened not in ("information", "result"):
            thoughts.append(content)
        elif query is not None:
            thought = " ".join(filter(None, thoughts)) or None
            steps.append(
                Step(query=query or None, modality="text", evidence=passages_in(content), thought=thought)
            )
            thoughts, query, answer = [], None, None
        if not tag:
            return Transcript(steps, answer)
        opened, start = "" if tag[0].startswith("</") else tag[2].lower(), tag.end()

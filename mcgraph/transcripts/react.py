"""ReAct: `Thought:`, `Action: Search[…]` and `Observation:` lines, numbered or not."""

import re
from collections.abc import Collection

from mcgraph.transcripts.tools import ToolLog
from mcgraph.transcripts.transcript import Transcript

ACTION = re.compile(r"^[ \t]{0,8}Action(?: \d+)?:", re.M | re.I)
_LABEL = re.compile(
    r"^[ \t]{0,8}(question|thought|action input|action|observation|final answer|correct answer)(?: \d+)?:",
    re.M | re.I,
)
_FINISH = re.compile(r"finish\b", re.I)
_CALL = re.compile(r"([\w.-]+) ?[\[(](.*)[\])]", re.S)


def read_react(text: str, search_tools: Collection[str]) -> Transcript:
    log = ToolLog(search_tools)
    question = thought = tool = arguments = None
    for label, content in _last_episode(text):
        if label == "question":
            question = content
        elif label == "thought":
            thought = content or None
        elif label == "action":
            call = _CALL.match(content.partition("\n")[0]) or _CALL.match(content)
            tool, arguments = call.groups() if call else (content, None)
            log.add(tool, arguments, None)
        elif label == "action input" and tool:
            arguments = content
            log.add(tool, arguments, None)
        elif label == "observation" and tool:
            log.add(tool, arguments, content, thought)
            tool = thought = None
        elif label == "final answer":
            log.add("finish", content, None)
    transcript = log.finish()
    transcript.question = question
    return transcript


def _last_episode(text: str) -> list[tuple[str, str]]:
    """The labelled parts from the last question on: any before it are the prompt's examples."""
    _, *parts = _LABEL.split(text)
    episode: list[tuple[str, list[str]]] = []
    working = False
    for label, body in zip(parts[::2], parts[1::2], strict=True):
        name = label.lower()
        if name == "question" and working:  # a line of a retrieved page
            episode[-1][1].append(f"{label}:{body}")
            continue
        if name == "question":
            episode = []
        if name in ("action", "final answer"):
            working = name == "action" and not _FINISH.match(body.strip())
        episode.append((name, [body]))
    return [(name, "".join(bodies).strip()) for name, bodies in episode]

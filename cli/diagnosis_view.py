"""A run's diagnosis for the terminal: root causes first, each with an example."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from mcgraph.cli.terminal import percent, plain, table

Summary = Mapping[str, Any]

_WORST_SHOWN = 5
_SHAPES = {
    "image_initiated_chain": "image-first",
    "text_initiated_chain": "text-first",
    "parallel_image_text_fork": "parallel",
    "multi_images_fork": "multi-image",
    "text_chain": "text",
}


def diagnosis_view(summary: Summary, run: str) -> RenderableType:
    """Show what `mcgraph.diagnosis.summarise` returns."""
    answers = summary["answers"]
    heading = Text.assemble(
        plain(f"Run {run}", "bold"),
        f": {summary['n']:,} questions. Answers: {answers['right']:,} right, {answers['wrong']:,} wrong",
        f", {answers['unknown']:,} not judged." if answers["unknown"] else ".",
    )
    sections: list[RenderableType] = [heading]
    for section in (_root_causes, _rates, _first_failures, _confusion, _worst):
        if parts := list(section(summary)):
            sections += ["", *parts]
    examples = [cause["example"]["id"] for cause in summary["root_causes"]] or summary["worst"]
    if examples:
        sections += ["", plain(f"See one: {shlex.join(['mcgraph', 'align', examples[0], '--run', run])}")]
    return Group(*sections)


def _indented(text: Text) -> RenderableType:
    return Padding(text, (0, 0, 0, 3), expand=False)


def _root_causes(summary: Summary) -> Iterator[RenderableType]:
    if not summary["root_causes"]:
        blind = all(rate is None for rate in summary["rates"].values())
        yield Text("The log tells too little for a diagnosis." if blind else "No error found.", "bold")
        return
    yield Text("Root causes", "bold")
    for rank, cause in enumerate(summary["root_causes"], 1):
        count = f"{cause['n']:,} question{'s' * (cause['n'] != 1)} ({percent(cause['share'])})"
        name = cause["type"] or "cause unknown"
        yield Text.assemble(
            f"{rank}. ", (name, "bold red"), f": {count}, {cause['wrong_answers']:,} answered wrongly"
        )
        if cause["unresolved_references"]:
            yield _indented(
                Text(f"In {cause['unresolved_references']:,}, a search has an unresolved reference.")
            )
        yield _indented(plain(f"{cause['example']['id']}: {cause['example']['message']}", "dim"))


def _rates(summary: Summary) -> Iterator[RenderableType]:
    rows = [(type, percent(rate), f"{summary['unknown'][type]:,}") for type, rate in summary["rates"].items()]
    yield table(["error", "found in", "unknown for"], rows, "Error rates, consequences included")
    types: dict[str, list[str]] = {}
    for type, reason in summary["unknown_reasons"].items():
        types.setdefault(reason, []).append(type)
    for reason, unknown in types.items():
        yield plain(f"? {', '.join(unknown)}: {reason}.", "dim")
    if summary["shortcuts"]:
        yield Text(
            f"Shortcuts, which are no error: {summary['shortcuts']:,} of {summary['n']:,} rollouts.", "dim"
        )


def _first_failures(summary: Summary) -> Iterator[RenderableType]:
    if counts := summary["first_failures"]:
        hops = (f"hop\N{NO-BREAK SPACE}{hop}:\N{NO-BREAK SPACE}{count:,}" for hop, count in counts.items())
        yield Text.assemble(("First failures", "bold"), "   ", "   ".join(hops))


def _confusion(summary: Summary) -> Iterator[RenderableType]:
    counts = summary["topology_confusion"]
    shapes = [shape for shape in _SHAPES if any(row[shape] for row in counts.values())]
    if len({*shapes, *counts}) > 1:
        rows = [[gold, *(f"{row[shape]:,}" for shape in shapes)] for gold, row in counts.items()]
        yield table(["gold", *(_SHAPES[shape] for shape in shapes)], rows, "Topology, gold by rollout")


def _worst(summary: Summary) -> Iterator[RenderableType]:
    results = {result["id"]: result for result in summary["questions"]}
    worst = [results[id] for id in summary["worst"][:_WORST_SHOWN]]
    if worst:
        rows = [(r["id"], r["first_failure"], r["root_cause"], percent(r["f1"])) for r in worst]
        yield table(["question", "fails at", "root cause", "F1"], rows, "Worst questions")

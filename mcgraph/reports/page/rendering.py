"""Putting the page together from its template, styles, scripts and data."""

import base64
import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from mcgraph.files import replacing
from mcgraph.images import ImageFolders
from mcgraph.progress import OnProgress
from mcgraph.reports.groups import ORDERED_GROUPINGS, Grouping, by_label
from mcgraph.reports.intervals import Bootstrap
from mcgraph.reports.page.chains import pack_chains
from mcgraph.reports.page.highlights import highlights
from mcgraph.reports.page.listing import listing
from mcgraph.reports.page.pictures import Pictures
from mcgraph.reports.scores import score_named
from mcgraph.reports.source import Source
from mcgraph.reports.study import Study
from mcgraph.reports.summary import group_rows, summarise
from mcgraph.reports.tables import of_report
from mcgraph.reports.tables.model import Table, plural
from mcgraph.reports.tables.of_breakdowns import BREAKDOWNS, breakdown_table

_STYLES = ("base", "overview", "questions", "diagram")
_SCRIPTS = ("elements", "data", "address", "overview", "list", "layout", "diagram", "detail", "main")

Json = Mapping[str, Any]


def write_page(
    source: Source,
    path: str | Path,
    runs: str | Sequence[str] | None = None,
    *,
    title: str = "Report",
    images: Iterable[str | Path] = (),
    by: str = "topology",
    seed: int = 0,
    **options: Any,
) -> None:
    """Write the page, with pictures from the folders `images`. Other keywords are those of `build_report`."""
    study = Study(source, runs, **options)
    write_study_page(study, summarise(study, by, seed), path, title=title, images=images)


def write_study_page(
    study: Study,
    report: Json,
    path: str | Path,
    *,
    title: str,
    images: Iterable[str | Path],
    progress: OnProgress | None = None,
) -> None:
    from jinja2 import Environment, StrictUndefined

    bys = dict.fromkeys([report["by"], "topology", "hops", *["delta-step"] * bool(study.runs)])
    groupings = [Grouping(study, by) for by in bys]
    bootstrap = Bootstrap(len(study.gold), report["intervals"]["seed"])
    reports = [_regrouped(study, report, grouping, bootstrap) for grouping in groupings]
    pictures = Pictures(ImageFolders(images))
    chains = pack_chains(study, pictures, progress)
    script = '"use strict";\n' + "\n".join(_asset(f"static/{name}.js") for name in _SCRIPTS)

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"address": _address, "data": _script_data, "plural": plural, "extent": _extent}
    page = environment.from_string(_asset("page.html.j2")).render(
        title=title,
        report=report,
        highlights=highlights(study, reports, bootstrap),
        **_tables(reports),
        listing=listing(study, groupings),
        chains=chains,
        pictures=pictures.embedded(progress),
        style="\n".join(_asset(f"static/{name}.css") for name in _STYLES),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as draft:
        draft.write_bytes(
            page.encode(errors="replace")
        )  # as bytes, or line ends would change the script's hash


def _regrouped(study: Study, report: Json, grouping: Grouping, bootstrap: Bootstrap) -> Json:
    if grouping.by == report["by"]:
        return report
    rows = group_rows(study, grouping, bootstrap)
    runs = [run | {"groups": groups} for run, groups in zip(report["runs"], rows, strict=True)]
    return {**report, "by": grouping.by, "runs": runs}


def _tables(reports: list[Json]) -> dict[str, Any]:
    report = reports[0]
    scores = of_report.main_scores(report)
    known = [name for name in scores if any(run["overall"].get(name) is not None for run in report["runs"])]
    overall = of_report.overall_table(report, known or scores)
    overall.notes = of_report.overall_table(report, scores).notes  # they say why the others are unknown
    reports = list(filter(of_report.is_divided, reports))
    return {
        "overall": overall,
        "groupings": {its["by"]: by_label(its["by"]) for its in reports},
        "ordered_groupings": ORDERED_GROUPINGS,
        "scores": {name: score_named(name).label for name in known},
        "by_group": {
            (its["by"], name): of_report.score_by_group(its, name) for its in reports for name in known
        },
        "breakdowns": {name: breakdown_table(report, name) for name in BREAKDOWNS},
        "judges": of_report.judge_tables(report),
        "gold": of_report.gold_table(report),
        "conflicts": report["label_conflicts"] or [],
    }


def _asset(name: str) -> str:
    return files("mcgraph.reports.page").joinpath(name).read_text(encoding="utf-8")


def _address(questions: Json) -> str:
    return "#" + urlencode({"view": "questions", **questions}, errors="replace")


def _extent(table: Table) -> float:
    """The largest figure that a table's bars must reach."""
    return max((cell.ci[1] for row in table.rows for cell in row.cells if cell.ci), default=1) or 1


def _script_data(data: Any) -> str:
    """JSON in which nothing can end the script element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")

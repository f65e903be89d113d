"""The paper's figures, drawn from a report's tables with matplotlib."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcgraph.errors import InputError
from mcgraph.extras import needs_extra
from mcgraph.files import replacing
from mcgraph.reports.groups import ORDERED_GROUPINGS, UNKNOWN_GROUP
from mcgraph.reports.tables.characters import on_one_line
from mcgraph.reports.tables.model import SMALL_NOTE, Cell, Row, Table
from mcgraph.reports.tables.of_breakdowns import BREAKDOWNS, breakdown_table
from mcgraph.reports.tables.of_report import gold_table, headline_scores, score_by_group

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "png")

# Okabe and Ito's colours. Markers and hatches tell runs apart in grey too.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#555555")
_MARKERS = "os^Dv*PX"
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "||||", "----", "++++")
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "hatch.linewidth": 0.5,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "mcgraph",
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def save_plots(report: Mapping[str, Any], folder: Path, format: str) -> list[Path]:
    if format not in FORMATS:
        raise InputError(f"a figure's format is one of {', '.join(FORMATS)}, not {format!r}")
    with needs_extra("plots", "Drawing figures"):
        import matplotlib

    paths = []
    with matplotlib.rc_context(_STYLE):
        for table, ordered in _figures(report):
            if any(cell.value is not None for row in table.rows for cell in row.cells):
                paths.append(folder / f"{re.sub(r'[^A-Za-z0-9]+', '-', table.name)}.{format}")
                with replacing(paths[-1]) as draft:
                    _draw(table, ordered).savefig(draft, format=format, dpi=200, metadata=_UNDATED[format])
    return paths


def _figures(report: Mapping[str, Any]) -> Iterator[tuple[Table, bool]]:
    """Each figure's table, and whether its rows lie along a scale."""
    if not report["runs"]:
        gold = gold_table(report)
        shares = [Row(row.label, [row.cells[gold.headers.index("Share") - 1]]) for row in gold.rows[:-1]]
        yield Table(f"gold-by-{report['gold_by']}", gold.title, ["", "Gold"], shares), False
    for name in headline_scores(report):
        table, ordered = score_by_group(report, name), report["by"] in ORDERED_GROUPINGS
        if ordered:  # the unknown has no place on a scale
            table.rows = [row for row in table.rows if not row.label.startswith(UNKNOWN_GROUP)]
        yield table, ordered
    for name, breakdown in BREAKDOWNS.items():
        yield breakdown_table(report, name), breakdown.ordered


def _draw(table: Table, ordered: bool) -> Figure:
    from matplotlib.figure import Figure

    runs = table.headers[1:]
    height = 3.2 if ordered else 1.4 + len(table.rows) * (0.14 * len(runs) + 0.14)
    figure = Figure(figsize=(6, min(height, 60)), layout="constrained")
    axes = figure.subplots()
    score = next(cell.score for row in table.rows for cell in row.cells if cell.score)
    unit = f"{on_one_line(score.label)}{' (%)' * score.percent}"
    if SMALL_NOTE in table.notes:
        figure.supxlabel(SMALL_NOTE, fontsize=7, color="#555555")
    handles = (_lines if ordered else _bars)(axes, table, unit)
    axes.set_title(on_one_line(table.title), loc="left", fontweight="bold")
    axes.legend(handles, map(on_one_line, runs), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _lines(axes: Axes, table: Table, unit: str) -> list[Any]:
    runs = len(table.headers) - 1
    handles = []
    for run, colour, marker in zip(range(runs), cycle(_COLOURS), cycle(_MARKERS)):
        values, errors = _series([row.cells[run] for row in table.rows])
        places = [index + 0.3 * (run - (runs - 1) / 2) / runs for index in range(len(values))]
        style: Any = {"color": colour, "marker": marker, "markersize": 4.5, "elinewidth": 0.8}
        handles.append(axes.errorbar(places, values, errors, **style))
    axes.set_xticks(range(len(table.rows)), [on_one_line(row.label) for row in table.rows])
    axes.set_ylabel(unit)
    axes.set_ylim(bottom=min(0, axes.dataLim.y0 * 1.05))
    axes.grid(axis="y")
    return handles


def _bars(axes: Axes, table: Table, unit: str) -> list[Any]:
    runs = len(table.headers) - 1
    handles = []
    for run, colour, hatch in zip(range(runs), cycle(_COLOURS), cycle(_HATCHES)):
        cells = [row.cells[run] for row in table.rows]
        values, errors = _series(cells)
        places = [index + 0.8 * (run - (runs - 1) / 2) / runs for index in range(len(values))]
        style: Any = {"color": colour, "hatch": hatch, "edgecolor": "white", "error_kw": {"elinewidth": 0.8}}
        handles.append(axes.barh(places, values, 0.8 / runs, xerr=errors, **style))
        for place, cell in zip(places, cells, strict=True):
            if cell.value is None:  # or it would look like 0
                axes.text(0, place, " unknown", va="center", fontsize=6.5, color="#555555")
    axes.set_yticks(range(len(table.rows)), [on_one_line(row.label)[:40] for row in table.rows])
    axes.set_ylim(len(table.rows) - 0.5, -0.5)
    axes.set_xlabel(unit)
    axes.grid(axis="x")
    return handles


def _series(cells: list[Cell]) -> tuple[list[float], list[list[float]]]:
    """The cells' values as shown, and how far their intervals reach below and above."""
    values, below, above = [], [], []
    for cell in cells:
        scale = 100 if cell.score and cell.score.percent else 1
        value = float("nan") if cell.value is None else cell.value
        low, high = cell.ci or (value, value)
        values.append(scale * value)
        below.append(scale * (value - low))
        above.append(scale * (high - value))
    return values, [below, above]

// The overview. Its tables come ready in the HTML; each chart is drawn from the table beside it.

const CHART = { height: 260, left: 44, right: 8, top: 10, bottom: 28 };

function markRuns() {
  for (const header of document.querySelectorAll("th[data-run]")) {
    const run = runNamed(header.dataset.run);
    const row = header.parentElement;
    const cells =
      header.scope === "row"
        ? [row]
        : [...header.closest("table").rows].map((r) => r.cells[header.cellIndex]);
    for (const cell of cells) cell.style.cssText = runColour(run);
    header.prepend(runMark(run));
  }
}

function showOverview(view) {
  const chosen = {};
  for (const [name, usual] of [
    ["score", "f1"],
    ["by", null],
  ]) {
    const buttons = [...document.querySelectorAll(`#groups button[name=${name}]`)];
    const find = (value) => buttons.find((button) => button.value === value);
    chosen[name] = (find(view[name]) ?? find(usual) ?? buttons[0])?.value;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === chosen[name]);
  }
  for (const panel of document.querySelectorAll("#groups .panel")) {
    panel.hidden = panel.dataset.by !== chosen.by || panel.dataset.score !== chosen.score;
  }
  for (const chart of document.querySelectorAll(".panel:not([hidden]) .chart")) drawChart(chart);
}

function drawChart(holder) {
  const table = holder.parentElement.querySelector("table");
  const runs = [...table.tHead.querySelectorAll("th")].map((header) => runNamed(header.dataset.run));
  const rows = [...table.tBodies[0].rows];
  const percent = table.querySelector("td[data-value] .value")?.textContent.endsWith("%");
  const figures = [...table.querySelectorAll("td[data-value]")].flatMap((cell) =>
    Object.values(cell.dataset),
  );
  const ticks = niceTicks(Math.min(0, ...figures), Math.max(0, ...figures));

  const width = holder.clientWidth;
  const band = (width - CHART.left - CHART.right) / rows.length;
  const floor = CHART.height - CHART.bottom;
  const y = (value) => floor - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (floor - CHART.top);
  const centre = (row) => CHART.left + band * (row + 0.5);
  const apart = Math.min(12, (0.7 * band) / runs.length);

  const axis = ticks.map((tick) => [
    svg("line", { class: tick ? "rule" : "rule zero", x1: CHART.left, x2: width, y1: y(tick), y2: y(tick) }),
    svg(
      "text",
      { x: CHART.left - 8, y: y(tick) + 4, "text-anchor": "end" },
      percent ? `${+(100 * tick).toFixed(1)}%` : `${+tick.toFixed(2)}`,
    ),
  ]);
  const series = runs.map((run, column) => {
    const points = rows
      .map((row, index) => ({
        cell: row.cells[column + 1],
        x: centre(index) + apart * (column - (runs.length - 1) / 2),
      }))
      .filter(({ cell }) => "value" in cell.dataset);
    return drawSeries(run, points, y, "ordered" in holder.dataset);
  });
  const labels = rows.map((row, index) =>
    axisLabel(row.cells[0].textContent, index, band, centre(index), floor),
  );
  const legend = html(
    "p",
    { class: "legend" },
    runs.map((run) => html("span", {}, runMark(run), run.name)),
  );
  // The table says all that the chart does, so screen readers and the Tab key pass over it.
  holder.setAttribute("aria-hidden", "true");
  holder.replaceChildren(svg("svg", { width, height: CHART.height + 10 }, axis, labels, series), legend);
}

function drawSeries(run, points, y, joined) {
  const onScale = points.filter(({ cell }) => !cell.parentElement.cells[0].textContent.startsWith("Unknown"));
  const line = onScale.map(({ cell, x }) => `${x},${y(cell.dataset.value)}`).join(" ");
  const marks = points.map(({ cell, x }) => {
    const { value, low = value, high = value } = cell.dataset;
    return svg(
      "a",
      { href: cell.querySelector("a").getAttribute("href"), tabindex: -1 },
      svg("title", {}, `${run.name}: ${cell.textContent.trim().replace(/\s+/g, " ")}`),
      svg("line", { x1: x, x2: x, y1: y(low), y2: y(high) }),
      svg("path", { d: runShape(run), transform: `translate(${x} ${y(value)})` }),
    );
  });
  return svg(
    "g",
    { class: "series", style: runColour(run) },
    joined && svg("polyline", { points: line }),
    marks,
  );
}

/** A label on up to two lines. Where bands are narrow, only every few is labelled. */
function axisLabel(label, index, band, x, floor) {
  const every = Math.ceil(30 / band);
  if (index % every) return null;
  const room = Math.floor((band * every) / 6.2);
  const lines = label.length <= room ? [label] : label.split(/(?<=^[^ -]+[ -])/);
  const fitted = lines.map((line) => (line.trim().length > room ? `${line.slice(0, room - 1)}…` : line));
  return fitted.map((line, at) => svg("text", { x, y: floor + 18 + 13 * at, "text-anchor": "middle" }, line));
}

function niceTicks(least, most) {
  const rough = (most - least || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough - 1e-9);
  const first = Math.floor(least / step);
  const last = Math.max(first + 1, Math.ceil(most / step - 1e-9));
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step);
}

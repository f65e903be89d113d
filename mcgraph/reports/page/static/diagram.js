// The gold graph beside one or two rollouts. Steps are cards in a grid; lines are drawn over it once it is laid out.

const RAILS = {
  wide: { lane: 24, widest: 120, node: 10, margin: 8 },
  narrow: { lane: 9, widest: 36, node: 8, margin: 4 },
};
const NODE_DROP = 20; // from a card's top to its node
const PAIR_BADGES = {
  evidence: ["good", "✓", "Hit"],
  answer: ["good", "✓", "Supported"],
  intent: ["warn", "≈", "Tried"],
};

/** `sides` holds a { run, rollout } for each run shown. With two, the gold stands between them. */
function diagram(chains, sides, question) {
  const shown = sides.filter(({ rollout }) => rollout);
  const rows = placeInRows(
    chains.gold.steps?.length ?? 0,
    shown.map(({ rollout }) => rollout),
  );
  const gold = goldColumn(chains, shown, rows);
  const others = shown.map((side, at) => rolloutColumn(chains, side, rows.rollouts[at], question));
  const columns = others.length === 2 ? [others[0], gold, others[1]] : [gold, ...others];

  const lines = svg("svg", { class: "lines", "aria-hidden": "true" });
  const grid = html(
    "div",
    { class: `diagram columns-${columns.length}`, style: `--columns:${columns.length}` },
    lines,
  );
  const rail = matchMedia("(max-width: 600px)").matches ? RAILS.narrow : RAILS.wide;
  columns.forEach((column, index) => {
    column.lanes = placeInLanes(column.rows.length, column.chain.edges);
    column.laneWidth = Math.min(rail.lane, rail.widest / column.lanes.count);
    column.railOnRight = index > 0 && column !== gold;
    column.radius = rail.node;
    column.reach = rail.node + rail.margin + (column.lanes.count - 1) * column.laneWidth; // to the far lane
    const cardRows = [0, ...column.rows, rows.answer];
    column.cards.forEach((card, node) => {
      card.style.gridArea = `${cardRows[node] + 1} / ${index + 1}`;
      card.style[column.railOnRight ? "marginRight" : "marginLeft"] = `${column.reach + rail.node + 2}px`;
    });
    grid.append(...column.cards);
  });
  const redraw = () =>
    lines.replaceChildren(
      ...present([others.map((other) => pairLines(gold, other)), columns.map(railLines)]),
    );
  const resizes = new ResizeObserver(redraw);
  for (const element of [grid, ...columns.flatMap(({ cards }) => cards)]) resizes.observe(element);
  return html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": "The chains" }, grid);
}

function goldColumn(chains, sides, rows) {
  const { gold } = chains;
  const steps = (gold.steps ?? []).map((step, index) => {
    const position = index + 1;
    const isHop = gold.hops.includes(position);
    const verdicts = sides.map(({ run, rollout }) => {
      const badges = present([
        isHop && goldBadge(rollout, position),
        rollout.first_failure === position && badge(["first", "▲", "First failure"]),
      ]);
      return (
        badges.length > 0 &&
        html("span", { class: "verdict", title: run.name }, sides.length > 1 && runMark(run), badges)
      );
    });
    const card = stepCard(chains, step, `${isHop ? "Hop" : "Reasoning"} ${position}`, verdicts);
    card.classList.toggle(
      "first-failure",
      sides.some(({ rollout }) => rollout.first_failure === position),
    );
    return card;
  });
  const head = html(
    "h3",
    { class: "column-head" },
    "Gold chain",
    !gold.steps && html("small", {}, "It has no steps."),
  );
  return { chain: gold, rows: rows.gold, cards: [head, ...steps, answerCard("Gold answer", gold.answer)] };
}

function goldBadge(rollout, position) {
  const pair = rollout.pairs.find(({ gold }) => gold === position);
  if (pair && pair.basis !== "intent") return badge(PAIR_BADGES[pair.basis]);
  if (rollout.recovered?.includes(position)) return badge(["good", "✓", "Recovered"]);
  if (rollout.missed?.includes(position)) return badge(["bad", "✕", "Missed"]);
  return pair && badge(PAIR_BADGES.intent);
}

function rolloutColumn(chains, { run, rollout }, rows, question) {
  const steps = (rollout.steps ?? []).map((step, index) => {
    const position = index + 1;
    const pair = rollout.pairs.find((one) => one.rollout === position);
    const [tone, symbol, words] = PAIR_BADGES[pair?.basis] ?? ["plain", "+", "Extra"];
    const known = pair || rollout.extra?.includes(position);
    const verdict = known && badge([tone, symbol, pair ? `${words} hop ${pair.gold}` : words]);
    const errors = new Set(
      rollout.findings
        .filter((one) => one.rollout.includes(position) && !one.consequence_of)
        .map(findingLabel),
    );
    return stepCard(chains, step, `Step ${position}`, verdict, [...errors]);
  });
  const remark = !rollout.steps ? "The log has no steps." : !steps.length && "It made no search.";
  const head = html(
    "h3",
    { class: "column-head" },
    runMark(run),
    run.name,
    remark && html("small", {}, remark),
  );
  const badges = [
    rollout.unfinished && badge(["warn", "!", "Unfinished"]),
    badge(STATUSES[run.status[question]]),
  ];
  return { run, chain: rollout, rows, cards: [head, ...steps, answerCard("Answer", rollout.answer, badges)] };
}

const findingLabel = ({ type }) => listing.errors[type] ?? "Shortcut";

function stepCard(chains, step, name, verdicts, errors = []) {
  return html(
    "div",
    { class: "card" },
    html(
      "p",
      { class: "card-head" },
      html("span", { class: "name" }, name, step.modality && ` · ${step.modality}`),
      verdicts,
    ),
    html("p", { class: "asks" }, step.asks || html("i", {}, "No query is logged.")),
    step.query && html("p", { class: "query" }, `Query: ${step.query}`),
    step.answer && html("p", { class: "yields" }, step.answer),
    errors.length > 0 && html("p", { class: "errors" }, errors.join(", ")),
    evidenceOf(chains, step),
  );
}

function answerCard(name, answer, badges) {
  const head = html("p", { class: "card-head" }, html("span", { class: "name" }, name), badges);
  return html(
    "div",
    { class: "card answer" },
    head,
    html("p", { class: "asks" }, answer || html("i", {}, "None")),
  );
}

function evidenceOf(chains, step) {
  if (!step.results) return step.results === 0 && html("p", { class: "query" }, "No results");
  const [id, title] = chains.evidence[step.shown[0][1]];
  const more = step.results > 1 ? ` and ${step.results - 1} more` : "";
  const details = html("details", {}, html("summary", {}, html("span", {}, title ?? id ?? "Evidence"), more));
  const left = step.results - step.shown.length;
  const items = () => [
    html(
      "ol",
      {},
      step.shown.map((result) => evidenceItem(chains, result)),
    ),
    left > 0 && html("p", { class: "query" }, `${plural(left, "further result")}, not in this page`),
  ];
  details.addEventListener("toggle", () => details.append(...present(items())), { once: true });
  return details;
}

function evidenceItem(chains, [rank, number, hop]) {
  const [id, title, text, pictureNumber] = chains.evidence[number];
  return html(
    "li",
    { value: rank },
    title && html("b", {}, title),
    id && html("span", { class: "id" }, id),
    hop && badge(["good", "✓", `Gold for hop ${hop}`]),
    picture(pictureNumber, title ?? id ?? "A retrieved picture"),
    text && html("p", {}, text),
  );
}

function railLines({ cards, lanes, laneWidth, reach, radius, railOnRight }) {
  const { offsetLeft, offsetWidth } = cards.at(-1);
  const x = (lane) =>
    railOnRight ? offsetLeft + offsetWidth + reach - lane * laneWidth : offsetLeft - reach + lane * laneWidth;
  const y = (node) => cards[node].offsetTop + NODE_DROP;
  const edges = lanes.edges.map(({ from, to, lane, basis }) => {
    const [start, track, end] = [lanes.nodes[from], lane, lanes.nodes[to]].map(x);
    const [top, bottom] = [y(from), y(to)];
    const bend = Math.min(44, (bottom - top) / 2);
    const path = `M${start} ${top}C${start} ${top + bend * 0.7} ${track} ${top + bend * 0.3} ${track} ${top + bend}
      V${bottom - bend}C${track} ${bottom - bend * 0.3} ${end} ${bottom - bend * 0.7} ${end} ${bottom}`;
    return svg("path", { class: `edge ${basis ?? ""}`, d: path });
  });
  const nodes = lanes.nodes.map((lane, node) => {
    const isStep = node > 0 && node < cards.length - 1;
    const failed = cards[node].classList.contains("first-failure");
    return svg(
      "g",
      {
        class: `node ${isStep ? "" : "end"} ${failed ? "failed" : ""}`,
        transform: `translate(${x(lane)} ${y(node)})`,
      },
      svg("circle", { r: isStep ? radius : radius / 2 }),
      isStep && svg("text", { y: 4 }, node),
    );
  });
  return [edges, nodes];
}

function pairLines(gold, other) {
  return other.chain.pairs.map((pair) => {
    const [left, right] = [gold.cards[pair.gold], other.cards[pair.rollout]].sort(
      (a, b) => a.offsetLeft - b.offsetLeft,
    );
    const [x1, x2] = [left.offsetLeft + left.offsetWidth, right.offsetLeft];
    const [y1, y2] = [left, right].map((card) => card.offsetTop + 2.3 * NODE_DROP);
    const middle = (x1 + x2) / 2;
    return svg(
      "g",
      { class: `pair ${pair.basis}` },
      svg("path", { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}` }),
      svg("circle", { cx: x1, cy: y1, r: 3.5 }),
      svg("circle", { cx: x2, cy: y2, r: 3.5 }),
    );
  });
}

// The list of questions: its filters, its order and its rows.

const ROWS_AT_A_TIME = 40;
const FILTERS = ["q", "group", "status", "cause", "error", "missed", "first", "uncovered", "image"];
const CHIPS = {
  missed: (hop) => `Missed hop ${hop}`,
  first: (hop) => `First failure at hop ${hop}`,
  uncovered: (modality) => `Too few ${modality} steps`,
  image: (has) => (has === "yes" ? "With an input image" : "No input image"),
};

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = listing.ids.map((id, at) =>
  folded([id, listing.questions[at], listing.answers[at]].join(" ")),
);

/** The questions that pass the view's filters, in its order. */
function matches(view) {
  const [run, rival] = runsOf(view);
  const tests = [];
  const among = (questions) => {
    const kept = new Set(questions);
    tests.push((question) => kept.has(question));
  };
  const grouping = listing.groupings.find(({ by }) => by === view.by);
  if (grouping && view.group) among(groupsOf(grouping, run).find(([label]) => label === view.group)?.[1]);
  if (view.image) tests.push((question) => listing.hasImage[question] === +(view.image === "yes"));
  for (const word of folded(view.q ?? "").split(/\s+/))
    tests.push((question) => searchable[question].includes(word));
  if (run) {
    if (!view.status) tests.push((question) => run.status[question] !== "missing");
    if (view.status) tests.push((question) => run.status[question] === view.status);
    if (view.cause) tests.push((question) => run.cause[question] === view.cause);
    for (const [name, values] of Object.entries(run.filters)) {
      if (view[name]) among(new Map(Object.entries(values)).get(view[name]));
    }
  }
  const found = [...listing.ids.keys()].filter((question) => tests.every((test) => test(question)));
  return run && Object.hasOwn(run.scores, view.sort) ? worstFirst(found, view.sort, run, rival) : found;
}

/** With a rival, the questions where the run does worst beside it come first. Unknown scores come last. */
function worstFirst(questions, score, run, rival) {
  const direction = listing.scores[score].better === "lower" ? -1 : 1;
  const merit = run.scores[score].map((value, question) => {
    const baseline = rival ? rival.scores[score]?.[question] : 0;
    return value === null || baseline == null ? Number.MAX_VALUE : direction * (value - baseline);
  });
  return questions.sort((one, other) => merit[one] - merit[other]);
}

function showFilters(view) {
  const [run, rival] = runsOf(view);
  const form = byId("filters").elements;
  const option = (value, label) => html("option", { value }, label);
  const offer = (name, chosen, ...options) => {
    form[name].replaceChildren(...present(options));
    form[name].value = chosen ?? "";
    if (form[name].selectedIndex < 0) form[name].selectedIndex = 0;
    form[name].parentElement.hidden = form[name].length < 2 && name !== "run";
    form[name].classList.toggle("set", FILTERS.includes(name) && Boolean(form[name].value));
  };
  const counted = (label, count, value, chosen) =>
    (count > 0 || value === chosen) && option(value, `${label} (${count.toLocaleString("en")})`);
  const tally = (values, wanted) => values.filter((value) => value === wanted).length;
  const errors = run ? Object.entries(listing.errors) : [];
  const any = () => option("", "Any");

  if (form.q.value !== (view.q ?? "")) form.q.value = view.q ?? "";
  offer(
    "run",
    run?.name,
    listing.runs.map(({ name }) => option(name, name)),
  );
  form.run.parentElement.hidden = !run;
  offer(
    "vs",
    rival?.name,
    option("", "Gold only"),
    listing.runs.map((other) => other !== run && option(other.name, other.name)),
  );
  offer(
    "group",
    view.group && JSON.stringify([view.by, view.group]),
    any(),
    listing.groupings.map((grouping) =>
      html(
        "optgroup",
        { label: grouping.label },
        groupsOf(grouping, run).map(([label]) => option(JSON.stringify([grouping.by, label]), label)),
      ),
    ),
  );
  offer(
    "status",
    view.status,
    any(),
    run &&
      Object.entries(STATUSES).map(([status, [, , label]]) =>
        counted(label, tally(run.status, status), status, view.status),
      ),
  );
  offer(
    "cause",
    view.cause,
    any(),
    errors.map(([type, label]) => counted(label, tally(run.cause, type), type, view.cause)),
  );
  offer(
    "error",
    view.error,
    any(),
    errors.map(([type, label]) => counted(label, run.filters.error[type]?.length ?? 0, type, view.error)),
  );
  offer(
    "sort",
    view.sort,
    option("", "As loaded"),
    Object.keys(run?.scores ?? {}).map((name) => option(name, orderLabel(name, rival))),
  );

  const chips = Object.entries(CHIPS).map(
    ([name, label]) =>
      view[name] &&
      html("a", { class: "chip", href: addressWith({ [name]: null }) }, `${label(view[name])} ✕`),
  );
  const cleared = addressWith(Object.fromEntries(FILTERS.map((name) => [name, null])));
  const clear = FILTERS.some((name) => view[name]) && html("a", { href: cleared }, "Clear filters");
  byId("chips").replaceChildren(...present([chips, clear]));
}

function orderLabel(name, rival) {
  const { label, better } = listing.scores[name];
  return `${label}, ${rival ? "furthest behind" : better ? "worst" : "lowest"} first`;
}

function changeFilter({ name, value }) {
  if (name === "group") {
    const [by, group] = value ? JSON.parse(value) : [];
    go({ by, group, id: null });
  } else {
    const keepsQuestion = ["run", "vs", "sort"].includes(name);
    go({ [name]: value, ...(!keepsQuestion && { id: null }) }, { replace: name === "q" });
  }
}

function showRows(view, questions, first, end) {
  const runs = runsOf(view);
  const total = listing.ids.length;
  const some = questions.length < total ? `${questions.length.toLocaleString("en")} of ` : "";
  byId("tally").textContent = some + plural(total, "question");
  const rows = questions.slice(first, end).map((question) => questionRow(question, runs, view));
  byId("rows").replaceChildren(
    ...(rows.length ? rows : [html("p", { class: "empty" }, "No question passes these filters.")]),
  );
  byId("more").hidden = Boolean(view.id) || questions.length <= end;
}

function questionRow(question, runs, view) {
  const id = listing.ids[question];
  const outcomes = runs.map((run) =>
    html(
      "span",
      { class: "outcome" },
      runs.length > 1 &&
        html("span", { class: "whose", title: run.name }, runMark(run), html("span", {}, run.name)),
      badge(STATUSES[run.status[question]]),
      html("span", { class: "cause" }, listing.errors[run.cause[question]]),
      html(
        "span",
        { class: "row-scores" },
        shownScores(run, view).map((name) => scoreChip(run, name, question)),
      ),
    ),
  );
  const text = html(
    "span",
    { class: "asked" },
    listing.questions[question] ?? id,
    " ",
    listing.questions[question] && html("span", { class: "id" }, id),
  );
  const link = { href: addressWith({ id }), "aria-current": id === view.id && "true" };
  return html("li", {}, html("a", link, text, html("span", { class: "outcomes" }, outcomes)));
}

function shownScores(run, view) {
  return [...new Set([...leadingScores(run), view.sort])].filter((name) => Object.hasOwn(run.scores, name));
}

function scoreChip(run, name, question) {
  const value = html("b", {}, showScore(name, run.scores[name][question]));
  return html("span", { class: "score" }, `${listing.scores[name].label} `, value);
}

// One question: what each run made of it, then the chains.

const DETAIL_SCORES = ["hps", "recall", "support", "delta_step", "f1"];

async function showDetail(view, questions) {
  const question = listing.ids.indexOf(view.id);
  const parts =
    question < 0
      ? html("h2", {}, `This page has no question ${view.id}.`)
      : await questionParts(view, question);
  if (currentView().id !== view.id) return;
  byId("detail").replaceChildren(...present([detailLinks(questions, question), parts]));
}

function detailLinks(questions, question) {
  const place = questions.indexOf(question);
  const step = (offset, id, label) => {
    const neighbour = place < 0 ? undefined : listing.ids[questions[place + offset]];
    return html("a", { id, href: neighbour && addressWith({ id: neighbour }) }, label);
  };
  return html(
    "nav",
    { "aria-label": "Questions" },
    html("a", { href: addressWith({ id: null }) }, "← All in the list"),
    place >= 0 && html("span", {}, `${place + 1} of ${questions.length.toLocaleString("en")}`),
    step(-1, "previous", "Previous"),
    step(1, "next", "Next"),
  );
}

async function questionParts(view, question) {
  const chains = await chainsOf(question);
  const sides = runsOf(view).map((run) => ({ run, rollout: chains.rollouts[run.number] }));
  const groups = listing.groupings.flatMap(
    ({ ofGold }) => ofGold?.filter(([, members]) => members.includes(question)) ?? [],
  );
  const images = chains.images.map(
    ([name, number]) =>
      picture(number, "The question's picture") || html("span", { class: "id" }, `Picture: ${name}`),
  );
  const title = html(
    "div",
    {},
    html("p", { class: "note" }, [view.id, ...groups.map(([label]) => label)].join(" · ")),
    html("h2", {}, chains.question ?? view.id),
  );
  return [
    html("header", {}, title, html("div", { class: "given" }, images)),
    html(
      "div",
      { class: "summaries" },
      sides.map((side) => runSummary(side, question)),
    ),
    diagram(chains, sides, question),
    diagramKey(sides.length > 0),
  ];
}

function runSummary({ run, rollout }, question) {
  const known = (name) => run.scores[name][question] !== null;
  const judges = Object.keys(run.scores).filter((name) => name.startsWith("judge@"));
  const scores = [...DETAIL_SCORES, ...judges].filter(known).map((name) => scoreChip(run, name, question));
  const head = html(
    "p",
    { class: "summary-head" },
    html("b", {}, runMark(run), run.name),
    badge(STATUSES[run.status[question]]),
    scores,
  );
  return html(
    "section",
    { class: "summary", "aria-label": run.name },
    head,
    rollout && findingsOf(rollout, run.cause[question]),
  );
}

function findingsOf(rollout, cause) {
  if (rollout.failure) return html("p", {}, rollout.failure);
  const item = (finding) => html("li", {}, html("b", {}, `${findingLabel(finding)}. `), finding.message);
  const root = rollout.findings.find(({ type, consequence_of }) => type === cause && !consequence_of);
  const rest = rollout.findings.filter((finding) => finding !== root);
  const where = rollout.first_failure ? `First failure at hop ${rollout.first_failure}` : "Root cause";
  const what = root ? root.message : rollout.unknown.root_cause && `${sentence(rollout.unknown.root_cause)}.`;
  return [
    what &&
      html(
        "p",
        { class: "root" },
        html("b", {}, `▲ ${where}${root ? `: ${findingLabel(root).toLowerCase()}` : ""}. `),
        what,
      ),
    rest.length > 0 &&
      html(
        "details",
        { open: !what },
        html("summary", {}, plural(rest.length, what ? "more finding" : "finding")),
        html("ul", {}, rest.map(item)),
      ),
    !what && !rest.length && html("p", { class: "note" }, "No error was found."),
    rollout.unknown.hps &&
      html("details", {}, html("summary", {}, "Why HPS is unknown"), `${sentence(rollout.unknown.hps)}.`),
  ];
}

const sentence = (clause) => clause[0].toUpperCase() + clause.slice(1);

function diagramKey(withPairs) {
  const sample = (classes, label) => {
    const line = svg("g", { class: classes }, svg("path", { class: classes, d: "M1 6h26" }));
    return html("span", {}, svg("svg", { width: 28, height: 12, "aria-hidden": "true" }, line), label);
  };
  return html(
    "p",
    { class: "legend" },
    withPairs && [sample("pair", "retrieved the hop"), sample("pair intent", "asked for it")],
    sample("edge", "depends on"),
    sample("edge sequence", "comes after"),
  );
}

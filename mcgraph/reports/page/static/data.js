// The data in the page. The listing is read at once; chains and pictures when a question is opened.

const listing = JSON.parse(byId("listing").textContent);
listing.runs.forEach((run, number) => (run.number = number));

const runNamed = (name) => listing.runs.find((run) => run.name === name);

const STATUSES = {
  right: ["good", "✓", "Right"],
  wrong: ["bad", "✕", "Wrong"],
  unsure: ["plain", "?", "Undecided"],
  failed: ["warn", "!", "Rollout failed"],
  missing: ["plain", "–", "No rollout"],
};

/** A grouping's [label, questions] pairs. Some groupings differ by run. */
const groupsOf = (grouping, run) => grouping.ofGold ?? grouping.ofRuns[run.number];

/** The scores that a list row has room for. */
function leadingScores(run) {
  const known = (name) => run.scores[name].some((value) => value !== null);
  return (run.leading ??= [["hps", "support", "rd"].find(known), "f1"].filter(Boolean));
}

function showScore(name, value) {
  if (value == null) return "–";
  const { percent, signed } = listing.scores[name];
  const figure = percent ? `${Math.round(100 * value)}%` : `${+value.toFixed(2)}`;
  return signed && value > 0 ? `+${figure}` : figure;
}

const packs = new Map();

async function chainsOf(question) {
  const pack = Math.floor(question / listing.packSize);
  if (!packs.has(pack)) {
    const bytes = Uint8Array.from(atob(byId(`pack-${pack}`).textContent), (byte) => byte.charCodeAt(0));
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    packs.set(pack, new Response(text).json());
  }
  return (await packs.get(pack))[question % listing.packSize];
}

let pictures;

function picture(number, description) {
  if (number === null) return null;
  pictures ??= JSON.parse(byId("pictures").textContent);
  return pictures[number] && html("img", { src: pictures[number], alt: description });
}

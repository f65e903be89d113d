// Building elements. Strings always become text nodes, so users' text is never read as markup.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A label whose meaning shows in a symbol and in words, as well as in colour. */
const badge = ([tone, symbol, words]) =>
  html("span", { class: `badge ${tone}` }, html("span", { "aria-hidden": "true" }, symbol), words);

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const RUN_SHAPES = [
  "M0-4.5a4.5 4.5 0 1 0 .01 0z",
  "M-4-4h8v8h-8z",
  "M0-5.2 5.2 4H-5.2z",
  "M0-5.6 5.6 0 0 5.6-5.6 0z",
  "M0 5.2 5.2-4H-5.2z",
  "M-1.8-5h3.6v3.2H5v3.6H1.8V5h-3.6V1.8H-5v-3.6h3.2z",
  "M0-5.2 5-1.6 3.1 4.3h-6.2L-5-1.6z",
];
const RUN_COLOURS = 6;

const runColour = (run) => `--run:var(--run-${run.number % RUN_COLOURS})`;
const runShape = (run) => RUN_SHAPES[run.number % RUN_SHAPES.length];
const runMark = (run) =>
  svg(
    "svg",
    { class: "run-mark", viewBox: "-6 -6 12 12", style: runColour(run), "aria-hidden": "true" },
    svg("path", { d: runShape(run) }),
  );

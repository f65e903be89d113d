// Showing the view that the address names, and the controls that change it.

let shown = {};
let rowCount = ROWS_AT_A_TIME;
const scrolledTo = {};

/** Which of the three screens a view is. */
const screenOf = (view) => (view.view !== "questions" ? "overview" : view.id ? "detail" : "list");
const listKey = (view) => JSON.stringify({ ...view, id: undefined });

async function showView() {
  const [view, before] = [currentView(), shown];
  const screen = screenOf(view);
  const moved = screen !== screenOf(before);
  scrolledTo[screenOf(before)] = scrollY;
  shown = view;

  byId("overview").hidden = screen !== "overview";
  byId("questions").hidden = screen === "overview";
  byId("detail").hidden = screen !== "detail";
  byId("questions").className = `${screen} runs-${runsOf(view).length}`;
  byId("to-overview").ariaCurrent = screen === "overview" ? "page" : null;
  byId("to-questions").ariaCurrent = screen === "overview" ? null : "page";
  if (screen === "overview") {
    showOverview(view);
  } else {
    if (listKey(view) !== listKey(before)) [rowCount, scrolledTo.list] = [ROWS_AT_A_TIME, 0];
    await showQuestions(view);
  }

  const typing = screen !== "overview" && byId("filters").contains(document.activeElement);
  if (!typing && (moved || view.id !== before.id)) {
    const left = [...byId("rows").querySelectorAll("a")].find(
      (row) => row.hash === addressWith({ id: before.id }),
    );
    (screen === "list" && left ? left : byId(screen)).focus({ preventScroll: true });
    scrollTo(0, screen === "detail" ? 0 : (scrolledTo[screen] ?? 0));
  }
}

async function showQuestions(view) {
  const questions = matches(view);
  const place = Math.max(0, questions.indexOf(listing.ids.indexOf(view.id)));
  const first = place - (place % ROWS_AT_A_TIME); // beside an open question, only its neighbours are listed
  rowCount = Math.max(rowCount, first + ROWS_AT_A_TIME);
  showFilters(view);
  showRows(view, questions, first, view.id ? first + ROWS_AT_A_TIME : rowCount);
  if (view.id) {
    byId("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    await showDetail(view, questions);
  }
}

function showMore() {
  const firstNew = rowCount;
  rowCount += 2 * ROWS_AT_A_TIME;
  showRows(shown, matches(shown), 0, rowCount);
  byId("rows").children[firstNew].firstChild.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const open = screenOf(shown) === "detail";
  if (event.key === "/") {
    event.preventDefault();
    if (screenOf(shown) === "overview") go({ view: "questions" });
    byId("filters").elements.q.focus();
  } else if (event.key === "Escape" && open) {
    go({ id: null });
  } else if (open && (event.key === "j" || event.key === "k")) {
    byId(event.key === "j" ? "next" : "previous")?.click();
  } else if (event.key === "j" && screenOf(shown) === "list") {
    byId("rows").querySelector("a")?.click();
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const now = style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  style.colorScheme = now === "dark" ? "light" : "dark";
}

byId("theme").addEventListener("click", switchTheme);
byId("more").addEventListener("click", showMore);
byId("filters").addEventListener("input", (event) => changeFilter(event.target));
byId("filters").addEventListener("submit", (event) => event.preventDefault());
for (const button of document.querySelectorAll("#groups button")) {
  button.addEventListener("click", () => go({ [button.name]: button.value }, { replace: true }));
}
addEventListener("keydown", onKey);
addEventListener("hashchange", showView);
addEventListener("resize", () => screenOf(shown) === "overview" && showOverview(shown));
history.scrollRestoration = "manual";
markRuns();
showView();

// The whole view lives in the address after "#", so a link shows a colleague the same thing.

const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address of the current view with some changes. An empty value removes its key. */
function addressWith(changes) {
  const kept = Object.entries({ ...currentView(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(kept)}`;
}

/** Change the view. Small changes, such as a typed letter, `replace` the last entry of the history. */
function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(changes));
  showView();
}

/** The run that the view is about, then the one that it is laid against. */
function runsOf(view) {
  const run = runNamed(view.run) ?? listing.runs[0];
  return [...new Set([run, runNamed(view.vs)])].filter(Boolean);
}

// Going to a finding or a run is a step in the browser's history, so that Back returns from it.

/**
 * Shows a finding or a run, or with none everything again.
 * @param {Timelines[]} all
 * @param {Timelines} t
 * @param {number} [index] In t.spots.
 */
function visit(all, t, index) {
  const states = () => all.map((each) => each.state());
  if (index === undefined || t.spot !== t.spots[index]) {
    history.replaceState(states(), "");
    history.pushState(null, "");
  }
  t.showSpot(index);
  history.replaceState(states(), "");
}

/** @param {Timelines[]} all */
function followHistory(all) {
  addEventListener("popstate", (event) => {
    /** @type {State[] | null} */
    const states = event.state;
    hideDetails();
    if (states?.length === all.length) all.forEach((t, i) => t.restore(states[i]));
  });
}

// Starts the timelines, and joins them to the rest of the page.

const DOUBLE_CLICK_MS = 250;

/**
 * @param {Timelines[]} all
 * @param {Timelines} t
 */
function startTimelines(all, t) {
  const { root } = t;
  t.sides = all.filter((other) => other.root.closest("article") === root.closest("article"));
  listenToPointer(t);
  listenToKeys(t);
  part(root, ".tools", HTMLElement).addEventListener("input", () => t.refilter());
  part(root, ".show-all", HTMLElement).addEventListener("click", () => visit(all, t));
  part(root, ".search-all", HTMLElement).addEventListener("click", () => t.widen());
  part(root, ".to-matches", HTMLElement).addEventListener("click", () => t.view.frame(t.model.extent(t.listing.tops)));
  for (const button of parts(root, "[data-move]")) button.addEventListener("click", () => move(t, button.dataset.move));
  for (const button of parts(root, ".legend button")) {
    const work = button.dataset.work ?? "";
    button.addEventListener("click", () => t.isolate(t.view.work === work ? "" : work));
  }
  for (const button of parts(document, `[data-capture="${root.id}"]`)) {
    const show = () => visit(all, t, Number(button.dataset.spot));
    button.addEventListener("click", show);
    // A click elsewhere on a finding counts too, unless it turns out to select text.
    button.closest(".finding")?.addEventListener("click", ({ target }) => {
      if (target !== button) setTimeout(() => getSelection()?.toString() || show(), DOUBLE_CLICK_MS);
    });
  }
  addEventListener("resize", () => t.redraw());
  addEventListener("scroll", () => t.paintSoon());
}

/** @param {Timelines[]} all */
function followTheme(all) {
  const retheme = () => all.forEach((t) => t.retheme());
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.addEventListener("change", retheme);
  part(document, "#theme", HTMLElement).addEventListener("click", () => {
    const { dataset } = document.documentElement;
    dataset.theme = (dataset.theme ? dataset.theme === "dark" : dark.matches) ? "light" : "dark";
    retheme();
  });
  matchMedia("print").addEventListener("change", () => {
    retheme();
    all.forEach((t) => t.paint(Infinity));
  });
}

/**
 * Whether a key is typed into a field. A list of choices has no use for the keys that zoom and search.
 * @param {KeyboardEvent} event
 */
function isTyped({ target, key }) {
  return target instanceof HTMLInputElement || (target instanceof HTMLSelectElement && !["+", "=", "-", "/"].includes(key));
}

/** @param {Timelines[]} all */
function listenToPage(all) {
  part(document, "#pinned .copy", HTMLElement).addEventListener("click", copyDetails);
  part(document, "#pinned .close", HTMLElement).addEventListener("click", unpinDetails);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      hideDetails();
      unpinDetails();
      for (const t of all) t.select(undefined);
    }
    if (event.ctrlKey || event.metaKey || event.altKey || isTyped(event)) return;
    const mostVisible = all.toSorted((a, b) => visibleHeight(b.root) - visibleHeight(a.root)).at(0);
    const t = all.find(({ root }) => root.contains(document.activeElement) && visibleHeight(root) > 0) ?? mostVisible;
    if (t && press(t, event)) event.preventDefault();
  });
  addEventListener("scroll", () => {
    const line = document.querySelector(".line:focus-visible");
    const box = line?.getBoundingClientRect();
    const t = all.find(({ root }) => root.contains(line));
    if (t && line && box && box.bottom > 0 && box.top < innerHeight && !part(document, "#details", HTMLElement).hidden) describeFocus(t, line);
    else hideDetails();
  });
}

document.documentElement.classList.add("running");
const timelines = parts(document, ".timelines").map((root) => new Timelines(root));
for (const t of timelines) startTimelines(timelines, t);
followHistory(timelines);
followTheme(timelines);
listenToPage(timelines);

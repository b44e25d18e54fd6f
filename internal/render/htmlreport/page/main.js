// Starts the timelines, and joins them to the rest of the page.

const DOUBLE_CLICK_MS = 250;

/** @param {HTMLElement} root */
function startTimelines(root) {
  const t = new Timelines(root);
  listenToPointer(t);
  listenToKeys(t);
  part(root, ".sort", HTMLSelectElement).value = t.listing.sort;
  part(root, ".tools", HTMLElement).addEventListener("input", () => t.refilter());
  part(root, ".narrowed button", HTMLElement).addEventListener("click", () => t.showSpot());
  for (const button of parts(root, "[data-move]")) button.addEventListener("click", () => move(t, button.dataset.move));
  for (const button of parts(root, ".legend button")) {
    const work = button.dataset.work ?? "";
    button.addEventListener("click", () => t.isolate(t.view.work === work ? "" : work));
  }
  for (const button of parts(document, `[data-capture="${root.id}"]`)) {
    button.addEventListener("click", () => t.showSpot(button));
    // A click elsewhere on a finding counts too, unless it turns out to select text.
    button.closest(".finding")?.addEventListener("click", ({ target }) => {
      if (target !== button) setTimeout(() => getSelection()?.toString() || t.showSpot(button), DOUBLE_CLICK_MS);
    });
  }
  addEventListener("resize", () => t.redraw());
  addEventListener("scroll", () => t.paintSoon());
  return t;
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

/** @param {Timelines[]} all */
function listenToPage(all) {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideDetails();
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
    const nearest = all.find((t) => t.root.contains(document.activeElement)) ?? all.find((t) => t.root.getBoundingClientRect().bottom > 0) ?? all[0];
    nearest?.search.focus();
    event.preventDefault();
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
const timelines = parts(document, ".timelines").map(startTimelines);
followTheme(timelines);
listenToPage(timelines);

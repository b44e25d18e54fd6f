// What the keys, and the buttons that mirror them, do in the timelines.

const FILLED = 0.8; // of the view, by calls that have been zoomed to

/**
 * Zooms to the selected row's calls. Once they fill the view it goes closer, and keeps one of them in place.
 * @param {Timelines} t
 * @param {Row[]} rows
 */
function zoomToRows({ view, model }, rows) {
  const extent = model.extent(rows);
  const middle = view.from + view.span / 2;
  let nearest = Infinity;
  model.eachMark(rows, view, (i) => {
    const time = clamp(middle, model.from[i], model.to[i]);
    if (Math.abs(time - middle) < Math.abs(nearest - middle)) nearest = time;
  });
  const loose = extent.from >= view.from && extent.to <= view.to && extent.to - extent.from < FILLED * view.span;
  if (loose || nearest === Infinity) view.frame(extent);
  else view.zoom(0.5, clamp(nearest, view.from, view.to));
}

/**
 * Zooming keeps in place the call that the keyboard is on. With none it follows the selected row, or else the middle.
 * @param {Timelines} t
 * @param {string | undefined} how
 */
function move(t, how) {
  const { view, model, selectedLine } = t;
  const around = view.cursor === undefined ? view.from + view.span / 2 : model.from[view.cursor];
  if (how === "whole") view.showWhole();
  else if (how === "in" && selectedLine && view.cursor === undefined) zoomToRows(t, t.rowsOf(selectedLine));
  else if (how === "in" || how === "out") view.zoom(how === "in" ? 0.5 : 2, around);
  else view.pan(how === "later" ? 0.25 : -0.25);
}

/** @type {Record<string, string>} */
const MOVE_KEYS = { "+": "in", "=": "in", "-": "out", "0": "whole", ArrowLeft: "earlier", ArrowRight: "later" };

/**
 * The details of a line: of its call under the cursor, or else of all in view.
 * @param {Timelines} t
 * @param {Element} line
 */
function detailsOf(t, line) {
  const { model, view } = t;
  const rows = t.rowsOf(line);
  return [t.describeLine(line), view.cursor === undefined ? describeTime(model, rows, view) : describeMarks(model, [view.cursor], rows)];
}

/**
 * @param {Timelines} t
 * @param {Element} line The one that has the focus.
 */
function describeFocus(t, line) {
  const { model, view } = t;
  const lane = part(line, "canvas", HTMLCanvasElement).getBoundingClientRect();
  const x = view.cursor === undefined ? 0 : view.xOf(model.from[view.cursor], lane.width);
  const hint = isPinned() ? "Press d to pin these details instead." : "Press d to pin these details, or c to copy them.";
  showDetails(detailsOf(t, line), lane.left + clamp(x, 0, lane.width), line.getBoundingClientRect(), hint);
}

/**
 * Puts the cursor on the next or the previous mark, and brings that into view.
 * @param {Timelines} t
 * @param {Row[]} rows
 * @param {1 | -1} way
 */
function stepCursor({ model, view }, rows, way) {
  const { cursor } = view;
  const after = (/** @type {number} */ a, /** @type {number} */ b) => way * (model.from[a] - model.from[b] || a - b) > 0;
  const [from, to] = cursor === undefined ? [view.from, view.to] : [-Infinity, Infinity];
  let next = -1;
  model.eachMark(rows, { from, to, work: view.work }, (i) => {
    if ((cursor === undefined || after(i, cursor)) && (next < 0 || after(next, i))) next = i;
  });
  if (next < 0) return;
  view.cursor = next;
  const place = view.xOf(model.from[next], 1);
  view.pan(place < 0 || place > 1 ? place - 0.5 : 0);
}

/**
 * The keys of a tree, and up and down through the plots above it. At either end, the page scrolls on.
 * @param {Timelines} t
 * @param {HTMLElement} line
 * @param {string} key
 * @returns {boolean} Whether the key is one of those.
 */
function navigate(t, line, key) {
  const lines = parts(t.board, ".plot, .row");
  const at = lines.indexOf(line);
  const item = t.items.get(line);
  const expanded = line.getAttribute("aria-expanded");
  if (key === "ArrowDown" && at + 1 < lines.length) lines[at + 1].focus();
  else if (key === "ArrowUp" && at > 0) lines[at - 1].focus();
  else if (!item) return false;
  else if (key === "Home") lines.find((other) => t.items.has(other))?.focus();
  else if (key === "End") lines.at(-1)?.focus();
  else if (key === "Enter" || key === " ") t.toggle(line);
  else if (key === "ArrowRight" && expanded === "true") lines[at + 1]?.focus();
  else if (key === "ArrowRight" || (key === "ArrowLeft" && expanded === "true")) t.toggle(line);
  else if (key === "ArrowLeft") lines.findLast((other, i) => i < at && t.items.get(other)?.row === item.list)?.focus();
  else return false;
  return true;
}

/**
 * The keys that act on a line's calls or on the view.
 * @param {Timelines} t
 * @param {HTMLElement} line
 * @param {string} key
 * @returns {boolean} Whether the key is one of those.
 */
function command(t, line, key) {
  if (key === "n" || key === "p") {
    line.focus();
    stepCursor(t, t.rowsOf(line), key === "n" ? 1 : -1);
  } else if (key === "z") t.view.frame(t.model.extent(t.rowsOf(line)));
  else if (key === "d" || (key === "c" && !isPinned())) pinDetails(detailsOf(t, line));
  else if (Object.hasOwn(MOVE_KEYS, key)) move(t, MOVE_KEYS[key]);
  else if (key !== "c") return false;
  if (key === "c") copyDetails();
  else if (key !== "d" && line === document.activeElement) describeFocus(t, line);
  return true;
}

/**
 * Takes a key from anywhere on the page. With no line in focus it acts on the selected row, or else on everything.
 * @param {Timelines} t
 * @param {KeyboardEvent} event
 * @returns {boolean} Whether the key was used.
 */
function press(t, { key, shiftKey, target }) {
  const focused = target instanceof HTMLElement && t.board.contains(target) ? target : undefined;
  const line = focused ?? t.selectedLine ?? t.sumLine;
  const arrow = key.startsWith("Arrow");
  if (key === "/") {
    t.search.focus();
    t.search.select();
    return true;
  }
  if (focused) return (!shiftKey && navigate(t, line, key)) || command(t, line, key);
  // The arrows still scroll a table, and the page while the rows are out of sight.
  if (arrow && (visibleHeight(t.list) <= 0 || (target instanceof Element && target.matches(".wide")))) return false;
  if (arrow && !shiftKey) {
    const start = t.selectedLine ?? parts(t.list, ".row").find((row) => visibleHeight(row) > 0);
    const resumed = start === t.selectedLine;
    start?.focus();
    if (start && resumed) navigate(t, start, key);
    return true;
  }
  if (!command(t, line, key)) return false;
  if (visibleHeight(t.board) <= 0) t.root.scrollIntoView();
  return true;
}

/** @param {Timelines} t */
function listenToKeys(t) {
  t.board.addEventListener("focusin", ({ target: line }) => {
    if (!(line instanceof HTMLElement)) return;
    t.select(line);
    if (t.items.has(line)) {
      for (const other of parts(t.list, "[tabindex='0']")) other.tabIndex = -1;
      line.tabIndex = 0;
    }
    // The line is scrolled into view only after this event.
    requestAnimationFrame(() => line.matches(":focus-visible") && describeFocus(t, line));
  });
  t.board.addEventListener("focusout", () => {
    hideDetails();
    if (t.view.cursor === undefined) return;
    t.view.cursor = undefined;
    t.redraw();
  });
  t.search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    parts(t.list, ".row")[0]?.focus();
  });
}

// What the keys, and the buttons that mirror them, do in the timelines.

/**
 * Zooming keeps in place the call that the keyboard is on, or else the middle.
 * @param {Timelines} t
 * @param {string | undefined} how
 */
function move({ view, model }, how) {
  const around = view.cursor === undefined ? view.from + view.span / 2 : model.from[view.cursor];
  if (how === "whole") view.showWhole();
  else if (how === "in" || how === "out") view.zoom(how === "in" ? 0.5 : 2, around);
  else view.pan(how === "later" ? 0.25 : -0.25);
}

/** @type {Record<string, string>} */
const MOVE_KEYS = { "+": "in", "=": "in", "-": "out", "0": "whole", ArrowLeft: "earlier", ArrowRight: "later" };

/**
 * Shows the details of the line that has the focus: of its call under the cursor, or else of all in view.
 * @param {Timelines} t
 * @param {Element} line
 */
function describeFocus(t, line) {
  const { model, view } = t;
  const rows = t.rowsOf(line);
  const calls = view.cursor === undefined ? describeTime(model, rows, view) : describeMarks(model, [view.cursor], rows);
  const lane = part(line, "canvas", HTMLCanvasElement).getBoundingClientRect();
  const x = view.cursor === undefined ? 0 : view.xOf(model.from[view.cursor], lane.width);
  showDetails([t.describeLine(line), calls], lane.left + clamp(x, 0, lane.width), line.getBoundingClientRect());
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
 * The keys of a tree, and up and down through the plots above it.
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
  if (key === "ArrowDown") lines[at + 1]?.focus();
  else if (key === "ArrowUp") lines[at - 1]?.focus();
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
 * @param {Timelines} t
 * @param {KeyboardEvent} event
 */
function press(t, event) {
  const { key, target: line } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(line instanceof HTMLElement)) return;
  if (event.shiftKey || !navigate(t, line, key)) {
    if (key === "n" || key === "p") stepCursor(t, t.rowsOf(line), key === "n" ? 1 : -1);
    else if (key === "z") t.view.frame(t.model.extent(t.rowsOf(line)));
    else if (Object.hasOwn(MOVE_KEYS, key)) move(t, MOVE_KEYS[key]);
    else return;
    describeFocus(t, line);
  }
  event.preventDefault();
}

/** @param {Timelines} t */
function listenToKeys(t) {
  t.board.addEventListener("keydown", (event) => press(t, event));
  t.board.addEventListener("focusin", ({ target: line }) => {
    if (!(line instanceof HTMLElement)) return;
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

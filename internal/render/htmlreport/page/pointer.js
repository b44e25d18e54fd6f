// What the mouse and the finger do in the timelines.

const LEAST_DRAG = 5;
const HOVER_REACH = 3;

/**
 * The line under an event, with the pointer's place in its lane.
 * @param {MouseEvent} event
 */
function pointedAt(event) {
  const line = event.target instanceof Element ? event.target.closest(".line") : null;
  if (!line) return undefined;
  const box = part(line, "canvas", HTMLCanvasElement).getBoundingClientRect();
  return { line, box, x: event.clientX - box.left, y: event.clientY - box.top, inLane: event.target instanceof HTMLCanvasElement };
}

/**
 * The details of what is under the pointer, and what their box must not cover.
 * @param {Timelines} t
 * @param {MouseEvent} event
 */
function detailsAt(t, event) {
  const at = pointedAt(event);
  if (!at || at.line.matches(".head")) return undefined;
  const { model, view } = t;
  const rows = t.rowsOf(at.line);
  if (at.line === t.latencyLine) {
    const mark = t.latency.nearest(rows, at.box, at.x, at.y);
    return mark === undefined ? undefined : { blocks: [describeMarks(model, [mark], [])], clear: { top: event.clientY - 8, bottom: event.clientY + 12 } };
  }
  const [from, to] = at.inLane ? [-HOVER_REACH, HOVER_REACH].map((reach) => view.timeAt(at.x + reach, at.box.width)) : [view.from, view.to];
  return { blocks: [t.describeLine(at.line), describeTime(model, rows, { from, to, work: view.work })], clear: at.line.getBoundingClientRect() };
}

/**
 * @param {Timelines} t
 * @param {MouseEvent} event
 */
function hover(t, event) {
  const details = detailsAt(t, event);
  if (details) showDetails(details.blocks, event.clientX + 12, details.clear, "Click in the lane to pin and copy these details.");
  else hideDetails();
}

/**
 * Follows one drag, which pans or else selects a time to zoom to. If it does not move, it pins the details.
 * @param {Timelines} t
 * @param {PointerEvent} down
 */
function drag(t, down) {
  const at = pointedAt(down);
  if (!at?.inLane || down.button !== 0 || !(down.target instanceof Element)) return;
  const { view } = t;
  const { box } = at;
  const pans = down.shiftKey || down.pointerType === "touch" || at.line.matches(".head");
  const selection = part(t.board, ".selection", HTMLElement);
  const ended = new AbortController();
  const { signal } = ended;
  const end = () => {
    ended.abort();
    selection.hidden = true;
  };
  let x = at.x;
  down.target.setPointerCapture(down.pointerId);
  t.board.addEventListener("pointermove", (event) => {
    hideDetails();
    const next = event.clientX - box.left;
    if (pans) view.pan((x - next) / box.width);
    x = pans ? next : clamp(next, 0, box.width);
    selection.hidden = pans || Math.abs(x - at.x) < LEAST_DRAG;
    selection.style.left = `${box.left - t.board.getBoundingClientRect().left + Math.min(x, at.x)}px`;
    selection.style.width = `${Math.abs(x - at.x)}px`;
  }, { signal });
  addEventListener("pointerup", (event) => {
    const details = Math.abs(event.clientX - down.clientX) < LEAST_DRAG && detailsAt(t, event);
    if (!selection.hidden) view.show(view.timeAt(Math.min(x, at.x), box.width), view.timeAt(Math.max(x, at.x), box.width));
    else if (details) pinDetails(details.blocks);
    end();
  }, { signal });
  addEventListener("pointercancel", end, { signal });
}

/**
 * A plain wheel is left to scroll the page.
 * @param {View} view
 * @param {WheelEvent} event
 */
function wheel(view, event) {
  const at = pointedAt(event);
  if (!at?.inLane) return;
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) view.zoom(2 ** clamp((event.deltaY * pixels) / 100, -0.7, 0.7), view.timeAt(at.x, at.box.width));
  else if (sideways || event.shiftKey) view.pan(((sideways ? event.deltaX : event.deltaY) * pixels) / at.box.width);
  else return;
  event.preventDefault();
  hideDetails();
}

/** @param {Timelines} t */
function listenToPointer(t) {
  const { board, view } = t;
  board.addEventListener("pointermove", (event) => event.buttons === 0 && hover(t, event));
  board.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && hideDetails());
  board.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "touch") hover(t, event);
    drag(t, event);
  });
  board.addEventListener("wheel", (event) => wheel(view, event), { passive: false });
  board.addEventListener("click", (event) => {
    const at = pointedAt(event);
    if (at && !at.inLane) t.toggle(at.line);
  });
  board.addEventListener("dblclick", (event) => {
    const at = pointedAt(event);
    if (!at?.inLane) return;
    unpinDetails();
    view.frame(t.model.extent(t.rowsOf(at.line)));
  });
}

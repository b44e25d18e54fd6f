// The box of details, and its words.

const LISTED_WORKS = 4;

/**
 * Shows blocks of lines below a point, or above it if there is no room.
 * @param {string[][]} blocks
 * @param {number} x
 * @param {{top: number, bottom: number}} clear What the box must not cover.
 */
function showDetails(blocks, x, clear) {
  const box = part(document, "#details", HTMLElement);
  box.replaceChildren(...blocks.filter((lines) => lines.length > 0).flatMap((lines, i) => [
    ...(i > 0 ? [element("hr", "")] : []),
    ...lines.map((line) => element("p", "", line)),
  ]));
  box.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const below = clear.bottom + 4;
  box.style.left = `${clamp(x, 4, clientWidth - box.offsetWidth - 4)}px`;
  box.style.top = `${below + box.offsetHeight < clientHeight ? below : Math.max(clear.top - box.offsetHeight - 4, 0)}px`;
}

function hideDetails() {
  part(document, "#details", HTMLElement).hidden = true;
}

/**
 * @param {Model} model
 * @param {Row} row
 */
function fullPath(model, row) {
  if (!isNamed(row) && !row.parent?.parent) return row.name;
  return (model.onlyExport?.name ?? "") + row.path + (isNamed(row) ? "" : ` ${row.name}`);
}

/**
 * @param {Model} model
 * @param {string} title
 * @param {Row[]} rows
 */
function describeRows(model, title, rows) {
  const sum = sumOf(rows);
  const drawn = model.extent(rows);
  const facts = [plural(sum.calls, "call"), `${duration(sum.wait)} of wait`];
  if (sum.files > 1) facts.unshift(plural(sum.files, "file"));
  if (sum.written > 0) facts.push(`${bytes(sum.written)} written`);
  if (sum.read > 0) facts.push(`${bytes(sum.read)} read`);
  const lines = [title, facts.join(", ")];
  if (drawn.calls < sum.calls) lines.push(`The lane lacks ${count(sum.calls - drawn.calls)} of these calls: they are drawn with the “others”.`);
  return lines;
}

/**
 * @param {Model} model
 * @param {number} i
 */
function describeCall(model, i) {
  const name = model.callNames[model.call[i]];
  if (model.calls[i] === 0) return `${name} for ${duration(model.to[i] - model.from[i])}`;
  return `${name}, ${model.timed[i] > 0 ? `took ${duration(model.slowest[i])}` : "latency unknown"}, frame ${model.frame[i]}`;
}

/**
 * Says what some rows did in a time range.
 * @param {Model} model
 * @param {Row[]} rows
 * @param {{from: number, to: number, work: string}} within
 */
function describeTime(model, rows, within) {
  /** @type {number[]} */
  const marks = [];
  model.eachMark(rows, within, (i) => marks.push(i));
  return marks.length > 0 ? describeMarks(model, marks, rows) : [];
}

/**
 * @param {Model} model
 * @param {number[]} marks At least one.
 * @param {Row[]} rows Those of the lane, to tell whether a call's file needs naming.
 */
function describeMarks(model, marks, rows) {
  // An outage is a mark with no call, so a call that it held up says more.
  const slowest = marks.reduce((a, b) => (model.slowest[b] > model.slowest[a] || model.calls[a] === 0 ? b : a));
  const row = model.rowOf[slowest];
  const file = rows.length === 1 && rows[0] === row ? [] : [`on ${fullPath(model, row)}`];
  if (marks.length === 1 && model.calls[slowest] <= 1) {
    const facts = [`${duration(model.wait[slowest])} of wait`];
    if (model.calls[slowest] > 0) facts.unshift(model.works[model.work[slowest]].label);
    if (model.bytes[slowest] > 0) facts.push(bytes(model.bytes[slowest]));
    return [`At ${clock(model.from[slowest], 1)}: ${describeCall(model, slowest)}`, facts.join(", "), ...file];
  }
  /** @type {Map<string, {letter: string, calls: number, wait: number}>} */
  const works = new Map();
  let [from, to] = [Infinity, -Infinity];
  for (const i of marks) {
    const { label, letter } = model.works[model.work[i]];
    const sum = works.get(label) ?? { letter, calls: 0, wait: 0 };
    sum.calls += model.calls[i];
    sum.wait += model.wait[i];
    works.set(label, sum);
    [from, to] = [Math.min(from, model.from[i]), Math.max(to, model.to[i])];
  }
  const ranked = [...works].sort((a, b) => b[1].wait - a[1].wait);
  const lines = ranked.slice(0, LISTED_WORKS).map(([label, sum]) => `${sum.letter}  ${label}: ${sum.calls > 0 ? `${plural(sum.calls, "call")}, ` : ""}${duration(sum.wait)} of wait`);
  if (ranked.length > LISTED_WORKS) lines.push(`and ${plural(ranked.length - LISTED_WORKS, "other kind")}`);
  const step = Math.min((to - from) / 10, 1000);
  if (model.calls[slowest] > 0) lines.push(`Slowest: ${describeCall(model, slowest)}`, ...file);
  return [`From ${clock(from, step)} to ${clock(to, step)}`, ...lines];
}

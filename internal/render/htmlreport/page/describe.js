// The words of the details.

const LISTED_WORKS = 4;
const LISTED_WAITS = 4;
const LISTED_SENDERS = 3;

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
  if (rows.length === 1 && rows[0].former.length > 0) lines.push(`Renamed from ${rows[0].former.join(", ")}`);
  if (drawn.calls < sum.calls) lines.push(`${count(sum.calls - drawn.calls)} of these calls are drawn in a row named “others”, and not here.`);
  return lines;
}

/**
 * @param {Model} model
 * @param {number} i
 */
function describeCall(model, i) {
  const name = model.callNames[model.call[i]];
  if (model.calls[i] === 0) return `${name} for ${duration(model.to[i] - model.from[i])}`;
  return `${name}, ${model.timed[i] > 0 ? `took ${duration(model.slowest[i])}` : "latency unknown"}, Wireshark frame ${model.frame[i]}`;
}

/**
 * Sums the wait of some marks by a text of each one's actor, the longest first. Marks with no text are left out.
 * @param {Model} model
 * @param {number[]} marks
 * @param {(actor: Actor) => string} textOf
 */
function waitsBy(model, marks, textOf) {
  const texts = model.actors.map(textOf);
  /** @type {Map<string, {actor: Actor, wait: number}>} */
  const sums = new Map();
  for (const i of marks) {
    const text = texts[model.actor[i]];
    if (text) sums.set(text, { actor: model.actors[model.actor[i]], wait: (sums.get(text)?.wait ?? 0) + model.wait[i] });
  }
  return [...sums.values()].sort((a, b) => b.wait - a.wait);
}

/** @param {Actor} actor */
function actorName({ client, process }) {
  return process ? `${process} on ${client}` : client;
}

/**
 * Names who sent some marks, unless it can only be the one client.
 * @param {Model} model
 * @param {number[]} marks
 */
function describeSenders(model, marks) {
  const senders = waitsBy(model, marks, (actor) => (actor.process || model.severalClients ? actorName(actor) : ""));
  const names = senders.slice(0, LISTED_SENDERS).map(({ actor }) => actorName(actor));
  if (senders.length > names.length) names.push(`and ${count(senders.length - names.length)} more`);
  return names.length > 0 ? [`Sent by ${names.join(", ")}`] : [];
}

/**
 * Says who waited for whose lock or delegation.
 * @param {Model} model
 * @param {number[]} marks
 */
function describeWaits(model, marks) {
  const waits = waitsBy(model, marks, (actor) => (actor.obstacle ? actorName(actor) + actor.obstacle : ""));
  const lines = waits.slice(0, LISTED_WAITS).map(({ actor, wait }) => `${actorName(actor)} waited ${duration(wait)} for ${actor.obstacle}`);
  if (waits.length > lines.length) lines.push(`and ${plural(waits.length - lines.length, "shorter wait")} for others`);
  return lines;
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
  const file = rows.length === 1 && !canOpen(rows[0]) ? [] : [`on ${fullPath(model, row)}`];
  const who = [...describeSenders(model, marks), ...describeWaits(model, marks)];
  if (marks.length === 1 && model.calls[slowest] <= 1) {
    const facts = [`${duration(model.wait[slowest])} of wait`];
    if (model.calls[slowest] > 0) facts.unshift(model.works[model.work[slowest]].label);
    const moved = model.read[slowest] + model.written[slowest];
    if (moved > 0) facts.push(bytes(moved));
    return [`At ${clock(model.from[slowest], 1)}: ${describeCall(model, slowest)}`, facts.join(", "), ...file, ...who];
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
  if (ranked.length > LISTED_WORKS) lines.push(`and ${plural(ranked.length - LISTED_WORKS, "other kind")} of call`);
  const step = Math.min((to - from) / 10, 1000);
  if (model.calls[slowest] > 0) lines.push(`Slowest: ${describeCall(model, slowest)}`, ...file);
  return [`From ${clock(from, step)} to ${clock(to, step)}`, ...lines, ...who];
}

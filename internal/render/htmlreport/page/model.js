// The data that data.go writes, as a tree of rows and a table of marks. Times are microseconds since the first packet.

/** @typedef {{letter: string, label: string, key: string}} Work */
/** @typedef {{caption: string, from: number, to: number, rows?: number[]}} Spot */
/** @typedef {{client: string, process?: string, obstacle?: string}} Actor */
/** @typedef {{from: number, to: number, work?: string}} Within With work, only the marks of that kind. */
/** @typedef {{wait: number, calls: number, files: number, read: number, written: number}} Totals */

/**
 * @typedef {object} Data
 * @property {number} from
 * @property {number} to
 * @property {number} fastest The ends of the latency scale; 0 if no call was timed.
 * @property {number} slowest
 * @property {number} clients
 * @property {string} sort
 * @property {number} listed How many rows a list shows at first.
 * @property {Work[]} works
 * @property {string[]} calls The names that marks.call refers to.
 * @property {Actor[]} actors Those that marks.actor refers to.
 * @property {Spot[] | null} spots
 * @property {{name: string[], former: Record<number, string[]>, served: Record<number, string>} & Record<"kind" | "parent" | "marks" | keyof Totals, number[]>} rows
 *   A directory comes directly before its contents. parent counts backwards, and wait is in nanoseconds.
 * @property {Record<"from" | "length" | "wait" | "slowest" | "latency" | "frame" | "work" | "call" | "actor" | "read" | "written" | "calls" | "untimed", number[]>} marks
 *   By row, and then by time. from and frame are less the last mark's. wait and slowest are what they lack
 *   of length, and latency is summed over all calls but the slowest.
 */

/**
 * @typedef {object} RowFields
 * @property {string} key It stays the same when the rows are divided again.
 * @property {string} name
 * @property {string} path Without the export, if there is only one. An unnamed row has its directory's.
 * @property {string[]} former What it was called before: a name in the same directory, or a whole path.
 * @property {string | undefined} served Its server and its path there, if it is at the top.
 * @property {number} kind
 * @property {Row | undefined} parent
 * @property {Row[]} children
 * @property {number[]} marks Its own, without those of its children.
 * @property {number} start When the earliest mark in or below it began.
 */
/** @typedef {RowFields & Totals} Row */

/** As chart.Kind, and the row of a client or a process. */
const KIND = { group: 0, file: 1, emptyDirectory: 2, itself: 3, others: 4, noFile: 5, sender: 6 };
const ALL_TIME = { from: -Infinity, to: Infinity };

/** @param {Row} row */
function isNamed(row) {
  return row.kind < KIND.itself;
}

/** @param {Row} row */
function canOpen(row) {
  return row.kind === KIND.group || row.kind === KIND.sender;
}

/**
 * @param {Totals} sum
 * @param {Totals} more
 */
function addTotals(sum, more) {
  sum.wait += more.wait;
  sum.calls += more.calls;
  sum.files += more.files;
  sum.read += more.read;
  sum.written += more.written;
}

/** @param {Totals[]} rows */
function sumOf(rows) {
  const sum = { wait: 0, calls: 0, files: 0, read: 0, written: 0 };
  for (const row of rows) addTotals(sum, row);
  return sum;
}

class Model {
  /** @param {Data} data */
  constructor(data) {
    const { marks } = data;
    let from = 0;
    let frame = 0;
    this.clients = data.clients;
    this.works = data.works;
    this.callNames = data.calls;
    this.from = marks.from.map((step) => (from += step));
    this.to = marks.length.map((length, i) => this.from[i] + length);
    this.wait = marks.length.map((length, i) => length - marks.wait[i]);
    this.slowest = marks.length.map((length, i) => length - marks.slowest[i]);
    this.latency = marks.latency.map((rest, i) => rest + this.slowest[i]);
    this.timed = marks.calls.map((calls, i) => calls - marks.untimed[i]);
    this.frame = marks.frame.map((step) => (frame += step));
    this.work = marks.work;
    this.call = marks.call;
    this.calls = marks.calls;
    this.read = marks.read;
    this.written = marks.written;
    this.actor = marks.actor;
    this.actors = data.actors;
    this.senders = senderNames(data.actors);
    this.severalClients = new Set(this.senders.client).size > 1;
    this.hasOthers = data.rows.kind.includes(KIND.others);
    /** @type {Row[]} By mark. */
    this.rowOf = [];
    /** @type {Row[]} */
    this.rows = [];
    this.readRows(data.rows);
    const tops = this.rows[0].children.filter(isNamed);
    this.onlyExport = tops.length === 1 && tops[0].name.startsWith("/") && tops[0].kind === KIND.group ? tops[0] : undefined;
    for (const row of this.rows) {
      if (row.parent && row !== this.onlyExport) row.path = row.parent.path + (isNamed(row) ? row.name : "");
    }
  }

  /** @param {Data["rows"]} columns */
  readRows(columns) {
    columns.name.forEach((name, i) => {
      const first = this.rowOf.length;
      const marks = Array.from({ length: columns.marks[i] }, (_, n) => first + n);
      /** @type {Row} */
      const row = {
        key: String(i), name, path: "", kind: columns.kind[i], parent: this.rows[i - columns.parent[i]], children: [],
        former: columns.former[i] ?? [], served: columns.served[i], marks, start: marks.length > 0 ? this.from[first] : Number.MAX_VALUE,
        wait: columns.wait[i] / 1e3, calls: columns.calls[i], files: columns.files[i],
        read: columns.read[i], written: columns.written[i],
      };
      for (const mark of marks) this.rowOf[mark] = row;
      row.parent?.children.push(row);
      this.rows.push(row);
    });
    for (const { parent, start } of this.rows.toReversed()) {
      if (parent) parent.start = Math.min(parent.start, start);
    }
  }

  /**
   * Gives a mark to the copy of a row.
   * @param {Row} row
   * @param {number} i
   */
  addMark(row, i) {
    row.marks.push(i);
    row.start = Math.min(row.start, this.from[i]);
    addTotals(row, { wait: this.wait[i], calls: this.calls[i], files: 0, read: this.read[i], written: this.written[i] });
    row.files = Number(row.kind === KIND.file && row.calls > 0);
  }

  /**
   * Visits the marks in and below some rows that touch a time range.
   * @param {Row[]} rows
   * @param {Within} within
   * @param {(mark: number) => void} visit
   */
  eachMark(rows, within, visit) {
    const { from, to, work } = within;
    for (const row of rows) {
      for (const i of row.marks) {
        if (this.to[i] >= from && this.from[i] <= to && (!work || this.works[this.work[i]].key === work)) visit(i);
      }
      if (row.children.length > 0) this.eachMark(row.children, within, visit);
    }
  }

  /**
   * Whether a row has a mark in a time range.
   * @param {Row} row
   * @param {Within} range
   */
  touches(row, { from, to }) {
    let found = false;
    this.eachMark([row], { from, to }, () => (found = true));
    return found;
  }

  /**
   * When some rows' marks begin and end, and the calls that they hold.
   * @param {Row[]} rows
   */
  extent(rows) {
    const all = { from: Infinity, to: -Infinity, calls: 0 };
    this.eachMark(rows, ALL_TIME, (i) => {
      all.from = Math.min(all.from, this.from[i]);
      all.to = Math.max(all.to, this.to[i]);
      all.calls += this.calls[i];
    });
    return all;
  }
}

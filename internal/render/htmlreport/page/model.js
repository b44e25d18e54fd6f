// The data that data.go writes, as a tree of rows and a table of marks. Times are microseconds since the first packet.

/** @typedef {{letter: string, label: string, key: string}} Work */
/** @typedef {{caption: string, from: number, to: number, rows?: number[]}} Spot */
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
 * @property {Spot[] | null} spots
 * @property {{name: string[]} & Record<"kind" | "parent" | "marks" | keyof Totals, number[]>} rows
 *   A directory comes directly before its contents. parent counts backwards, and wait is in nanoseconds.
 * @property {Record<"from" | "length" | "wait" | "slowest" | "latency" | "frame" | "work" | "call" | "bytes" | "calls" | "untimed", number[]>} marks
 *   By row, and then by time. from and frame are less the last mark's. wait and slowest are what they lack
 *   of length, and latency is summed over all calls but the slowest.
 */

/**
 * @typedef {object} RowFields
 * @property {string} name
 * @property {string} path Without the export, if there is only one. An unnamed row has its directory's.
 * @property {number} kind
 * @property {Row | undefined} parent
 * @property {Row[]} children
 * @property {number} first The marks of the row and of all inside it are those from first until end.
 * @property {number} end
 * @property {number} start When the earliest of them began.
 */
/** @typedef {RowFields & Totals} Row */

/** As chart.Kind. */
const KIND = { group: 0, file: 1, emptyDirectory: 2, itself: 3, others: 4, noFile: 5 };

/** @param {Row} row */
function isNamed(row) {
  return row.kind < KIND.itself;
}

/** @param {Totals[]} rows */
function sumOf(rows) {
  const sum = { wait: 0, calls: 0, files: 0, read: 0, written: 0 };
  for (const row of rows) {
    sum.wait += row.wait;
    sum.calls += row.calls;
    sum.files += row.files;
    sum.read += row.read;
    sum.written += row.written;
  }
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
    this.bytes = marks.bytes;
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
      const end = first + columns.marks[i];
      /** @type {Row} */
      const row = {
        name, path: "", kind: columns.kind[i], parent: this.rows[i - columns.parent[i]], children: [],
        first, end, start: end > first ? this.from[first] : Number.MAX_VALUE,
        wait: columns.wait[i] / 1e3, calls: columns.calls[i], files: columns.files[i],
        read: columns.read[i], written: columns.written[i],
      };
      while (this.rowOf.length < end) this.rowOf.push(row);
      row.parent?.children.push(row);
      this.rows.push(row);
    });
    for (const { parent, end, start } of this.rows.toReversed()) {
      if (!parent) continue;
      parent.end = Math.max(parent.end, end);
      parent.start = Math.min(parent.start, start);
    }
  }

  /**
   * Visits the marks of some rows that touch a time range.
   * @param {Row[]} rows
   * @param {{from: number, to: number, work?: string}} within With work, only those of that kind.
   * @param {(mark: number) => void} visit
   */
  eachMark(rows, { from, to, work }, visit) {
    for (const row of rows) {
      for (let i = row.first; i < row.end; i++) {
        if (this.to[i] >= from && this.from[i] <= to && (!work || this.works[this.work[i]].key === work)) visit(i);
      }
    }
  }

  /**
   * When some rows' marks begin and end, and the calls that they hold.
   * @param {Row[]} rows
   */
  extent(rows) {
    const all = { from: Infinity, to: -Infinity, calls: 0 };
    this.eachMark(rows, { from: -Infinity, to: Infinity }, (i) => {
      all.from = Math.min(all.from, this.from[i]);
      all.to = Math.max(all.to, this.to[i]);
      all.calls += this.calls[i];
    });
    return all;
  }
}

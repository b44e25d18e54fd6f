// Which rows are listed: the search, the filters, the split, the order, and the directories that are open.

const FEW_ROWS = 24;
const FIRST_GLANCE = 5;
const MORE_ROWS = 50;

/**
 * One line: a row, or else the rest of a list that has been cut short.
 * @typedef {object} Item
 * @property {Row | undefined} row
 * @property {Row[]} rows What its lane draws.
 * @property {Row} list The directory, client or process that it is listed in; row 0 for the top.
 * @property {number} depth
 */

/** @type {Record<string, (a: Row, b: Row) => number>} */
const ORDERS = {
  wait: (a, b) => b.wait - a.wait || b.calls - a.calls,
  calls: (a, b) => b.calls - a.calls,
  bytes: (a, b) => b.read + b.written - a.read - a.written,
  first: (a, b) => a.start - b.start,
  name: (a, b) => Number(a.path > b.path) - Number(a.path < b.path),
};

class Listing {
  /**
   * @param {Model} model
   * @param {Data} data
   */
  constructor(model, { sort, listed }) {
    this.model = model;
    this.sort = sort;
    this.listed = listed;
    this.query = "";
    this.flat = false;
    /** The only client and the only process whose calls count, or "". */
    this.filter = { client: "", process: "" };
    /** @type {Sender | ""} */
    this.split = "";
    this.search = new Search(model);
    /** @type {Set<Row>} All that the query matches, whatever else is chosen. */
    this.found = new Set();
    /** @type {Row[] | undefined} The files of a finding. */
    this.only = undefined;
    /** @type {Set<string>} The keys of the rows that are open. */
    this.open = new Set();
    /** @type {Map<string, number>} By key, how many of a directory's rows are listed, where that has been changed. */
    this.shown = new Map();
    /** The outermost of the rows that are chosen. */
    this.tops = model.rows[0].children;
    /** The top of the list: the tops, or the clients or processes among which they are split. */
    this.lanes = this.tops;
    this.openCostliest();
  }

  /** Whether the tops are a choice of rows, and not all that there is. */
  get narrowed() {
    return this.query !== "" || this.only !== undefined || this.chosen !== "";
  }

  /** The filters in words, or "" if there are none. */
  get chosen() {
    const { client, process } = this.filter;
    return [process, client && `client ${client}`].filter(Boolean).join(" on ");
  }

  /** Opens all of a small tree, and of a large one the way to where the wait is. */
  openCostliest() {
    const { rows } = this.model;
    let room = 2 * this.listed;
    for (const row of rows) {
      if (row.kind !== KIND.group || !row.parent || (row.parent.parent && !this.open.has(row.parent.key))) continue;
      if (rows.length <= FEW_ROWS) {
        this.open.add(row.key);
        this.shown.set(row.key, FEW_ROWS);
      } else if (row.wait * 2 >= rows[0].wait && room > 0) {
        const shown = row.children.some((child) => child.children.length > 0 && child.wait * 2 >= rows[0].wait) ? Math.min(FIRST_GLANCE, this.listed) : this.listed;
        this.open.add(row.key);
        this.shown.set(row.key, shown);
        room -= Math.min(row.children.length, shown + 1);
      }
    }
  }

  /** Finds the tops and the lanes again, after a change of anything but the order. */
  choose() {
    const { model, filter, split } = this;
    this.found = this.query ? this.search.find(this.query) : new Set(model.rows.slice(1));
    const found = [...this.found];
    if (this.only || this.flat) this.tops = (this.only ?? found).filter((row) => row.kind !== KIND.group && this.found.has(row));
    else this.tops = found.filter((row) => !row.parent || !this.found.has(row.parent));
    if (this.chosen) {
      const passes = (/** @type {number} */ actor) => SENDERS.every((by) => !filter[by] || filter[by] === model.senders[by][actor]);
      this.tops = divide(model, this.tops, (actor) => (passes(actor) ? "" : undefined))[0]?.children ?? [];
    }
    this.lanes = split ? divide(model, this.tops, (actor) => model.senders[split][actor]) : this.tops;
    this.shown.delete(model.rows[0].key);
  }

  items() {
    /** @type {Item[]} */
    const items = [];
    const add = (/** @type {Row} */ list, /** @type {Row[]} */ rows, /** @type {number} */ depth) => {
      const sorted = rows.toSorted(ORDERS[this.sort]);
      const limit = this.shown.get(list.key) ?? this.listed;
      const rest = sorted.length > limit + 1 ? sorted.splice(limit) : [];
      for (const row of sorted) {
        items.push({ row, rows: [row], list, depth });
        if (this.open.has(row.key)) add(row, row.children, depth + 1);
      }
      if (rest.length > 0) items.push({ row: undefined, rows: rest, list, depth });
    };
    add(this.model.rows[0], this.lanes, 0);
    return items;
  }

  /**
   * Opens or closes a directory, or lists more of the rest.
   * @param {Item} item
   */
  toggle({ row, list }) {
    if (!row) this.shown.set(list.key, (this.shown.get(list.key) ?? this.listed) + MORE_ROWS);
    else if (canOpen(row) && !this.open.delete(row.key)) this.open.add(row.key);
  }
}

// Which rows are listed: the search, the order, and the directories that are open.

const FEW_ROWS = 24;
const FIRST_GLANCE = 5;
const MORE_ROWS = 50;

/**
 * One line: a row, or else the rest of a list that has been cut short.
 * @typedef {object} Item
 * @property {Row | undefined} row
 * @property {Row[]} rows What its lane draws.
 * @property {Row} list The directory that it is listed in; row 0 for the top.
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

/**
 * Whether text has the pieces, in this order.
 * @param {string} text
 * @param {string[]} pieces
 */
function hasPieces(text, pieces) {
  let at = 0;
  return pieces.every((piece) => {
    const found = text.indexOf(piece, at);
    at = found + piece.length;
    return found >= 0;
  });
}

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
    /** @type {Row[] | undefined} The files of a finding. */
    this.only = undefined;
    /** @type {Set<Row>} */
    this.open = new Set();
    /** @type {Map<Row, number>} How many of a directory's rows are listed, where that has been changed. */
    this.shown = new Map();
    /** The rows at the top of the list. */
    this.tops = model.rows[0].children;
    this.openCostliest();
  }

  /** Whether the tops are a choice of rows, and not all that there is. */
  get narrowed() {
    return this.query !== "" || this.only !== undefined;
  }

  /** Opens all of a small tree, and of a large one the way to where the wait is. */
  openCostliest() {
    const { rows } = this.model;
    let room = 2 * this.listed;
    for (const row of rows) {
      if (row.kind !== KIND.group || !row.parent || (row.parent.parent && !this.open.has(row.parent))) continue;
      if (rows.length <= FEW_ROWS) {
        this.open.add(row);
        this.shown.set(row, FEW_ROWS);
      } else if (row.wait * 2 >= rows[0].wait && room > 0) {
        const shown = row.children.some((child) => child.children.length > 0 && child.wait * 2 >= rows[0].wait) ? Math.min(FIRST_GLANCE, this.listed) : this.listed;
        this.open.add(row);
        this.shown.set(row, shown);
        room -= Math.min(row.children.length, shown + 1);
      }
    }
  }

  /** Finds the tops again, after a change of query, flat or only. */
  choose() {
    const { rows, onlyExport } = this.model;
    const prefix = onlyExport?.name ?? "";
    const query = this.query.startsWith(prefix) ? this.query.slice(prefix.length) : this.query;
    const pieces = query.toLowerCase().split("*");
    const matches = (/** @type {Row} */ row) => hasPieces(`/${row.path.toLowerCase()}`, pieces);
    if (this.only || this.flat) {
      this.tops = (this.only ?? rows).filter((row) => row.kind !== KIND.group && matches(row));
    } else {
      this.tops = rows.filter((row) => row.parent && matches(row) && !(row.parent.parent && matches(row.parent)));
    }
    this.shown.delete(rows[0]);
  }

  items() {
    /** @type {Item[]} */
    const items = [];
    const add = (/** @type {Row} */ list, /** @type {Row[]} */ rows, /** @type {number} */ depth) => {
      const sorted = rows.toSorted(ORDERS[this.sort]);
      const limit = this.shown.get(list) ?? this.listed;
      const rest = sorted.length > limit + 1 ? sorted.splice(limit) : [];
      for (const row of sorted) {
        items.push({ row, rows: [row], list, depth });
        if (this.open.has(row)) add(row, row.children, depth + 1);
      }
      if (rest.length > 0) items.push({ row: undefined, rows: rest, list, depth });
    };
    add(this.model.rows[0], this.tops, 0);
    return items;
  }

  /**
   * Opens or closes a directory, or lists more of the rest.
   * @param {Item} item
   */
  toggle({ row, list }) {
    if (!row) this.shown.set(list, (this.shown.get(list) ?? this.listed) + MORE_ROWS);
    else if (row.kind === KIND.group && !this.open.delete(row)) this.open.add(row);
  }
}

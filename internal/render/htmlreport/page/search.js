// Finding rows by a path that they have or had.

const MOST_PATHS = 32; // of one row, as the renames of its directories multiply its own

/**
 * Text as it is compared: any run of white space is one space, and case does not count.
 * @param {string} text
 */
function plain(text) {
  return text.normalize().toLowerCase().replaceAll(/\s+/g, " ");
}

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

class Search {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.prefix = plain(model.onlyExport?.name ?? "");
    /** @type {Map<Row, {here: string[], served: string[]}>} Whole paths, as the page and as the server has them. */
    this.paths = new Map();
  }

  /**
   * @param {Row} row
   * @returns {{here: string[], served: string[]}}
   */
  pathsOf(row) {
    if (!row.parent) return { here: [""], served: [] };
    let paths = this.paths.get(row);
    if (!paths) {
      const above = this.pathsOf(row.parent);
      const slash = row.name.endsWith("/") ? "/" : "";
      const names = [isNamed(row) ? row.name : "", ...row.former.filter((name) => !name.includes("/")).map((name) => name + slash)].map(plain);
      const below = (/** @type {string[]} */ dirs) => dirs.flatMap((dir) => names.map((name) => dir + name)).slice(0, MOST_PATHS);
      paths = {
        here: [...below(above.here), ...row.former.filter((name) => name.includes("/")).map((path) => plain(path + slash))],
        served: row.served ? [plain(row.served.replace(/\/$/, "") + slash)] : below(above.served),
      };
      this.paths.set(row, paths);
    }
    return paths;
  }

  /**
   * The rows that match, with all that is inside them. Every path begins with
   * the export's, so that counts only if nothing below it matches.
   * @param {string} query
   * @returns {Set<Row>}
   */
  find(query) {
    const { prefix } = this;
    const typed = plain(query).trim();
    const unquoted = typed.replace(/^(["'])(.+)\1$/, "$2").replaceAll("\\ ", " ");
    const inside = (/** @type {Row} */ row) => this.pathsOf(row).here.map((path) => `/${path.startsWith(prefix) ? path.slice(prefix.length) : path}`);
    const whole = (/** @type {Row} */ row) => Object.values(this.pathsOf(row)).flat();
    for (const text of new Set([typed, unquoted])) {
      const pieces = text.split(/[*…]/); // The text report puts an ellipsis where it shortens a path.
      for (const pathsOf of prefix.startsWith(text) ? [whole] : [inside, whole]) {
        const found = this.model.rows.filter((row) => row.parent && pathsOf(row).some((path) => hasPieces(path, pieces)));
        if (found.length > 0) return new Set(found);
      }
    }
    return new Set();
  }
}

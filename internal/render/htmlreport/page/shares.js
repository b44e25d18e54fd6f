// The part of some rows that belongs to each client or process. The filters and the split both go by it.

/** @typedef {"client" | "process"} Sender */

/** @type {Sender[]} */
const SENDERS = ["client", "process"];
const NO_PROCESS = "(process not known)";

/**
 * The name of each actor's client or process.
 * @param {Actor[]} actors
 * @returns {Record<Sender, string[]>}
 */
function senderNames(actors) {
  const several = new Set(actors.filter(({ process }) => process).map(({ client }) => client)).size > 1;
  return {
    client: actors.map(({ client }) => client),
    process: actors.map(({ client, process }) => (process && several ? `${process} on ${client}` : process ?? NO_PROCESS)),
  };
}

/**
 * Makes a row for each name. Inside it are copies of the rows, which have only the marks of that name.
 * @param {Model} model
 * @param {Row[]} rows
 * @param {(actor: number) => string | undefined} nameOf With no name, an actor's marks are left out. With "", the copies keep their keys.
 */
function divide(model, rows, nameOf) {
  /**
   * @param {Row} row
   * @param {Row[]} children
   */
  const sharesOf = (row, children) => {
    /** @type {Map<string, Row>} */
    const shares = new Map();
    const share = (/** @type {string} */ name) => {
      const copy = shares.get(name) ?? { ...row, ...sumOf([]), key: name ? `${name}\n${row.key}` : row.key, children: [], marks: [], start: Number.MAX_VALUE };
      shares.set(name, copy);
      return copy;
    };
    for (const i of row.marks) {
      const name = nameOf(model.actor[i]);
      if (name !== undefined) model.addMark(share(name), i);
    }
    for (const child of children) {
      for (const [name, copy] of sharesOf(child, child.children)) {
        const parent = share(name);
        parent.children.push(copy);
        parent.start = Math.min(parent.start, copy.start);
        addTotals(parent, copy);
      }
    }
    return shares;
  };
  return [...sharesOf(model.rows[0], rows)].map(([name, row]) => ({ ...row, name, path: name, kind: KIND.sender, parent: model.rows[0] }));
}

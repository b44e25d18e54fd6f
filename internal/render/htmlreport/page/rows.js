// The elements of the list's lines.

/**
 * The wait, files, calls and data of some rows, as the columns show them.
 * @param {Row[]} rows
 */
function figures(rows) {
  const { wait, files, calls, read, written } = sumOf(rows);
  const oneFile = rows.length === 1 && rows[0].kind === KIND.file;
  return [wait > 0 ? duration(wait) : "-", oneFile ? "" : files > 0 ? count(files) : "-", count(calls), read + written > 0 ? bytes(read + written) : "-"];
}

/**
 * What a line is called: its directory, if the lines above do not show that, and its name.
 * @param {Item} item
 * @returns {[string, string]}
 */
function itemName({ row, rows, list }) {
  if (!row) return ["", `… ${count(rows.length)} more`];
  if (!row.parent?.parent || (list.parent && list.kind === KIND.group)) return ["", row.name];
  const named = row.kind === KIND.itself ? row.parent : row;
  return [named.parent?.path ?? "", named.name];
}

/**
 * @param {Item} item
 * @param {boolean} open
 */
function rowElement(item, open) {
  const { row, depth } = item;
  const [within, name] = itemName(item);
  const path = element("span", "path", ...(within ? [element("bdi", "within", within)] : []), element("bdi", "name", name));
  const former = row?.former.map((old) => (old.endsWith(`/${name.replace(/\/$/, "")}`) ? old : old.slice(old.lastIndexOf("/") + 1))) ?? [];
  if (former.length > 0) path.append(element("bdi", "former", `was ${former.join(", ")}`));
  const columns = figures(item.rows);
  const line = element("div", "line row", path, ...columns.map((figure) => element("span", "", figure)), element("canvas", ""));
  line.classList.toggle("more", !row);
  line.classList.toggle("unnamed", row !== undefined && !isNamed(row) && !canOpen(row) && name === row.name);
  line.style.setProperty("--depth", String(depth));
  line.tabIndex = -1;
  line.setAttribute("role", "treeitem");
  line.setAttribute("aria-level", String(depth + 1));
  line.setAttribute("aria-label", `${within}${name}, wait ${columns[0]}, calls ${columns[2]}`);
  if (row && canOpen(row)) line.setAttribute("aria-expanded", String(open));
  return line;
}

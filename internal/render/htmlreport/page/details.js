// The two boxes of details: one follows the pointer or the keys, and one stays where it can be copied.

/** @param {string[][]} blocks */
function detailElements(blocks) {
  return blocks.filter((lines) => lines.length > 0).flatMap((lines, i) => [
    ...(i > 0 ? [element("hr", "")] : []),
    ...lines.map((line) => element("p", "", line)),
  ]);
}

/**
 * Shows blocks of lines below a point, or above it if there is no room.
 * @param {string[][]} blocks
 * @param {number} x
 * @param {{top: number, bottom: number}} clear What the box must not cover.
 * @param {string} hint How to pin them.
 */
function showDetails(blocks, x, clear, hint) {
  const box = part(document, "#details", HTMLElement);
  box.replaceChildren(...detailElements(blocks), element("small", "faint", hint));
  box.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const below = clear.bottom + 4;
  box.style.left = `${clamp(x, 4, clientWidth - box.offsetWidth - 4)}px`;
  box.style.top = `${below + box.offsetHeight < clientHeight ? below : Math.max(clear.top - box.offsetHeight - 4, 0)}px`;
}

function hideDetails() {
  part(document, "#details", HTMLElement).hidden = true;
}

/** @param {string[][]} blocks */
function pinDetails(blocks) {
  hideDetails();
  part(document, "#pinned div", HTMLElement).replaceChildren(...detailElements(blocks));
  part(document, "#pinned output", HTMLElement).textContent = "";
  part(document, "#pinned", HTMLElement).hidden = false;
}

function isPinned() {
  return !part(document, "#pinned", HTMLElement).hidden;
}

function unpinDetails() {
  part(document, "#pinned", HTMLElement).hidden = true;
}

/** A browser may refuse the clipboard, as to a page that came over plain HTTP. The text is then selected. */
async function copyDetails() {
  const words = part(document, "#pinned div", HTMLElement);
  const status = part(document, "#pinned output", HTMLElement);
  try {
    await navigator.clipboard.writeText([...words.children].map((line) => line.textContent).join("\n"));
    status.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(words);
    status.textContent = "Press Ctrl+C or ⌘C to copy";
  }
}

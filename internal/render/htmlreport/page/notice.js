// The line above the lanes, which says why they show less than everything.

/**
 * What the search has found, and whether the zoom hides it.
 * @param {Timelines} t
 */
function searchNotice({ listing, model, view }) {
  const { query, tops, only, found } = listing;
  const quoted = `“${query}”`;
  const notice = { sentences: /** @type {string[]} */ ([]), elsewhere: false, outside: false };
  if (!query) return notice;
  if (tops.length > 0) {
    const inside = tops.some((row) => row.kind === KIND.group) ? `, with ${plural(sumOf(tops).files, "file")} in all` : "";
    const unseen = tops.filter((row) => !model.touches(row, view) && model.touches(row, ALL_TIME)).length;
    notice.sentences.push(`${quoted} matches ${plural(tops.length, "path")}${inside}.`);
    notice.outside = unseen > 0;
    if (notice.outside) notice.sentences.push(`${unseen < tops.length ? `The calls of ${count(unseen)} of them` : unseen > 1 ? "Their calls" : "Its calls"} lie outside the zoom.`);
  } else if (only && !only.some((row) => found.has(row))) {
    notice.sentences.push(`${quoted} is not among this finding's files.`);
  } else {
    notice.sentences.push(found.size > 0 ? `${quoted} matches only paths on which it made no call.` : `No path matches ${quoted}.`);
  }
  notice.elsewhere = tops.length === 0 && found.size > 0;
  if (model.hasOthers) notice.sentences.push("Files under “others” were not searched, as the page lacks their names.");
  return notice;
}

/** @param {Timelines} t */
function showNotice(t) {
  const { listing, model, root } = t;
  const search = searchNotice(t);
  const sentences = t.spot ? [t.spot.caption] : [];
  if (listing.chosen) {
    sentences.push(`Only the calls of ${listing.chosen} are drawn and counted.`);
    if (listing.tops.length === 0 && !listing.query) sentences.push("There are none here.");
  }
  if ((listing.chosen || listing.split) && model.hasOthers) sentences.push("The Files column leaves out the files under “others”.");
  const text = [...sentences, ...search.sentences].join(" ");
  const status = part(root, ".narrowed span", HTMLElement);
  if (status.textContent !== text) status.textContent = text; // A screen reader speaks each change.
  part(root, ".narrowed", HTMLElement).hidden = text === "";
  part(root, ".to-matches", HTMLElement).hidden = !search.outside;
  part(root, ".search-all", HTMLElement).hidden = !search.elsewhere;
}

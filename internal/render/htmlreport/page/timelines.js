// One capture's timelines: it keeps the elements in step with the listing and the view.

const PAINT_MARGIN = 600; // pixels off the screen, within which lanes are drawn

class Timelines {
  /** @param {HTMLElement} root */
  constructor(root) {
    /** @type {Data} */
    const data = JSON.parse(part(root, "script", HTMLScriptElement).text);
    this.root = root;
    this.spots = data.spots ?? [];
    this.model = new Model(data);
    this.listing = new Listing(this.model, data);
    this.view = new View(data.from, data.to, () => this.redraw());
    this.painter = new Painter(this.model, this.view);
    this.latency = new LatencyPlot(this.painter, data);

    this.board = part(root, ".board", HTMLElement);
    this.list = part(root, ".rows", HTMLElement);
    this.sumLine = part(root, ".sum", HTMLElement);
    this.latencyLine = part(root, ".latency", HTMLElement);
    const plotHeight = part(this.latencyLine, "canvas", HTMLElement).clientHeight;
    part(root, ".scale", HTMLElement).append(...this.latency.labels(plotHeight));
    this.search = part(root, ".search", HTMLInputElement);
    /** @type {Map<Element, Item>} */
    this.items = new Map();
    /** @type {Set<Element>} The lines whose lanes are up to date. */
    this.painted = new Set();
    this.frame = 0;
    /** @type {{spot: Spot, button: HTMLElement} | undefined} */
    this.shownSpot = undefined;
    this.relist();
  }

  /**
   * Makes the lines again.
   * @param {number} [focus] The line to put the keyboard on.
   */
  relist(focus) {
    const { listing } = this;
    this.items = new Map(listing.items().map((item) => [rowElement(item, item.row !== undefined && listing.open.has(item.row)), item]));
    this.list.replaceChildren(...this.items.keys());
    part(this.sumLine, "b", HTMLElement).textContent = listing.narrowed ? "All that match" : "Everything";
    figures(listing.tops).forEach((figure, i) => (this.sumLine.children[i + 1].textContent = figure));
    this.explainNarrowing();
    this.redraw();
    const line = this.list.children[focus ?? 0];
    if (line instanceof HTMLElement) {
      line.tabIndex = 0;
      if (focus !== undefined) line.focus({ preventScroll: true });
    }
  }

  explainNarrowing() {
    const { query, tops, only } = this.listing;
    const sentences = this.shownSpot ? [this.shownSpot.spot.caption] : [];
    if (query) {
      const files = sumOf(tops).files;
      const inside = tops.some((row) => row.kind === KIND.group) ? `, with ${plural(files, "file")} in all` : "";
      sentences.push(tops.length === 0 ? `No path matches “${query}”.` : `“${query}” matches ${plural(tops.length, "path")}${inside}.`);
      if (this.model.rows.some((row) => row.kind === KIND.others)) sentences.push("Files that have no row of their own were not searched.");
    }
    part(this.root, ".narrowed", HTMLElement).hidden = sentences.length === 0;
    part(this.root, ".narrowed span", HTMLElement).textContent = sentences.join(" ");
    part(this.root, ".layout-choice", HTMLElement).hidden = only !== undefined;
  }

  /** Lists what the search box and the other controls ask for. */
  refilter() {
    this.listing.query = this.search.value;
    this.listing.flat = part(this.root, ".layout", HTMLSelectElement).value === "flat";
    this.listing.sort = part(this.root, ".sort", HTMLSelectElement).value;
    this.listing.choose();
    this.relist();
  }

  /**
   * Shows the files and time of a finding or a run, or with no button everything again.
   * @param {HTMLElement} [button]
   */
  showSpot(button) {
    const spot = button && this.spots[Number(button.dataset.spot)];
    this.shownSpot?.button.removeAttribute("aria-current");
    button?.setAttribute("aria-current", "true");
    this.shownSpot = spot && { spot, button };
    this.search.value = "";
    this.listing.only = spot?.rows?.map((row) => this.model.rows[row]);
    this.view.band = spot;
    this.isolate("");
    if (spot) this.view.frame(spot);
    else this.view.showWhole();
    this.refilter();
    this.sumLine.focus({ preventScroll: true });
    if (spot) this.root.scrollIntoView();
  }

  /** @param {string} work The key of the only kind of work to draw, or "" for all. */
  isolate(work) {
    this.view.work = work;
    for (const button of parts(this.root, ".legend button")) button.setAttribute("aria-pressed", String(button.dataset.work === work));
    this.redraw();
  }

  /** @param {Element} line */
  toggle(line) {
    const item = this.items.get(line);
    if (!item || (item.row && item.row.kind !== KIND.group)) return;
    this.listing.toggle(item);
    this.relist([...this.items.keys()].indexOf(line));
  }

  /** @param {Element} line */
  rowsOf(line) {
    return this.items.get(line)?.rows ?? this.listing.tops;
  }

  /** @param {Element} line */
  describeLine(line) {
    const item = this.items.get(line);
    if (!item) return describeRows(this.model, this.listing.narrowed ? "All that match" : "Everything", this.listing.tops);
    return describeRows(this.model, item.row ? fullPath(this.model, item.row) : `${count(item.rows.length)} more: a click or Enter lists them`, item.rows);
  }

  retheme() {
    this.painter.colors = this.painter.readColors();
    this.redraw();
  }

  redraw() {
    const { from, to, span } = this.view;
    part(this.root, ".range", HTMLElement).textContent = `${clock(from, span / 100)} to ${clock(to, span / 100)}`;
    this.painted.clear();
    this.paintSoon();
  }

  paintSoon() {
    this.frame ||= requestAnimationFrame(() => this.paint(PAINT_MARGIN));
  }

  /** @param {number} margin */
  paint(margin) {
    this.frame = 0;
    const { painter, listing } = this;
    const lanes = parts(this.board, ".line").map((line) => {
      const canvas = part(line, "canvas", HTMLCanvasElement);
      return { line, canvas, box: canvas.getBoundingClientRect() };
    });
    for (const { line, canvas, box } of lanes) {
      const item = this.items.get(line);
      if (box.width < 1 || (item && (box.bottom < -margin || box.top > innerHeight + margin))) {
        if (this.painted.delete(line)) canvas.width = 0; // frees its memory
        continue;
      }
      if (this.painted.has(line)) continue;
      this.painted.add(line);
      const surface = painter.begin(canvas, box.width, box.height);
      if (item) painter.lane(surface, item.rows);
      else if (line === this.latencyLine) this.latency.draw(surface, listing.tops);
      else if (line === this.sumLine) part(line, "small", HTMLElement).textContent = `full height: ${painter.sum(surface, listing.tops)}`;
      else painter.axis(surface);
    }
  }
}

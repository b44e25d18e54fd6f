// One capture's timelines: it keeps the elements in step with the listing and the view.

const PAINT_MARGIN = 600; // pixels off the screen, within which lanes are drawn

/**
 * What the browser's history keeps.
 * @typedef {{spot: number, controls: string[], work: string, from: number, to: number}} State
 */

class Timelines {
  /** @param {HTMLElement} root */
  constructor(root) {
    /** @type {Data} */
    const data = JSON.parse(part(root, "script", HTMLScriptElement).text);
    this.root = root;
    this.spots = data.spots ?? [];
    this.model = new Model(data);
    this.listing = new Listing(this.model, data);
    this.view = new View(data.from, data.to, () => this.moved());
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
    /** @type {Spot | undefined} The finding or run on show. */
    this.spot = undefined;
    /** @type {string | undefined} The key of the row that the keys act on. */
    this.selected = undefined;
    /** @type {Timelines[]} Those that keep one zoom and one scale, this one among them. */
    this.sides = [this];
    this.controls = [...root.querySelectorAll("input"), ...root.querySelectorAll("select")];
    this.offerSenders();
    this.choice(".sort").value = data.sort;
    this.relist();
  }

  /** @param {string} selector */
  choice(selector) {
    return part(this.root, selector, HTMLSelectElement);
  }

  /** Fills the filters, and offers a filter and a split only where there is more than one to choose from. */
  offerSenders() {
    for (const by of SENDERS) {
      const names = [...new Set(this.model.senders[by])].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
      this.choice(`.${by}`).append(...names.map((name) => new Option(name, name)));
      part(this.root, `label:has(.${by})`, HTMLElement).hidden = names.length < 2;
      if (names.length < 2) part(this.root, `.split [value=${by}]`, HTMLElement).remove();
    }
    part(this.root, "label:has(.split)", HTMLElement).hidden = this.choice(".split").length < 2;
  }

  get selectedLine() {
    return parts(this.list, "[aria-selected=true]").at(0);
  }

  /** @param {Element | undefined} line Anything but a row clears the selection. */
  select(line) {
    this.selected = line && this.items.get(line)?.row?.key;
    for (const other of this.items.keys()) other.setAttribute("aria-selected", String(other === line));
  }

  /**
   * Makes the lines again.
   * @param {number} [focus] The line to put the keyboard on.
   */
  relist(focus) {
    const { listing } = this;
    this.items = new Map(listing.items().map((item) => [rowElement(item, item.row !== undefined && listing.open.has(item.row.key)), item]));
    this.list.replaceChildren(...this.items.keys());
    this.select([...this.items].find(([, { row }]) => row && row.key === this.selected)?.[0]);
    part(this.sumLine, "b", HTMLElement).textContent = this.sumName;
    figures(listing.tops).forEach((figure, i) => (this.sumLine.children[i + 1].textContent = figure));
    showNotice(this);
    this.redraw();
    const line = this.list.children[focus ?? 0];
    if (line instanceof HTMLElement) {
      line.tabIndex = 0;
      if (focus !== undefined) line.focus({ preventScroll: true });
    }
  }

  get sumName() {
    return this.listing.narrowed ? "All rows below" : "Everything";
  }

  /** Lists what the search box and the other controls ask for. */
  refilter() {
    const { listing } = this;
    listing.query = this.search.value.trim();
    listing.flat = this.choice(".layout").value === "flat";
    listing.sort = this.choice(".sort").value;
    listing.split = SENDERS.find((by) => by === this.choice(".split").value) ?? "";
    for (const by of SENDERS) listing.filter[by] = this.choice(`.${by}`).value;
    listing.choose();
    this.relist();
  }

  /**
   * Lists the files and shades the time of a finding or a run, or of none.
   * @param {number} index In spots.
   */
  takeSpot(index) {
    this.spot = this.spots[index];
    for (const button of parts(document, `[data-capture="${this.root.id}"]`)) button.setAttribute("aria-current", String(Number(button.dataset.spot) === index));
    this.listing.only = this.spot?.rows?.map((row) => this.model.rows[row]);
    this.view.band = this.spot;
    part(this.root, ".layout-choice", HTMLElement).hidden = this.listing.only !== undefined;
    this.refilter();
  }

  /** Keeps the search, and drops all else that narrows the list. */
  widen() {
    for (const by of SENDERS) this.choice(`.${by}`).value = "";
    this.takeSpot(-1);
  }

  /** @param {number} [index] In spots. With none it shows everything again. */
  showSpot(index = -1) {
    for (const control of [this.search, ...SENDERS.map((by) => this.choice(`.${by}`))]) control.value = "";
    this.isolate("");
    this.takeSpot(index);
    if (this.spot) this.view.frame(this.spot);
    else this.view.showWhole();
    this.sumLine.focus({ preventScroll: true });
    if (this.spot) this.root.scrollIntoView();
  }

  /** @returns {State} */
  state() {
    const { work, from, to } = this.view;
    return { spot: this.spot ? this.spots.indexOf(this.spot) : -1, controls: this.controls.map(({ value }) => value), work, from, to };
  }

  /** @param {State} state */
  restore({ spot, controls, work, from, to }) {
    this.controls.forEach((control, i) => (control.value = controls[i]));
    this.isolate(work);
    this.takeSpot(spot);
    this.view.show(from, to);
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
    if (!item || (item.row && !canOpen(item.row))) return;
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
    if (!item) return describeRows(this.model, this.sumName, this.listing.tops);
    return describeRows(this.model, item.row ? fullPath(this.model, item.row) : `${count(item.rows.length)} more rows: click here or press Enter to list them`, item.rows);
  }

  retheme() {
    this.painter.colors = this.painter.readColors();
    this.redraw();
  }

  /** Takes the other side of a diff along with the view. */
  moved() {
    for (const side of this.sides) {
      side.view.follow(this.view);
      showNotice(side);
    }
    this.redraw();
  }

  /** Whatever changes one side of a diff may change the scale of both. */
  redraw() {
    for (const side of this.sides) {
      const { from, to, span } = side.view;
      part(side.root, ".range", HTMLElement).textContent = `${clock(from, span / 100)} to ${clock(to, span / 100)}`;
      side.painted.clear();
      side.paintSoon();
    }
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
      if (line === this.sumLine) painter.full = Math.max(...this.sides.map((side) => side.painter.peak(side.listing.tops, box.width)));
      const surface = painter.begin(canvas, box.width, box.height);
      if (item) painter.lane(surface, item.rows);
      else if (line === this.latencyLine) this.latency.draw(surface, listing.tops);
      else if (line === this.sumLine) part(line, "small", HTMLElement).textContent = painter.sum(surface, listing.tops);
      else painter.axis(surface);
    }
  }
}

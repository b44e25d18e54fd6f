// Drawing the axis and the lanes. A letter stands over every colour, as in the text report.

const COLUMN = 3;
const LETTER_COLUMNS = 3;
const LETTER_HEIGHT = 13;
const LETTER_REPEAT = 48;
const LEAST_WAIT = 1e-3; // of a call that nobody waits for

/** @typedef {{g: CanvasRenderingContext2D, width: number, height: number}} Surface */

class Painter {
  /**
   * @param {Model} model
   * @param {View} view
   */
  constructor(model, view) {
    this.model = model;
    this.view = view;
    this.colors = this.readColors();
    /** The share of time spent waiting that fills a lane. */
    this.full = 1;
  }

  readColors() {
    const [ink, faint, rule, paper, accent] = ["--ink", "--faint", "--rule", "--paper", "--accent"].map((name) => themeColor(name));
    return { ink, faint, rule, paper, accent, works: this.model.works.map(({ key }) => themeColor("--work", key)) };
  }

  /**
   * Clears a canvas, and draws what lies behind every lane.
   * @param {HTMLCanvasElement} canvas
   * @param {number} width
   * @param {number} height
   * @returns {Surface}
   */
  begin(canvas, width, height) {
    const { view, colors } = this;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const g = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    g.scale(devicePixelRatio, devicePixelRatio);
    g.font = "11px system-ui, sans-serif";
    g.fillStyle = colors.rule;
    for (const time of view.ticks(width).times) g.fillRect(Math.round(view.xOf(time, width)), 0, 1, height);
    g.fillStyle = colors.accent;
    if (view.band) {
      const [left, right] = [view.band.from, view.band.to].map((time) => clamp(Math.round(view.xOf(time, width)), -2, width + 2));
      g.fillRect(left - 1, 0, 1, height);
      g.fillRect(right, 0, 1, height);
      g.globalAlpha = 0.09;
      g.fillRect(left, 0, right - left, height);
      g.globalAlpha = 1;
    }
    if (view.cursor !== undefined) g.fillRect(Math.round(view.xOf(this.model.from[view.cursor], width)) - 2, 0, 2, height);
    return { g, width, height };
  }

  /** @param {Surface} surface */
  axis({ g, width, height }) {
    const { step, times } = this.view.ticks(width);
    g.fillStyle = this.colors.faint;
    for (const time of times) {
      const [text, x] = [clock(time, step), this.view.xOf(time, width) + 4];
      if (x + g.measureText(text).width <= width) g.fillText(text, x, height - 9);
    }
  }

  /**
   * For each column that has a call, the share of its time spent waiting for each kind of work.
   * @param {Row[]} rows
   * @param {number} width
   */
  columns(rows, width) {
    const { model, view } = this;
    const scale = width / COLUMN;
    const last = Math.ceil(scale) - 1;
    /** @type {(Float32Array | undefined)[]} */
    const columns = new Array(last + 1).fill(undefined);
    model.eachMark(rows, view, (i) => {
      const from = view.xOf(model.from[i], scale);
      const to = Math.max(view.xOf(model.to[i], scale), from + 1e-6);
      const rate = (Math.max(model.wait[i], LEAST_WAIT) * scale) / view.span / (to - from);
      for (let at = Math.max(Math.floor(from), 0); at < to && at <= last; at++) {
        (columns[at] ??= new Float32Array(model.works.length))[model.work[i]] += rate * (Math.min(to, at + 1) - Math.max(from, at));
      }
    });
    return columns;
  }

  /**
   * The share of time spent waiting that a lane needs room for, to draw some rows.
   * @param {Row[]} rows
   * @param {number} width
   */
  peak(rows, width) {
    const peak = Math.max(0.01, ...this.columns(rows, width).map((column) => column?.reduce((a, b) => a + b) ?? 0));
    // A wait is spread evenly over its call, so where calls overlap a column can pass what is possible.
    return Math.min(roundUp(peak), this.model.clients);
  }

  /**
   * Draws the lane of all that is listed.
   * @param {Surface} surface
   * @param {Row[]} rows
   * @returns {string} What a full bar means.
   */
  sum(surface, rows) {
    const columns = this.columns(rows, surface.width);
    this.bars(surface, columns);
    this.letters(surface, columns);
    return `A full bar means ${this.full > 1 ? `${this.full} clients waiting at once` : `waiting ${Math.round(this.full * 100)}% of the time`}`;
  }

  /**
   * Draws one file's calls as blocks, or the wait of several as bars.
   * @param {Surface} surface
   * @param {Row[]} rows
   */
  lane(surface, rows) {
    const columns = this.columns(rows, surface.width);
    if (rows.length === 1 && !canOpen(rows[0]) && rows[0].kind !== KIND.others) this.blocks(surface, rows, columns);
    else this.bars(surface, columns);
    this.letters(surface, columns);
  }

  /**
   * @param {Surface} surface
   * @param {(Float32Array | undefined)[]} columns
   */
  bars({ g, height }, columns) {
    const room = height - LETTER_HEIGHT - 1;
    columns.forEach((column, at) => {
      if (!column) return;
      const share = column.reduce((a, b) => a + b);
      const tall = clamp((share / this.full) * room, 3, room);
      let y = height - 1;
      column.forEach((part, work) => {
        if (part === 0) return;
        y -= (tall * part) / share;
        g.fillStyle = this.colors.works[work];
        g.fillRect(at * COLUMN, y, COLUMN, (tall * part) / share);
      });
    });
  }

  /**
   * Calls too short to see share a column, which takes the colour of the costliest.
   * @param {Surface} surface
   * @param {Row[]} rows
   * @param {(Float32Array | undefined)[]} columns
   */
  blocks({ g, width, height }, rows, columns) {
    const { model, view, colors } = this;
    const [top, tall] = [LETTER_HEIGHT + 1, height - LETTER_HEIGHT - 3];
    columns.forEach((column, at) => {
      if (!column) return;
      g.fillStyle = colors.works[column.indexOf(Math.max(...column))];
      g.fillRect(at * COLUMN, top, COLUMN, tall);
    });
    model.eachMark(rows, view, (i) => {
      const [left, right] = [view.xOf(model.from[i], width), view.xOf(model.to[i], width)];
      if (left > 0 && right - left > 2 * COLUMN) g.clearRect(Math.floor(left / COLUMN) * COLUMN, top, 1, tall); // sets it apart from the call before
    });
  }

  /**
   * Writes the letter of what took the most wait, wherever that changes.
   * @param {Surface} surface
   * @param {(Float32Array | undefined)[]} columns
   */
  letters({ g, width }, columns) {
    const { works } = this.model;
    g.font = "11px ui-monospace, monospace";
    g.fillStyle = this.colors.ink;
    let written = { x: -Infinity, work: -1 };
    for (let at = 0; at < columns.length; at++) {
      if (!columns[at]) continue;
      const under = columns.slice(at, at + LETTER_COLUMNS);
      const waits = works.map((_, work) => under.reduce((sum, column) => sum + (column?.[work] ?? 0), 0));
      const work = waits.indexOf(Math.max(...waits));
      const x = Math.min(at * COLUMN, width - 7);
      if (work === written.work && x - written.x < LETTER_REPEAT) continue;
      g.fillText(works[work].letter, x, LETTER_HEIGHT - 2);
      written = { x, work };
      at += LETTER_COLUMNS - 1;
    }
  }
}

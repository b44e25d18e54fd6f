// The stretch of time on show, which all lanes of a capture share.

const SHORTEST_VIEW = 100;

class View {
  /**
   * @param {number} from
   * @param {number} to
   * @param {() => void} changed
   */
  constructor(from, to, changed) {
    const margin = Math.max((to - from) / 100, SHORTEST_VIEW);
    this.least = this.from = from - margin;
    this.most = this.to = to + margin;
    this.changed = changed;
    /** The key of the only kind of work to draw, or "". */
    this.work = "";
    /** @type {{from: number, to: number} | undefined} The time of a finding or a run. */
    this.band = undefined;
    /** @type {number | undefined} The mark that the keyboard is on. */
    this.cursor = undefined;
  }

  get span() {
    return this.to - this.from;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const span = clamp(to - from, SHORTEST_VIEW, this.most - this.least);
    this.from = clamp((from + to - span) / 2, this.least, this.most - span);
    this.to = this.from + span;
    this.changed();
  }

  /**
   * Shows as much as another view does, and as long after the first call.
   * @param {View} other
   */
  follow({ from, span, least }) {
    this.from = from - least + this.least;
    this.to = this.from + span;
  }

  showWhole() {
    this.show(this.least, this.most);
  }

  /**
   * Shows a range with some of what lies around it.
   * @param {{from: number, to: number}} range
   */
  frame({ from, to }) {
    const margin = (to - from) / 12;
    if (from <= to) this.show(from - margin, to + margin);
  }

  /**
   * @param {number} factor Below 1 zooms in.
   * @param {number} around The time that stays where it is.
   */
  zoom(factor, around) {
    factor = Math.max(factor, SHORTEST_VIEW / this.span);
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  /** @param {number} share Of the width. */
  pan(share) {
    this.show(this.from + share * this.span, this.to + share * this.span);
  }

  /**
   * @param {number} time
   * @param {number} width
   */
  xOf(time, width) {
    return ((time - this.from) / this.span) * width;
  }

  /**
   * @param {number} x
   * @param {number} width
   */
  timeAt(x, width) {
    return this.from + (x / width) * this.span;
  }

  /**
   * Round times, far enough apart for their labels.
   * @param {number} width
   */
  ticks(width) {
    const step = roundUp((this.span / width) * 80);
    const times = [];
    for (let n = Math.max(Math.ceil(this.from / step), 0); n * step <= this.to; n++) times.push(n * step);
    return { step, times };
  }
}

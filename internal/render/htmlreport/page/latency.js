// The latency plot: a dot for each mark, on a scale of powers of ten.

const PLOT_MARGIN = 8;
const MEAN_COLUMN = 10;
const FEW_DOTS = 1500;
const DOT_REACH = 14;

class LatencyPlot {
  /**
   * @param {Painter} painter
   * @param {Data} data
   */
  constructor(painter, { fastest, slowest }) {
    this.painter = painter;
    this.empty = slowest === 0;
    // At least two lines of the scale show.
    this.low = Math.floor(Math.log10(Math.max(fastest, 1)));
    this.high = Math.max(Math.log10(slowest), this.low + 1) + 0.1;
    /** @type {number[]} */
    this.lines = [];
    for (let power = this.low; !this.empty && power <= this.high; power++) this.lines.push(10 ** power);
    if (this.lines.length > 2) {
      this.low = Math.max(Math.log10(fastest) - 0.1, this.low);
      this.lines = this.lines.filter((micros) => micros >= 10 ** this.low);
    }
  }

  /**
   * @param {number} micros
   * @param {number} height
   */
  yOf(micros, height) {
    const share = Math.max(Math.log10(Math.max(micros, 1)) - this.low, 0) / (this.high - this.low);
    return height - PLOT_MARGIN - share * (height - 2 * PLOT_MARGIN);
  }

  /**
   * @param {Row[]} rows
   * @param {{width: number, height: number}} size
   */
  dots(rows, { width, height }) {
    const { model, view } = this.painter;
    /** @type {{mark: number, x: number, y: number}[]} */
    const dots = [];
    model.eachMark(rows, view, (mark) => {
      if (model.timed[mark] > 0 && model.from[mark] >= view.from) {
        dots.push({ mark, x: view.xOf(model.from[mark], width), y: this.yOf(model.slowest[mark], height) });
      }
    });
    return dots;
  }

  /**
   * The mark whose dot is nearest to a point, if any is near.
   * @param {Row[]} rows
   * @param {DOMRect} box
   * @param {number} x
   * @param {number} y
   */
  nearest(rows, box, x, y) {
    let [found, reach] = [/** @type {number | undefined} */ (undefined), DOT_REACH];
    for (const dot of this.dots(rows, box)) {
      const distance = Math.hypot(dot.x - x, dot.y - y);
      if (distance < reach) [found, reach] = [dot.mark, distance];
    }
    return found;
  }

  /**
   * @param {Surface} surface
   * @param {Row[]} rows
   */
  draw(surface, rows) {
    const { g, width, height } = surface;
    const { painter } = this;
    if (this.empty) {
      g.fillStyle = painter.colors.faint;
      g.fillText("Latency is unknown: the capture has no call with its reply.", 8, height / 2);
      return;
    }
    g.fillStyle = painter.colors.rule;
    for (const micros of this.lines) g.fillRect(0, Math.round(this.yOf(micros, height)), width, 1);
    const dots = this.dots(rows, surface);
    this.drawDots(surface, dots);
    this.drawMean(surface, dots);
  }

  /**
   * The labels of the scale.
   * @param {number} height
   */
  labels(height) {
    return this.lines.map((micros) => {
      const label = element("span", "", micros < 1e6 ? `${micros / 1e3} ms` : `${micros / 1e6} s`);
      label.style.top = `${this.yOf(micros, height)}px`;
      return label;
    });
  }

  /**
   * @param {Surface} surface
   * @param {ReturnType<LatencyPlot["dots"]>} dots
   */
  drawDots({ g, width, height }, dots) {
    const { model, colors } = this.painter;
    const size = dots.length > FEW_DOTS ? 2 : 4;
    const across = Math.ceil(width / 2) + 1;
    const taken = new Uint8Array(across * Math.ceil(height / 2 + 1));
    g.globalAlpha = 0.8;
    for (const { mark, x, y } of dots) {
      const at = (y >> 1) * across + (x >> 1);
      if (taken[at]) continue;
      taken[at] = 1;
      g.fillStyle = colors.works[model.work[mark]];
      g.fillRect((x & ~1) + 1 - size / 2, (y & ~1) + 1 - size / 2, size, size);
    }
    g.globalAlpha = 1;
  }

  /**
   * The line breaks where there were no calls. It leaves out those that an outage held up.
   * @param {Surface} surface
   * @param {ReturnType<LatencyPlot["dots"]>} dots
   */
  drawMean({ g, width, height }, dots) {
    const { model, colors } = this.painter;
    const columns = Array.from({ length: Math.floor(width / MEAN_COLUMN) + 1 }, () => ({ latency: 0, calls: 0, x: 0 }));
    for (const { mark, x } of dots) {
      if (model.works[model.work[mark]].key === "outage") continue;
      const column = columns[Math.floor(x / MEAN_COLUMN)];
      column.latency += model.latency[mark];
      column.calls += model.timed[mark];
      column.x += x * model.timed[mark];
    }
    g.beginPath();
    columns.forEach(({ latency, calls, x }, at) => {
      if (calls === 0) return;
      g[columns[at - 1]?.calls ? "lineTo" : "moveTo"](x / calls, this.yOf(latency / calls, height));
    });
    g.lineJoin = "round";
    g.strokeStyle = colors.paper;
    g.lineWidth = dots.length > FEW_DOTS ? 3.5 : 1;
    g.stroke();
    g.strokeStyle = colors.ink;
    g.lineWidth = 1.25;
    g.stroke();
  }
}

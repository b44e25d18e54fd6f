// Figures in words, as internal/format/units writes them.

/**
 * toFixed, but with an exact half rounded to even, as Go does.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const half = (value * 2 ** (decimals + 1)) % 2 === 1;
  const scale = 10 ** decimals;
  return (half ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(decimals);
}

/** @param {number} n */
function count(n) {
  return n.toLocaleString("en-US");
}

/**
 * @param {number} n
 * @param {string} noun
 */
function plural(n, noun) {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} micros */
function duration(micros) {
  if (micros === 0) return "0 s";
  if (micros < 1e5) return `${fixed((micros / 1e6) * 1e3, micros < 10 ? 3 : micros < 1e3 ? 2 : 1)} ms`;
  if (micros < 6e8) return `${fixed(micros / 1e6, micros < 1e7 ? 2 : 1)} s`;
  const seconds = Math.round(micros / 1e6);
  const hours = Math.floor(seconds / 3600);
  return `${hours > 0 ? `${hours}h` : ""}${Math.floor(seconds / 60) % 60}m${seconds % 60}s`;
}

/** @param {number} n */
function bytes(n) {
  let unit = 0;
  for (; n >= 999.5; unit++) n /= 1000;
  return `${fixed(n, unit > 0 && n < 9.95 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB", "PB", "EB"][unit]}`;
}

/**
 * A time since the first packet, with the decimals to tell apart times that differ by step.
 * @param {number} micros
 * @param {number} step
 */
function clock(micros, step) {
  const decimals = clamp(Math.ceil(6 - Math.log10(step) - 1e-9), 0, 6);
  return `${(Math.max(micros, 0) / 1e6).toFixed(decimals)} s`;
}

/**
 * The least of 1, 2, 5, 10 and so on, or 0.5, 0.2 and so on, that is at least x.
 * @param {number} x
 */
function roundUp(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * ([1, 2, 5].find((factor) => factor * power >= x) ?? 10);
}

/**
 * @param {number} x
 * @param {number} least
 * @param {number} most
 */
function clamp(x, least, most) {
  return Math.min(Math.max(x, least), most);
}

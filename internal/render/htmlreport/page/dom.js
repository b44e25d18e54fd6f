// Finding and making elements. Names from the wire only ever become text nodes.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function part(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page lacks ${selector}`);
  return found;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function parts(parent, selector) {
  return [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * A colour of the style sheet as a canvas needs it: with the theme applied.
 * @param {string} property
 * @param {string} [work]
 */
function themeColor(property, work = "") {
  const probe = document.body.appendChild(element("i", ""));
  probe.dataset.work = work;
  probe.style.color = `var(${property})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/**
 * How many pixels of an element's height are on the screen, or less than 0 by how far it is off it.
 * @param {Element} shown
 */
function visibleHeight(shown) {
  const { top, bottom } = shown.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0);
}

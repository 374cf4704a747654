// Builds and updates elements. Strings only ever become text nodes, so no post can become markup.

const SVG_TAGS = new Set(["svg", "path", "rect", "line", "circle"]);
const HANDLERS = ["onclick", "onchange", "oninput", "onsubmit"];

/** h("a.button", { href }, "text", child). Attributes are optional; false and null are left out of both. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element[name] = value;
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(rest));
  return element;
}

/** Makes `parent` hold `content`, changing as little as it can, so that focus and clicks survive live updates. */
export function patch(parent, content) {
  const wanted = nodes([content]);
  wanted.forEach((next, place) => {
    const key = next.dataset?.key;
    const old = key ? [...parent.children].find((child) => child.dataset.key === key) : parent.childNodes[place];
    if (!old || old.nodeName !== next.nodeName || old.dataset?.key !== key) {
      parent.insertBefore(next, parent.childNodes[place] ?? null);
      return;
    }
    if (old !== parent.childNodes[place]) parent.insertBefore(old, parent.childNodes[place]);
    if (old !== next) update(old, next);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = next.style.cssText; // the content security policy forbids the attribute
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) old[handler] = next[handler];
  patch(old, [...next.childNodes]);
}

function nodes(content) {
  return content.flat(Infinity).filter((item) => item !== false && item != null && item !== "")
    .map((item) => (item instanceof Node ? item : document.createTextNode(item)));
}

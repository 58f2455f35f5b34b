// Loads the installed plugin under Node, with as much of a window as it needs.

const fs = require("node:fs");
const path = require("node:path");
require("./stand_in.js");

class Element extends EventTarget {
  className = "";
  own = "";
  children = [];
  posted = [];
  contentWindow = { postMessage: (message, origin) => this.posted.push({ ...message, origin }) };

  constructor(tag) {
    super();
    this.tag = tag;
  }
  get textContent() {
    return [this.own, ...this.children.map((child) => child.textContent)].join(" ").trim();
  }
  set textContent(text) {
    this.own = text;
  }
  setAttribute(name, value) {
    this[name] = value;
  }
  appendChild(child) {
    this.children.push(Object.assign(child, { parent: this }));
    return child;
  }
  replaceChildren() {
    this.children = [];
  }
  remove() {
    this.parent.children = this.parent.children.filter((child) => child !== this);
  }
  querySelector(tag) {
    return this.children.map((child) => (child.tag === tag ? child : child.querySelector(tag))).find(Boolean) ?? null;
  }
  focus() {}
  click() {
    this.dispatchEvent(new Event("click"));
  }
}

/** Obsidian, just started on `vault`. Port 0 keeps the tests off the port that a user's own server has. */
function desktop(vault, { settings, ...options } = {}) {
  const timers = [];
  const window = Object.assign(new EventTarget(), {
    document: { body: new Element("body"), createElement: (tag) => new Element(tag) },
    setInterval: (work) => timers.push(work),
    clearInterval: (id) => (timers[id - 1] = null),
  });
  const source = fs.readFileSync(path.join(vault, ".obsidian/plugins/porism/main.js"), "utf8");
  const storage = { "porism-settings": JSON.stringify({ port: 0, ...settings }) };
  const app = standIn({ window, source, node: require, vault, storage, ...options });
  return Object.assign(app, {
    body: window.document.body,
    frame: () => app.sidebar().querySelector("iframe"),
    tick: () => Promise.all(timers.map((work) => work?.())),
    post: (details) => window.dispatchEvent(Object.assign(new Event("message"), details)),
  });
}

async function until(condition) {
  for (const deadline = Date.now() + 90_000; !(await condition()); ) {
    if (Date.now() > deadline) throw new Error(`Never true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

module.exports = { desktop, until };

// Draws the debt map. File and rule names are inserted only as text nodes, never as HTML.
"use strict";

/** @typedef {{path: string, churn: number, rules: Record<string, {count: number, line: number}>}} FileStats */
/** @typedef {{folder: string, summary: string, file: string, first_move: string}} Hotspot */
/** @typedef {{x: number, y: number, w: number, h: number}} Box */
/**
 * A tree node: a directory if it has children, otherwise a file.
 * @typedef {object} TreeNode
 * @property {string} name
 * @property {string} path
 * @property {number} count the number of violations
 * @property {number} churn the sum, over all violations, of the recent commits to the violation's file
 * @property {Map<string, number>} rules
 * @property {Map<string, TreeNode>} children
 */

/** @type {(id: string) => HTMLElement} */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {{project: string, days: number, rules: {rule: string, violations: number}[], spots: Hotspot[], files: FileStats[]}} */
const data = JSON.parse(getElement("data").textContent ?? "");

const HEAT_SCALE = [
  { from: 0, label: "0", fill: "#cfd8dc", text: "#1d2326" },
  { from: 0.5, label: "1", fill: "#fde9b0", text: "#2b2110" },
  { from: 1.5, label: "2–3", fill: "#fbbf6b", text: "#2b2110" },
  { from: 3.5, label: "4–7", fill: "#f0803c", text: "#211206" },
  { from: 7.5, label: "8–15", fill: "#cc3d24", text: "#ffffff" },
  { from: 15.5, label: "16 or more", fill: "#8a1620", text: "#ffffff" },
];
const TITLE_HEIGHT = 19;
const PADDING = 3;

/** @type {{directory: string, rule: string | null}} */
const view = { directory: "", rule: null };

/** @type {(number: number, noun: string) => string} */
const formatCount = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(tag: string, className: string, ...content: (Node | string)[]) => HTMLElement} */
function createElement(tag, className, ...content) {
  const created = document.createElement(tag);
  created.className = className;
  created.append(...content);
  return created;
}

/** Inserts a line break opportunity after each slash in `text`. @type {(text: string) => (Node | string)[]} */
const insertBreaks = (text) => text.replaceAll("`", "").split(/(?<=\/)/).flatMap((part) => [part, createElement("wbr", "")]);

/** @type {(className: string, change: Partial<typeof view>, ...content: (Node | string)[]) => HTMLElement} */
function createButton(className, change, ...content) {
  const created = createElement("button", className, ...content);
  created.onclick = () => {
    Object.assign(view, change);
    renderPage();
  };
  return created;
}

/** Builds the tree of the files and rules that `view` selects. @type {() => TreeNode} */
function buildTree() {
  /** @type {(name: string, path: string) => TreeNode} */
  const createNode = (name, path) => ({ name, path, count: 0, churn: 0, rules: new Map(), children: new Map() });
  const root = createNode("", view.directory);
  for (const file of data.files.filter(({ path }) => path.startsWith(view.directory))) {
    const ruleStats = Object.entries(file.rules).filter(([rule]) => (view.rule ?? rule) === rule);
    if (ruleStats.length === 0) continue;
    const ancestors = [root];
    for (const name of file.path.slice(view.directory.length).match(/[^/]+\/?/g) ?? []) {
      const parent = ancestors[ancestors.length - 1];
      const child = parent.children.get(name) ?? createNode(name, parent.path + name);
      parent.children.set(name, child);
      ancestors.push(child);
    }
    for (const item of ancestors) {
      for (const [rule, { count }] of ruleStats) {
        item.count += count;
        item.churn += count * file.churn;
        item.rules.set(rule, (item.rules.get(rule) ?? 0) + count);
      }
    }
  }
  return root;
}

/** Replaces a directory that has a single child with that child. @type {(item: TreeNode) => TreeNode} */
function collapseChain(item) {
  const [onlyChild] = item.children.values();
  return item.children.size === 1 ? collapseChain({ ...onlyChild, name: item.name + onlyChild.name }) : item;
}

/**
 * Squarified treemap layout: fills `box` with rows along its shorter side, extending a row while its worst aspect ratio improves.
 * @type {(items: TreeNode[], box: Box) => [TreeNode, Box][]}
 */
function computeLayout(items, { x, y, w, h }) {
  items.sort((a, b) => b.count - a.count);
  const scale = (w * h) / items.reduce((sum, item) => sum + item.count, 0);
  /** @type {[TreeNode, Box][]} */
  const tiles = [];
  for (let start = 0; start < items.length; ) {
    const side = Math.min(w, h);
    let [end, area, worstAspect] = [start, 0, Infinity];
    for (; end < items.length; end++) {
      const smallest = items[end].count * scale;
      const square = ((area + smallest) / side) ** 2;
      const aspect = Math.max((items[start].count * scale) / square, square / smallest);
      if (aspect > worstAspect) break;
      [area, worstAspect] = [area + smallest, aspect];
    }
    const [depth, isVertical] = [area / side, w >= h];
    let offset = 0;
    for (const item of items.slice(start, end)) {
      const length = (item.count * scale) / depth;
      tiles.push([item, isVertical ? { x, y: y + offset, w: depth, h: length } : { x: x + offset, y, w: length, h: depth }]);
      offset += length;
    }
    [x, y, w, h] = isVertical ? [x + depth, y, w - depth, h] : [x, y + depth, w, h - depth];
    start = end;
  }
  return tiles;
}

/** @type {(item: TreeNode) => string} */
function describeNode(item) {
  const edits = Math.round(item.churn / item.count);
  const churn = item.children.size ? `about ${formatCount(edits, "commit")} a file` : formatCount(edits, "commit");
  const rules = [...item.rules].sort((a, b) => b[1] - a[1]).map(([rule, count]) => `${count} × ${rule}`);
  return [item.path, `${formatCount(item.count, "violation")}, ${churn}`, ...rules.slice(0, 8)].join("\n");
}

/** @type {(parent: TreeNode, area: Box, fragment: DocumentFragment) => void} */
function drawTiles(parent, area, fragment) {
  for (const [item, box] of computeLayout([...parent.children.values()].map(collapseChain), area)) {
    const { x, y, w, h } = box;
    if (w < 1 || h < 1) continue;
    const isOpen = item.children.size > 0 && w > 130 && h > 100;
    const tile = createButton(isOpen ? "tile open" : "tile", { directory: item.path.replace(/[^/]*$/, "") });
    tile.style.cssText = `left: ${x}px; top: ${y}px; width: ${w}px; height: ${h}px`;
    tile.ariaLabel = describeNode(item);
    fragment.append(tile);
    if (isOpen) {
      tile.append(createElement("span", "", `${item.name} ${item.count.toLocaleString("en")}`));
      drawTiles(item, { x: x + PADDING, y: y + TITLE_HEIGHT, w: w - 2 * PADDING, h: h - TITLE_HEIGHT - PADDING }, fragment);
      continue;
    }
    const heat = HEAT_SCALE.findLast(({ from }) => item.churn / item.count >= from) ?? HEAT_SCALE[0];
    Object.assign(tile.style, { background: heat.fill, color: heat.text });
    if (w > 46 && h > 19) tile.append(createElement("span", "", item.children.size ? item.name : item.name.replace(/.*\//, "")));
    if (w > 46 && h > 36) tile.append(createElement("span", "", item.count.toLocaleString("en")));
  }
}

/** @type {() => void} */
function renderPage() {
  const names = view.directory.match(/[^/]+\//g) ?? [];
  const breadcrumbs = names.map((name, depth) => createButton("", { directory: names.slice(0, depth + 1).join("") }, name));
  getElement("breadcrumbs").replaceChildren(createButton("", { directory: "" }, `${data.project}/`), ...breadcrumbs);

  const rules = data.rules.map(({ rule, violations }) => {
    const [isSelected, bar] = [view.rule === rule, createElement("i", "")];
    bar.style.width = `${(100 * violations) / data.rules[0].violations}%`;
    const row = createButton("rule", { rule: isSelected ? null : rule }, createElement("b", "", violations.toLocaleString("en")), rule, bar);
    row.ariaPressed = String(isSelected);
    return row;
  });
  getElement("rules").replaceChildren(...rules);

  const [root, map, tiles] = [buildTree(), getElement("map"), document.createDocumentFragment()];
  drawTiles(root, { x: 0, y: 0, w: map.clientWidth, h: map.clientHeight }, tiles);
  map.replaceChildren(root.count > 0 ? tiles : createElement("p", "muted", "No violations here."));
  getElement("tooltip").hidden = true;
}

/** @type {(event: MouseEvent) => void} */
function showTooltip({ target, clientX, clientY }) {
  const [tooltip, tile] = [getElement("tooltip"), target instanceof Element ? target.closest(".tile") : null];
  tooltip.hidden = !tile;
  tooltip.replaceChildren(...insertBreaks(tile?.ariaLabel ?? ""));
  tooltip.style.left = `${Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
  tooltip.style.top = `${Math.min(clientY + 16, innerHeight - tooltip.offsetHeight - 8)}px`;
}

const total = data.rules.reduce((sum, { violations }) => sum + violations, 0);
document.title = getElement("title").textContent = `Debt map of ${data.project}`;
getElement("summary").textContent =
  `${formatCount(total, "violation")} of ${formatCount(data.rules.length, "rule")} in ${formatCount(data.files.length, "file")}`;
getElement("legend").append(`Area: violations. Color: commits to the file in the last ${data.days} days of activity.`);
for (const { fill, label } of HEAT_SCALE) {
  const swatch = createElement("i", "");
  swatch.style.background = fill;
  getElement("legend").append(createElement("span", "", swatch, label));
}
data.spots.forEach(({ folder, summary, first_move }, index) => {
  const parts = [createElement("b", "", `${index + 1}. ${folder}`), createElement("span", "muted", summary), createElement("span", "", ...insertBreaks(first_move))];
  getElement("hotspots").append(createButton("hotspot", { directory: folder.replace(/^\.\/|\*$/g, ""), rule: null }, ...parts));
});
addEventListener("mousemove", showTooltip);
addEventListener("resize", renderPage);
renderPage();

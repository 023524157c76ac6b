"use strict";
// The model's words reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { nodes, attributes } = content;
const root = nodes[0];
for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.children = [];
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  node.place = node.parent ? node.parent.children.push(node) : 1;
}

function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function paint(element, colours = []) {
  ["--colour", "--text", "--tint"].forEach((name, at) =>
    element.style.setProperty(name, colours[at] ?? ""));
}

const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function pathTo(node) {
  const path = [];
  for (; node; node = node.parent) path.push(node);
  return path.reverse();
}

// An edge's condition sums up all the tests on its attribute so far, so the last one stands.
function ruleOf(node) {
  const steps = pathTo(node).slice(1).map((step) => [step.parent.attribute, step.condition]);
  const tests = [...new Map(steps).values()].join(" and ") || "true";
  return node.children.length ? `if ${tests}, ask ${node.heading}` : `if ${tests} then ${node.then}`;
}

// ---- Pan and zoom

const view = byId("view"), sheet = byId("sheet");
const MARGIN = 24, LEAST_ZOOM = 0.05, MOST_ZOOM = 4, LEAST_LEGIBLE_ZOOM = 0.6;
const camera = { x: 0, y: 0, zoom: 1 };
let extent = { width: 0, height: 0 };

function pan(dx, dy) {
  camera.x += dx;
  camera.y += dy;
  sheet.style.transform = `translate(${camera.x}px, ${camera.y}px) scale(${camera.zoom})`;
}

function zoom(factor, x = view.clientWidth / 2, y = view.clientHeight / 2) {
  const change = Math.min(Math.max(camera.zoom * factor, LEAST_ZOOM), MOST_ZOOM) / camera.zoom;
  camera.zoom *= change;
  pan((x - camera.x) * (1 - change), (y - camera.y) * (1 - change));
}

// Show the whole tree or, if that needs less than `leastZoom`, the part round its root.
function fit(leastZoom = 0) {
  const width = view.clientWidth - 2 * MARGIN, height = view.clientHeight - 2 * MARGIN;
  const whole = Math.min(width / extent.width, height / extent.height, 1.25);
  camera.zoom = whole >= leastZoom ? Math.max(whole, LEAST_ZOOM) : 0.9;
  const spare = height - extent.height * camera.zoom;
  const centred = height / 2 - root.y * camera.zoom;
  camera.x = MARGIN + Math.max((width - extent.width * camera.zoom) / 2, 0);
  camera.y = MARGIN + (spare >= 0 ? spare / 2 : Math.min(Math.max(centred, spare), 0));
  pan(0, 0);
}

function bringIntoView(node) {
  const shift = (start, size, room) =>
    Math.max(MARGIN - start, Math.min(0, room - MARGIN - start - size));
  const { x, y, zoom } = camera, { lead, width, height } = node.size;
  pan(shift(x + (node.x - lead) * zoom, (lead + width) * zoom, view.clientWidth),
      shift(y + (node.y - height / 2) * zoom, height * zoom, view.clientHeight));
}

view.addEventListener("wheel", (event) => {
  event.preventDefault();
  const box = view.getBoundingClientRect(), unit = event.deltaMode ? 20 : 1;
  if (!event.ctrlKey && !event.metaKey) return pan(-event.deltaX * unit, -event.deltaY * unit);
  const step = Math.min(Math.max(event.deltaY * unit, -25), 25);
  zoom(Math.exp(-step / 100), event.clientX - box.left, event.clientY - box.top);
}, { passive: false });

let grip = null;
view.addEventListener("pointerdown", (event) => {
  if (event.isPrimary && event.button === 0) grip = event;
});
view.addEventListener("pointermove", (event) => {
  if (event.pointerId !== grip?.pointerId || !event.buttons) return;
  const dx = event.clientX - grip.clientX, dy = event.clientY - grip.clientY;
  if (!view.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;
  view.setPointerCapture(event.pointerId);  // This also keeps a drag from ending as a click.
  view.classList.add("dragging");
  pan(dx, dy);
  grip = event;
});
view.addEventListener("lostpointercapture", () => view.classList.remove("dragging"));

// ---- The tree. A node gets its elements only once it is in view.

const CURVE = 56, ROW_GAP = 12, ANSWER_GAP = 4;
let shown = [], current = root, marked = new Set(), openedForMarks = [];

function build(node) {
  const item = make("div", node.children.length ? "item" : "item leaf"), card = make("div", "card");
  card.append(make("div", "heading", node.heading));
  if (node.bar.length) {
    const bar = card.appendChild(make("div", "bar"));
    for (const [flex, background] of node.bar) {
      Object.assign(bar.appendChild(make("span")).style, { flex, background });
    }
  }
  card.append(...node.remarks.map((remark) => make("div", "", remark)));
  if (node.children.length) {
    card.append(make("div", "hidden-leaves", `+ ${counted(node.leaves, "leaf", "leaves")}`));
  }
  if (node.changed) {
    card.append(make("div", "change", node.children.length ? `${node.changed} changed` : "changed"));
  }
  if (node.colours) paint(item, node.colours);
  if (node.parent) {
    item.append(make("div", "answer", node.answer));
    node.branch = document.createElementNS("http://www.w3.org/2000/svg", "path");
    node.branch.setAttribute("stroke", node.line[0]);
    node.branch.style.setProperty("--thickness", `${node.line[1]}px`);
  }
  item.append(card);
  item.setAttribute("role", "treeitem");
  item.setAttribute("aria-level", node.depth + 1);
  item.setAttribute("aria-posinset", node.place);
  item.setAttribute("aria-setsize", node.parent?.children.length ?? 1);
  Object.assign(item, { tabIndex: -1, node });
  node.item = item;
}

function openNodes() {
  const found = [], pending = [root];
  while (pending.length) {
    const node = pending.pop();
    found.push(node);
    if (node.open) pending.push(...node.children.slice().reverse());
  }
  return found;
}

// Elements stay in preorder, and those that stay in view are not touched, so they keep the focus.
function attach(wanted) {
  const kept = new Set(wanted);
  for (const node of shown.filter((each) => !kept.has(each))) {
    node.item.remove();
    node.branch.remove();
  }
  let previous = null;
  for (const node of wanted) {
    if (!node.item) build(node);
    if (!node.item.isConnected) {
      previous ? previous.item.after(node.item) : byId("tree").append(node.item);
      if (node.branch) byId("branches").append(node.branch);
    }
    if (node.children.length && node.item.getAttribute("aria-expanded") !== `${node.open}`) {
      node.item.setAttribute("aria-expanded", node.open);
      node.size = null;
    }
    previous = node;
  }
  shown = wanted;
  for (const node of shown) {
    const { offsetLeft: lead, offsetWidth: width } = node.size ? {} : node.item.lastChild;
    node.size ??= { lead, width, height: node.item.offsetHeight };
  }
}

// Each level is a column of answers and one of cards, and each subtree has its own band of rows.
function arrange() {
  const columns = [];
  for (const { depth, size } of shown) {
    const { lead = 0, width = 0 } = columns[depth] ?? {};
    columns[depth] = { lead: Math.max(lead, size.lead), width: Math.max(width, size.width) };
  }
  let right = -CURVE;
  for (const column of columns) {
    column.x = right + CURVE + column.lead;
    right = column.end = column.x + column.width;
  }
  const upward = shown.slice().reverse();
  for (const node of upward) {
    node.inner = node.open ? node.children.reduce((sum, child) => sum + child.band, 0) : 0;
    node.band = Math.max(node.inner, node.size.height + ROW_GAP);
  }
  root.top = 0;
  for (const node of shown.filter((each) => each.open)) {
    let top = node.top + (node.band - node.inner) / 2;
    for (const child of node.children) [child.top, top] = [top, top + child.band];
  }
  for (const node of upward) {
    const half = (node.size.height + ROW_GAP) / 2;
    const between = node.open ? (node.children[0].y + node.children.at(-1).y) / 2 : 0;
    node.x = columns[node.depth].x;
    node.y = Math.min(Math.max(between, node.top + half), node.top + node.band - half);
  }
  for (const node of shown) place(node, columns[node.depth - 1]?.end);
  extent = { width: right, height: root.band };
}

function place(node, bend) {
  const { x, y, size, parent } = node;
  node.item.style.left = `${x - size.lead}px`;
  node.item.style.top = `${Math.round(y - size.height / 2)}px`;
  if (!parent) return;
  const middle = bend + CURVE / 2, arrival = bend + CURVE - ANSWER_GAP;
  node.branch.setAttribute("d", `M${parent.x + parent.size.width},${parent.y}H${bend}` +
    `C${middle},${parent.y} ${middle},${y} ${arrival},${y}H${x - size.lead - ANSWER_GAP}` +
    `M${x - ANSWER_GAP},${y}H${x}`);
}

function refresh() {
  const wanted = openNodes();
  if (wanted.length !== shown.length || wanted.some((node, at) => node !== shown[at])) {
    attach(wanted);
    arrange();
  }
  sheet.classList.toggle("marking", marked.size > 0);
  for (const node of shown) {
    node.item.classList.toggle("marked", marked.has(node));
    node.branch?.classList.toggle("marked", marked.has(node));
  }
  select(pathTo(current).find((node) => !node.open) ?? current);
}

function select(node) {
  current.item.tabIndex = -1;
  current = node;
  node.item.tabIndex = 0;
  const place = node.parent || !node.children.length ? ruleOf(node) : node.heading;
  byId("facts").textContent = `${place}\n${node.facts.join(" · ")}`;
}

function moveTo(node) {
  if (!node) return;
  node.item.focus({ preventScroll: true });
  bringIntoView(node);
}

// The node stays where it is on the screen, while the rest moves round it.
function setOpen(node, open) {
  if (!node.children.length) return;
  const { x, y } = node;
  node.open = open;
  openedForMarks = [];
  refresh();
  pan((x - node.x) * camera.zoom, (y - node.y) * camera.zoom);
  if (open) [node.children[0], node].forEach(bringIntoView);
}

// Light some nodes and the paths to them. What hides them stays open until others are lit.
function mark(ends) {
  marked = new Set(ends.flatMap(pathTo));
  if (ends.length) {
    for (const node of openedForMarks) node.open = false;
    openedForMarks = [...marked].map((node) => node.parent).filter((node) => node && !node.open);
    for (const node of openedForMarks) node.open = true;
  }
  refresh();
  if (ends.length) {
    select(ends[0]);
    bringIntoView(ends[0]);
  }
}

const STEP = 80, ZOOM_STEP = 1.25;
const PANS = { ArrowLeft: [STEP, 0], ArrowRight: [-STEP, 0], ArrowUp: [0, STEP], ArrowDown: [0, -STEP] };
const TREE_KEYS = {
  ArrowDown: (node) => moveTo(shown[shown.indexOf(node) + 1]),
  ArrowUp: (node) => moveTo(shown[shown.indexOf(node) - 1]),
  ArrowRight: (node) => (node.open ? moveTo(node.children[0]) : setOpen(node, true)),
  ArrowLeft: (node) => (node.open ? setOpen(node, false) : moveTo(node.parent)),
  Home: () => moveTo(root),
  End: () => moveTo(shown.at(-1)),
  Enter: (node) => setOpen(node, !node.open),
  " ": (node) => setOpen(node, !node.open),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: () => fit(),
};

byId("tree").addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !TREE_KEYS[event.key]) return;
  event.preventDefault();
  event.shiftKey && PANS[event.key] ? pan(...PANS[event.key]) : TREE_KEYS[event.key](current);
});
byId("tree").addEventListener("focusin", ({ target }) => {
  select(target.node);
  if (target.matches(":focus-visible")) bringIntoView(target.node);
});
byId("tree").addEventListener("click", ({ target }) => {
  const { node } = target.closest(".item");
  setOpen(node, !node.open);
});

function openAll(open) {
  for (const node of nodes) node.open = node.children.length > 0 && (open || node === root);
  openedForMarks = [];
  refresh();
  fit(LEAST_LEGIBLE_ZOOM);
}

byId("open-all").onclick = () => openAll(true);
byId("fold-all").onclick = () => openAll(false);
byId("zoom-in").onclick = () => zoom(ZOOM_STEP);
byId("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
byId("fit").onclick = () => fit();

// ---- Tracing a row. A value is a point: a category's index, a number, or days from 1970.

const MISSING = NaN, DAY = 86400000, DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const form = byId("trace"), verdict = byId("verdict");

function addField(attribute) {
  const input = make(attribute.values ? "select" : "input");
  if (attribute.values) {
    input.append(new Option(attribute.blank, ""));
    attribute.values.forEach((text, index) => input.append(new Option(text, index)));
  } else {
    input.type = attribute.kind === "date" ? "date" : "text";
    input.placeholder = attribute.blank;
  }
  Object.assign(input, { name: attribute.name, value: attribute.given });
  const label = byId("fields").appendChild(make("label"));
  label.append(make("span", "", attribute.name), input);
  Object.assign(attribute, { input, label });
}

// The field's point, or the reason why it has none.
function read({ input, name, kind, values, nullable, extent, declaration, default: usual }) {
  const text = input.value.trim();
  if (!text && nullable) return { point: MISSING };
  if (!text) return usual === null ? { lack: `Fill in ${name} to go on.` } : { point: usual };
  if (values) return { point: Number(text) };
  const point = kind === "date" ? input.valueAsNumber / DAY : DECIMAL.test(text) ? Number(text) : NaN;
  const fits = point >= extent[0] && point <= extent[1] && (kind === "number" || point % 1 === 0);
  return fits ? { point } : { fault: `${text} does not fit ${declaration}.` };
}

function passes({ missing, members, spans }, point) {
  if (Number.isNaN(point)) return missing;
  if (members) return ((BigInt(members) >> BigInt(point)) & 1n) === 1n;
  return spans.some(([low, high]) => point > (low ?? -Infinity) && point <= (high ?? Infinity));
}

function showVerdict(text, leaf, cells = [], path = []) {
  verdict.textContent = text;
  paint(verdict, leaf?.colours);
  leaf ? (verdict.dataset.outcome = leaf.outcome) : delete verdict.dataset.outcome;
  const asked = new Set(path.map((node) => node.attribute));
  attributes.forEach(({ input, label }, at) => {
    input.setAttribute("aria-invalid", Boolean(cells[at]?.fault));
    input.classList.toggle("blank", !input.value || !cells.length);
    label.classList.toggle("asked", asked.has(at));
  });
}

function trace() {
  const cells = attributes.map(read), fault = cells.find((cell) => cell.fault)?.fault;
  let node = root;
  while (node.children.length && "point" in cells[node.attribute]) {
    const { point } = cells[node.attribute];
    node = node.children.find((child) => passes(child.test, point));
  }
  const trouble = fault ?? cells[node.attribute]?.lack;
  showVerdict(trouble ?? `${content.target}: ${node.outcome}`, trouble ? null : node, cells, pathTo(node));
  chooseRule(null);
  mark([node]);
}

function stopTracing() {
  showVerdict("Fill in a field to follow a row down the tree.");
  chooseRule(null);
  mark([]);
}

form.addEventListener("input", trace);
form.addEventListener("reset", stopTracing);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  trace();
});

// ---- The rules

// The browser lays out only those batches of rules that are in view.
const RULE_BATCH = 50;
const ruleList = byId("rules"), options = [];
let chosenRule = null;

function addRules() {
  const rules = content.rules ?? nodes.flatMap((node, at) =>
    node.children.length ? [] : [{ text: ruleOf(node), leaves: [at] }]);
  byId("rules-title").textContent =
    counted(rules.length, "rule", "rules") + (content.rules ? "" : ", one for each path");
  for (const { text, leaves } of rules) {
    if (options.length % RULE_BATCH === 0) ruleList.appendChild(make("ul")).role = "presentation";
    const option = ruleList.lastChild.appendChild(make("li", "", text));
    Object.assign(option, { tabIndex: -1, leaves: leaves.map((at) => nodes[at]) });
    option.setAttribute("role", "option");
    option.style.setProperty("--colour", option.leaves[0].colours[0]);
    options.push(option);
  }
  options[0].tabIndex = 0;
}

function chooseRule(option) {
  chosenRule?.removeAttribute("aria-selected");
  chosenRule = option;
  if (!option) return;
  ruleList.querySelector('[tabindex="0"]').tabIndex = -1;
  option.tabIndex = 0;
  option.setAttribute("aria-selected", true);
  mark(option.leaves);
}

const RULE_KEYS = {
  ArrowDown: (option) => options[options.indexOf(option) + 1],
  ArrowUp: (option) => options[options.indexOf(option) - 1],
  Home: () => options[0],
  End: () => options.at(-1),
};

ruleList.addEventListener("focusin", ({ target }) => target.leaves && chooseRule(target));
ruleList.addEventListener("click", ({ target }) => target.leaves && chooseRule(target));
ruleList.addEventListener("keydown", (event) => {
  if (!RULE_KEYS[event.key]) return;
  event.preventDefault();
  RULE_KEYS[event.key](event.target)?.focus();
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  chooseRule(null);
  mark([]);
});

// ---- Start

for (const [name, colour] of content.key) paint(byId("key").appendChild(make("li", "", name)), [colour]);
attributes.forEach(addField);
addRules();
stopTracing();
fit(LEAST_LEGIBLE_ZOOM);
if (content.tracing) trace();

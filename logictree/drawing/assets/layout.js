// The cards: their elements, their places, and the branches between them.

const CURVE = 56, ROW_GAP = 12, LEVEL_GAP = 22, ANSWER_GAP = 4, ACCENT = "#c2185b";
// Of a larger tree, only the cards in view get elements. If those are too many, they are painted.
const MOST_ELEMENTS = 1000;
let shown = [], attached = [], extent, isDownward = false;

function itemFor(node) {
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
    item.setAttribute("aria-expanded", node.open);
  }
  if (node.changed) {
    card.append(make("div", "change", node.children.length ? `changes in ${counted(node.changed, "leaf", "leaves")}` : "holds changed rows"));
  }
  if (node.colours) paint(item, node.colours);
  if (node.parent) item.append(make("div", "answer", node.answer));
  item.append(card);
  item.setAttribute("role", "treeitem");
  item.setAttribute("aria-level", node.depth + 1);
  item.setAttribute("aria-posinset", node.place);
  item.setAttribute("aria-setsize", node.parent?.children.length ?? 1);
  return Object.assign(item, { node });
}

// A card has one size when it is open and another when it is folded.
function measure(some) {
  const items = some.map(itemFor);
  byId("ruler").append(...items);
  for (const { node, lastChild: card, offsetHeight: height } of items) {
    node.sizes[node.open] = { lead: card.offsetLeft, width: card.offsetWidth, height };
  }
  byId("ruler").replaceChildren();
}

// Each level is a column of answers and one of cards, and each subtree has its own band of rows.
function arrangeRightward() {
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
    node.inner = node.open ? sum(node.children, (child) => child.band) : 0;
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
    node.y = clamp(between, node.top + half, node.top + node.band - half);
    node.bend = columns[node.depth - 1]?.end;
  }
  [isDownward, extent] = [false, boxRound(shown)];
}

// One path runs down the view with its siblings beside it. Cards are wide, so this is far shorter.
function arrangeDownward(path) {
  let top = 0;
  for (const step of path) {
    const row = [step, ...(step.parent?.children.filter((node) => node !== step) ?? [])];
    let left = -step.size.lead, height = 0;
    for (const node of row) {
      [node.x, node.y, node.bend] = [left + node.size.lead, top + node.size.height / 2, top];
      left = node.x + node.size.width + 2 * LEVEL_GAP;
      height = Math.max(height, node.size.height);
    }
    top += height + LEVEL_GAP;
  }
  [isDownward, extent] = [true, boxRound(shown)];
}

function traceBranch(pen, { x, y, size, bend, parent }) {
  if (isDownward) {
    const [from, to, lane] = [parent.x + 30, x + 30, bend - LEVEL_GAP / 2];
    pen.moveTo(from, parent.y);
    for (const corner of [[from, lane], [to, lane], [to, y]]) pen.lineTo(...corner);
    return;
  }
  const middle = bend + CURVE / 2;
  pen.moveTo(parent.x + parent.size.width, parent.y);
  pen.lineTo(bend, parent.y);
  pen.bezierCurveTo(middle, parent.y, middle, y, bend + CURVE - ANSWER_GAP, y);
  pen.lineTo(x - size.lead - ANSWER_GAP, y);
  pen.moveTo(x - ANSWER_GAP, y);
  pen.lineTo(x, y);
}

// Elements stay in preorder, and those that stay in view are not moved, so they keep the focus.
function attach(wanted) {
  const kept = new Set(wanted);
  for (const node of attached) if (!kept.has(node)) node.item.remove();
  let previous = null;
  for (const node of wanted) {
    const item = (node.item ??= itemFor(node));
    if (!item.isConnected) previous ? previous.after(item) : byId("tree").prepend(item);
    if (node.children.length) item.setAttribute("aria-expanded", node.open);
    item.style.left = `${node.x - node.size.lead}px`;
    item.style.top = `${Math.round(node.y - node.size.height / 2)}px`;
    item.classList.toggle("marked", marked.has(node));
    item.tabIndex = node === current ? 0 : -1;
    previous = item;
  }
  attached = wanted;
}

function render() {
  const top = -camera.y / camera.zoom, bottom = top + camera.height / camera.zoom;
  const meetsView = ({ y, size }, other = y) =>
    Math.max(y, other) + size.height > top && Math.min(y, other) - size.height < bottom;
  const near = shown.length > MOST_ELEMENTS ? shown.filter((node) => meetsView(node)) : shown;
  const painted = near.length > MOST_ELEMENTS ? near : [];
  const elements = new Set(painted.length ? [] : near).add(current);
  attach(shown.filter((node) => elements.has(node)));
  sheet.classList.toggle("marking", marked.size > 0);

  const canvas = byId("branches"), pen = canvas.getContext("2d"), dots = devicePixelRatio;
  [canvas.width, canvas.height] = [camera.width * dots, camera.height * dots];
  pen.lineJoin = "round";
  const seen = shown.filter((node) => node.parent && meetsView(node, node.parent.y));
  for (const node of seen.sort((a, b) => marked.has(a) - marked.has(b))) {
    const isLit = marked.has(node);
    pen.beginPath();
    pen.setTransform(zoomAcross() * dots, 0, 0, camera.zoom * dots, camera.x * dots, camera.y * dots);
    traceBranch(pen, node);
    pen.setTransform(dots, 0, 0, dots, 0, 0);
    pen.strokeStyle = isLit ? ACCENT : node.line[0];
    pen.globalAlpha = isLit || !marked.size ? 1 : 0.55;
    const thickness = isDownward ? Math.min(node.line[1], 6) : node.line[1];
    pen.lineWidth = Math.max(thickness * camera.zoom, isLit ? 3 : 0.7);
    pen.stroke();
  }
  for (const node of painted) {
    const { left, top, width, height } = onScreen(node);
    pen.fillStyle = marked.has(node) ? ACCENT : node.colours?.[0] ?? "#969fac";
    pen.fillRect(left, top, width, Math.max(height, 1));
  }
}

// Folding, lighting and walking the tree.

const MEASURED_AT_ONCE = 300, MOST_ROUND_A_MARK = 40, STEP = 80;
let current = root, marked = new Set(), openBeforeMarks = null, nextBatch;

function openNodes() {
  const found = [], pending = [root];
  while (pending.length) {
    const node = pending.pop();
    found.push(node);
    if (node.open) pending.push(...node.children.slice().reverse());
  }
  return found;
}

// Lay out the open nodes, then call `aim` to set the camera. Many new cards are measured in
// batches, between which the page shows its progress and answers the user.
function refresh(aim) {
  clearTimeout(nextBatch);
  const wanted = openNodes(), unmeasured = wanted.filter((node) => !node.sizes[node.open]);
  measure(unmeasured.slice(0, MEASURED_AT_ONCE));
  const isBusy = unmeasured.length > MEASURED_AT_ONCE;
  view.setAttribute("aria-busy", isBusy);
  byId("progress").textContent = !isBusy ? "" :
    `Opening ${countText(wanted.length - unmeasured.length)} of ${countText(wanted.length)} cards…`;
  if (isBusy) {
    nextBatch = setTimeout(refresh, 0, aim);
    return;
  }
  shown = wanted;
  for (const node of shown) node.size = node.sizes[node.open];
  const visible = pathTo(current).find((node) => !node.open);
  if (visible && visible !== current) chosenRule ? (current = visible) : select(visible);
  arrangeRightward();
  aim();
}

function tell(rule, counts, more = []) {
  byId("counts").textContent = counts.join(" · ");
  byId("rule").textContent = [rule, ...more].join("\n");
}

function select(node) {
  current = node;
  tell(node.parent || !node.children.length ? ruleOf(node) : node.heading, node.facts, node.gain);
}

function moveTo(node) {
  if (!node?.size) return;
  select(node);
  bringIntoView(node);
  node.item?.focus({ preventScroll: true });
}

// The node stays where it is on the screen, while the rest moves round it.
function setOpen(node, open) {
  if (!node.children.length) return;
  const [x, y] = centreOf(node);
  node.open = open;
  openBeforeMarks = null;
  refresh(() => {
    const [movedX, movedY] = centreOf(node);
    camera.x += x - movedX;
    camera.y += y - movedY;
    if (open) bringIntoView(node.children[0]);
    bringIntoView(node);
  });
}

function openAll(open) {
  for (const node of nodes) node.open = node.children.length > 0 && (open || node === root);
  openBeforeMarks = null;
  refresh(open ? frame : frameLegibly);
}

// Light some nodes, and show the whole paths to them. Where room is short, the rest folds.
// `explain` fills in the footer.
function mark(ends, explain = () => select(current)) {
  current = ends[0] ?? root;
  explain();
  if (!ends.length && !marked.size) return;
  marked = new Set(ends.flatMap(pathTo));
  openBeforeMarks ??= nodes.map((node) => node.open);
  const passed = new Set([...marked].map((node) => node.parent));
  nodes.forEach((node, at) => (node.open = openBeforeMarks[at] || passed.has(node)));
  if (!ends.length) return refresh(frameLegibly);
  const foldTheRest = () => {
    for (const node of nodes) node.open = passed.has(node);
    refresh(() => frameMarks(ends));
  };
  if (openNodes().length > MOST_ROUND_A_MARK) return foldTheRest();
  refresh(() => (zoomForMarks() < LEGIBLE_ZOOM ? foldTheRest() : frameMarks(ends)));
}

function zoomForMarks() {
  measureView();
  return zoomToFit(boxRound(marked));
}

function frameMarks(ends) {
  const rightward = zoomForMarks();
  if (zoomToFit(extent) >= LEGIBLE_ZOOM) return frame();
  if (ends.length === 1 && rightward < LEGIBLE_ZOOM) {
    arrangeDownward(pathTo(ends[0]));
    if (zoomForMarks() < rightward) arrangeRightward();
  }
  frame(boxRound(marked));
}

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
};

byId("tree").addEventListener("keydown", (event) => {
  if (isShortcut(event) || !TREE_KEYS[event.key]) return;
  event.preventDefault();
  event.shiftKey && PANS[event.key] ? pan(...PANS[event.key]) : TREE_KEYS[event.key](current);
});
byId("tree").addEventListener("focusin", ({ target }) => {
  select(target.node);
  target.matches(":focus-visible") ? bringIntoView(target.node) : render();
});
view.addEventListener("click", (event) => {
  if (hasDragged) return;
  let node = event.target.closest(".item")?.node;
  if (camera.zoom < LEGIBLE_ZOOM) {  // Little can be read, so a click goes closer.
    node ??= nearestTo(...pointOf(event));
    zoomAt(1 / camera.zoom, ...centreOf(node));
    moveTo(node);
  } else if (node) {
    select(node);
    setOpen(node, !node.open);
  }
});
byId("open-all").onclick = () => openAll(true);
byId("fold-all").onclick = () => openAll(false);

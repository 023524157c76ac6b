// Pan and zoom, which always leave a card in view.

const view = byId("view"), sheet = byId("sheet");
const MARGIN = 16, MOST_ZOOM = 4, SNUG_ZOOM = 1.25, LEGIBLE_ZOOM = 0.6, OVERVIEW_ZOOM = 0.2;
const ZOOM_STEP = 1.25;
const camera = { x: 0, y: 0, zoom: 1, width: view.clientWidth, height: view.clientHeight };

// Where no text can be read, only the height shrinks further, or a tall tree would be a sliver.
const zoomAcross = () =>
  Math.max(camera.zoom, Math.min(OVERVIEW_ZOOM, (camera.width - 2 * MARGIN) / extent.width));

function onScreen({ x, y, size }) {
  const across = zoomAcross(), height = size.height * camera.zoom;
  const left = camera.x + x * across, top = camera.y + y * camera.zoom - height / 2;
  return { left, top, width: size.width * across, height };
}

// The least move that shows a card, or enough of it to fill half of the view.
function moveToShow(node) {
  const shift = (start, size, room) => {
    const kept = Math.min(size, room / 2);
    return clamp(0, kept - size - start + MARGIN / 2, room - kept - start - MARGIN / 2);
  };
  const { left, top, width, height } = onScreen(node);
  return [shift(left, width, camera.width), shift(top, height, camera.height)];
}

const isInView = (node) => moveToShow(node).every((distance) => Math.abs(distance) < 0.5);

function pan(dx, dy) {
  camera.reframe = null;
  camera.x += dx;
  camera.y += dy;
  if (!shown.some(isInView)) {
    // Scrolling goes on to the next card, so that a long gap is no dead end.
    const moves = shown.map(moveToShow);
    const ahead = Math.abs(dy) > Math.abs(dx) ? moves.filter(([, down]) => down * dy >= 0) : [];
    const [right, down] = least(ahead.length ? ahead : moves, (move) => Math.hypot(...move));
    camera.x += right;
    camera.y += down;
  }
  sheet.style.transform =
    `translate(${camera.x}px, ${camera.y}px) scale(${zoomAcross()}, ${camera.zoom})`;
  render();
}

function zoomAt(factor, x, y) {
  const across = zoomAcross(), down = camera.zoom;
  camera.zoom = clamp(down * factor, Math.min(zoomToFit(extent), 0.5, down), MOST_ZOOM);
  camera.x += (x - camera.x) * (1 - zoomAcross() / across);
  camera.y += (y - camera.y) * (1 - camera.zoom / down);
  pan(0, 0);
}

function centreOf(node) {
  const { left, top, width, height } = onScreen(node);
  return [left + width / 2, top + height / 2];
}

const nearestTo = (x, y) => least(shown, (node) => {
  const [across, down] = centreOf(node);
  return Math.hypot(across - x, down - y);
});

// The current card or, if that was panned away, the one in the middle.
const cardInFocus = () =>
  (shown.includes(current) && isInView(current) ? current : nearestTo(camera.width / 2, camera.height / 2));

function zoom(factor) {
  const node = cardInFocus();
  zoomAt(factor, ...centreOf(node));
  bringIntoView(node);
}

function boxRound(some) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, size } of some) {
    [left, right] = [Math.min(left, x - size.lead), Math.max(right, x + size.width)];
    [top, bottom] = [Math.min(top, y - size.height / 2), Math.max(bottom, y + size.height / 2)];
  }
  return { left, top, width: right - left, height: bottom - top };
}

const zoomToFit = ({ width, height }) => Math.max(1e-6, Math.min(
  (camera.width - 2 * MARGIN) / width, (camera.height - 2 * MARGIN) / height, SNUG_ZOOM));

// The footer grows with what it says, so the view's size is read again before it is relied on.
function measureView() {
  Object.assign(camera, { width: view.clientWidth, height: view.clientHeight });
}

function frame(box = extent) {
  measureView();
  camera.zoom = zoomToFit(box);
  camera.x = camera.width / 2 - (box.left + box.width / 2) * zoomAcross();
  camera.y = camera.height / 2 - (box.top + box.height / 2) * camera.zoom;
  pan(0, 0);
  camera.reframe = () => frame(box);
}

// Show the whole tree if it can be read so, or else the part round its root.
function frameLegibly() {
  measureView();
  if (zoomToFit(extent) >= LEGIBLE_ZOOM) return frame();
  camera.zoom = camera.width < 600 ? LEGIBLE_ZOOM : 0.9;
  const spare = camera.height - 2 * MARGIN - extent.height * camera.zoom;
  const centred = camera.height / 2 - MARGIN - (root.y - extent.top) * camera.zoom;
  camera.x = MARGIN;
  camera.y = MARGIN - extent.top * camera.zoom + (spare >= 0 ? spare / 2 : clamp(centred, spare, 0));
  pan(0, 0);
  camera.reframe = frameLegibly;
}

// A view that the page chose is chosen again. One that the reader moved to keeps its place.
let [lastWidth, lastHeight] = [camera.width, camera.height];
function resized() {
  const { reframe } = camera, isNewWidth = view.clientWidth !== lastWidth;
  Object.assign(camera, { width: lastWidth, height: lastHeight });
  const anchor = cardInFocus(), [x, y] = centreOf(anchor);
  measureView();
  if (isNewWidth && reframe) reframe();
  else if (isNewWidth) pan((x * camera.width) / lastWidth - centreOf(anchor)[0], (y * camera.height) / lastHeight - y);
  else pan(0, 0);
  [camera.reframe, lastWidth, lastHeight] = [reframe, camera.width, camera.height];
}

function bringIntoView(node) {
  measureView();
  const shift = (start, size, room) =>
    Math.min(Math.max(MARGIN - start, 0), room - MARGIN - start - size);
  const { left, top, width, height } = onScreen(node), lead = node.size.lead * zoomAcross();
  camera.x += shift(left - lead, lead + width, camera.width);
  camera.y += shift(top, height, camera.height);
  pan(0, 0);
}

function pointOf({ clientX, clientY }) {
  const { left, top } = view.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

view.addEventListener("wheel", (event) => {
  event.preventDefault();
  const unit = event.deltaMode ? 20 : 1;
  if (!event.ctrlKey && !event.metaKey) return pan(-event.deltaX * unit, -event.deltaY * unit);
  zoomAt(Math.exp(-clamp(event.deltaY * unit, -25, 25) / 100), ...pointOf(event));
}, { passive: false });

// One pointer drags, and two pinch.
const grips = new Map();
let hasDragged = false;
view.addEventListener("pointerdown", (event) => {
  if (event.isPrimary) grips.clear();
  hasDragged = false;
  if (event.button === 0) grips.set(event.pointerId, pointOf(event));
});
view.addEventListener("pointermove", (event) => {
  const { pointerId } = event;
  if (!grips.has(pointerId) || !event.buttons) return;
  const [x, y] = pointOf(event), [fromX, fromY] = grips.get(pointerId);
  if (!view.hasPointerCapture(pointerId) && Math.hypot(x - fromX, y - fromY) < 4) return;
  view.setPointerCapture(pointerId);
  hasDragged = true;
  view.classList.add("dragging");
  grips.set(pointerId, [x, y]);
  const other = [...grips].find(([id]) => id !== pointerId)?.[1];
  if (other) {
    const reach = (across, down) => Math.max(Math.hypot(across - other[0], down - other[1]), 1);
    zoomAt(reach(x, y) / reach(fromX, fromY), (fromX + other[0]) / 2, (fromY + other[1]) / 2);
  }
  pan((x - fromX) / grips.size, (y - fromY) / grips.size);
});
for (const type of ["pointerup", "pointercancel"]) {
  view.addEventListener(type, ({ pointerId }) => {
    grips.delete(pointerId);
    view.classList.toggle("dragging", grips.size > 0);
  });
}

const ZOOM_KEYS = {
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: () => frame(),
};
const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

document.addEventListener("keydown", (event) => {
  if (!isShortcut(event) && !event.target.matches("input, select")) ZOOM_KEYS[event.key]?.();
});
byId("zoom-in").onclick = ZOOM_KEYS["+"];
byId("zoom-out").onclick = ZOOM_KEYS["-"];
byId("fit").onclick = ZOOM_KEYS[0];

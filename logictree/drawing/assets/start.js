// The key to the colours, and the first view.

const colourKey = byId("key");
colourKey.append(make("li", "name", content.target));
for (const [name, colour] of content.key) paint(colourKey.appendChild(make("li", "swatch", name)), [colour]);
if (content.scale) {
  const { colours, ends: [low, high] } = content.scale, ramp = make("span", "ramp");
  ramp.style.background = `linear-gradient(to right, ${colours})`;
  if (low !== high) colourKey.appendChild(make("li", "scale")).append(low, ramp, high);
  else paint(colourKey.appendChild(make("li", "swatch", low)), leaves[0].colours);
}

fields.forEach(addField);
listRules();
stopTracing();

// The root stands alone at first, so that there is a tree to move while a large one is measured.
const opensAtFirst = root.open;
root.open = false;
refresh(frame);
root.open = opensAtFirst;
refresh(frameLegibly);
if (content.row) {
  fillIn(content.row);
  trace();
}
// A comparison opens on a row that changes.
if (comparison) chooseRule(listed.find(({ rule }) => rule.row), false);

new ResizeObserver(resized).observe(view);

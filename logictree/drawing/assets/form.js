// Tracing a row, which is read as `predict` reads it.

const form = byId("trace"), verdict = byId("verdict"), UNSEEN = "unseen";

function addField(attribute) {
  const { name, values, nullable, usual, given } = attribute;
  const input = make(values ? "select" : "input");
  const blank = nullable ? "(missing)" : usual ? `(default: ${usual.text})` : "";
  if (values) {
    input.append(new Option(blank, ""));
    values.forEach((text, index) => input.append(new Option(text, index)));
    if (attribute.closed) input.append(new Option("(an unseen value)", UNSEEN));
  } else {
    input.placeholder = blank || (KINDS[attribute.kind].hint ?? "");
  }
  Object.assign(input, { name, value: given });
  const label = byId("fields").appendChild(make("label"));
  label.append(make("span", "", name), input);
  Object.assign(attribute, { input, label });
}

// The field's `point`, a `fault` in what was typed, or neither if it must be filled in.
function read(attribute) {
  const { input, kind, values, nullable, usual, blanks, extent = [], ends } = attribute;
  const text = input.value.trim();
  const blank = nullable ? { point: MISSING } : { point: usual?.point, isDefault: Boolean(usual) };
  if (!text) return blank;
  if (values && text === UNSEEN) {
    if (!usual) return { fault: "there is no default for an unseen value. Choose a listed one." };
    return { point: usual.point, note: `an unseen value is read as the default, ${usual.text}.` };
  }
  const cell = values ? { point: Number(text) } : KINDS[kind].read(text, attribute);
  if (blanks.includes(cell.point)) return { ...blank, note: "the model reads this value as a blank." };
  if (cell.point < extent[0]) return { fault: `the least that it takes is ${ends[0]}.` };
  if (cell.point > extent[1]) return { fault: `the most that it takes is ${ends[1]}.` };
  return cell;
}

function showVerdict({ text, leaf, notes = [], cells = [], asked = new Set() }) {
  verdict.textContent = text;
  paint(verdict, leaf?.colours);
  leaf ? (verdict.dataset.outcome = leaf.outcome) : delete verdict.dataset.outcome;
  byId("notes").replaceChildren(...notes.map((note) => make("li", "", note)));
  attributes.forEach(({ input, label }, at) => {
    input.setAttribute("aria-invalid", Boolean(cells[at]?.fault));
    input.classList.toggle("blank", !input.value);
    label.classList.toggle("asked", asked.has(at));
  });
}

// What was assumed on the way to an outcome, and for a file's rules the one that decided.
function notesOn(cells, asked) {
  const names = (holds) => attributes.filter((_, at) => holds(cells[at], at)).map(({ name }) => name);
  const notes = cells.flatMap(({ note }, at) => (note ? `${attributes[at].name}: ${note}` : []));
  const defaulted = names((cell, at) => cell.isDefault && asked.has(at));
  const lacking = names((cell) => cell.point === undefined);
  if (defaulted.length) notes.push(`Blank, so read as the default: ${defaulted.join(", ")}.`);
  if (lacking.length) notes.push(`Not asked on this path, but predict needs: ${lacking.join(", ")}.`);
  const line = !lacking.length && decidingRule(cells.map((cell) => cell.point))?.line;
  return line ? [...notes, `Decided by the rule on line ${line}.`] : notes;
}

function trace() {
  const cells = attributes.map(read), faulty = cells.findIndex((cell) => cell.fault);
  let node = root;
  while (node.children.length && cells[node.attribute].point !== undefined) {
    const { point } = cells[node.attribute];
    node = node.children.find((child) => passes(child.test, point));
  }
  const asked = new Set(pathTo(node).map((step) => step.attribute));
  forgetRule();
  if (faulty >= 0) {
    showVerdict({ text: `${attributes[faulty].name}: ${cells[faulty].fault}`, cells });
    return mark([]);
  }
  const answer = node.children.length
    ? { text: `Fill in ${attributes[node.attribute].name} to go on.` }
    : { text: `${content.target}: ${node.outcome}`, leaf: node, notes: notesOn(cells, asked) };
  showVerdict({ ...answer, asked });
  mark([node]);
}

function stopTracing() {
  forgetRule();
  showVerdict({ text: "Fill in a field to follow a row down the tree." });
  mark([]);
}

form.addEventListener("input", trace);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  trace();
});
byId("clear").onclick = () => {
  for (const { input } of attributes) input.value = "";
  stopTracing();
};
document.addEventListener("keydown", ({ key }) => key === "Escape" && stopTracing());

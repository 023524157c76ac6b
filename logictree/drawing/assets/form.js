// Tracing a row, which is read as `predict` reads it.

const form = byId("trace"), verdict = byId("verdict");

function addField(field) {
  const { name, kind, blank, options } = field, input = make(options ? "select" : "input");
  if (options) input.append(new Option(blank, ""), ...options.map((option) => new Option(...option)));
  else input.placeholder = blank || (KINDS[kind]?.hint ?? "");
  input.name = name;
  const label = byId("fields").appendChild(make("label"));
  label.append(make("span", "", name), input);
  Object.assign(field, { input, label });
}

function fillIn(texts) {
  fields.forEach(({ input }, at) => (input.value = texts[at] ?? ""));
}

// The one listed value that a text spells, in its own letter case if there is such a one.
function indexOfText(text, { texts, keepsCase }) {
  const loose = (each) => tidy(each).toLowerCase().split(/\s+/).join(" ");
  for (const key of keepsCase ? [tidy] : [tidy, loose]) {
    const fitting = [...texts.keys()].filter((at) => key(texts[at]) === key(text));
    if (fitting.length === 1) return fitting[0];
  }
}

function readCategory(text, column) {
  const { texts, chosen, open, usual } = column;
  const point = chosen ? chosen[text] : indexOfText(text, column);
  if (Number.isInteger(point)) return { point, text: texts[point] };
  if (open) return { point: texts.length, text };
  if (!usual) return { fault: "the model has no answer for an unseen value, and no default." };
  return { point: usual.point, text: texts[usual.point], note: `an unseen value is read as the default, ${usual.text}.` };
}

// A column's `point`, a `fault` in what was typed, or neither if it must be filled in.
function read(column) {
  const { field, kind, texts, chosen, markers, nullable, usual, blanks, extent = [], ends } = column;
  const text = tidy(fields[field].input.value);
  const blank = nullable ? { point: MISSING } :
    { point: usual?.point, text: texts?.[usual?.point], isDefault: Boolean(usual) };
  if (!text) return blank;
  const cell = texts ? readCategory(text, column) : KINDS[kind].read(text, column);
  if ((blanks.includes(cell.point) && !cell.note) || (!chosen && markers?.includes(text))) {
    return { ...blank, note: "the model reads this value as a blank." };
  }
  if (cell.point < extent[0]) return { fault: `the least that it takes is ${ends[0]}.` };
  if (cell.point > extent[1]) return { fault: `the most that it takes is ${ends[1]}.` };
  return cell;
}

// The cell of each of a model's attributes. A computed one waits for all its columns.
function readRow(own) {
  const cells = own.map((attribute) => (attribute.expression ? {} : read(attribute)));
  own.forEach((attribute, at) => {
    if (attribute.expression && attribute.needs.every((each) => cells[each].point !== undefined)) {
      cells[at] = { point: computedPoint(attribute, cells) };
    }
  });
  return cells;
}

function showVerdict({ text, leaf, notes = [], cells = [], asked = new Set() }) {
  verdict.textContent = text;
  paint(verdict, leaf?.colours);
  leaf?.outcome === undefined ? delete verdict.dataset.outcome : (verdict.dataset.outcome = leaf.outcome);
  byId("notes").replaceChildren(...notes.map((note) => make("li", "", note)));
  fields.forEach(({ input, label }, field) => {
    const at = attributes.findIndex((attribute) => attribute.field === field);
    input.setAttribute("aria-invalid", Boolean(cells[at]?.fault));
    input.classList.toggle("blank", !input.value);
    label.classList.toggle("asked", asked.has(at));
  });
}

// What was computed and assumed on the way to an outcome, and for a file's rules the one that decided.
function notesOn(cells, asked) {
  const names = (holds) => attributes.filter((each, at) => !each.expression && holds(cells[at], at)).map(({ name }) => name);
  const notes = attributes.flatMap(({ name, kind, expression }, at) => {
    const { point, note } = cells[at];
    if (note) return `${name}: ${note}`;
    if (!expression || kind === "boolean" || !asked.has(at)) return [];
    const rounded = Number(point.toPrecision(6));
    return Number.isNaN(point) ? `${name} is missing.` : `${name} ${rounded === point ? "=" : "≈"} ${rounded}`;
  });
  const defaulted = names((cell, at) => cell.isDefault && asked.has(at));
  const lacking = names((cell) => cell.point === undefined);
  if (defaulted.length) notes.push(`Blank, so read as the default: ${defaulted.join(", ")}.`);
  if (lacking.length) notes.push(`Not asked on this path, but predict needs: ${lacking.join(", ")}.`);
  const line = !lacking.length && decidingRules(givenRules, cells)[0]?.line;
  return line ? [...notes, `Decided by the rule on line ${line}.`] : notes;
}

// Why a model refuses a row, if it does.
function refusal(own, cells) {
  const at = cells.findIndex((cell, place) => cell.point === undefined && !own[place].expression);
  return at < 0 ? "" : `no answer (${own[at].name}: ${cells[at].fault?.replace(/\.$/, "") ?? "it is blank"})`;
}

// The outcome of the first model and of the second, on the same fields.
function beforeAndAfter(cells, leaf) {
  const old = readRow(comparison.attributes);
  let before = refusal(comparison.attributes, old);
  if (!before) {
    const outcomes = new Set(decidingRules(comparison.rules, old).map((rule) => rule.key));
    before = outcomes.size === 1 ? [...outcomes][0] : outcomes.size ? "no answer (the rules conflict)" : "no answer";
  }
  const after = refusal(attributes, cells) || leaf.key;
  return `Before: ${before}\nAfter: ${after}${before === after ? " (no change)" : ""}`;
}

function trace() {
  const cells = readRow(attributes), faulty = cells.findIndex((cell) => cell.fault);
  let node = root;
  while (node.children.length && cells[node.attribute].point !== undefined) {
    const { point } = cells[node.attribute];
    node = node.children.find((child) => passes(child.test, point));
  }
  const tested = pathTo(node).flatMap((step) => step.attribute ?? []);
  const answer = { cells, asked: new Set(tested.flatMap((at) => [at, ...attributes[at].needs])) };
  if (faulty >= 0) {
    answer.text = `${attributes[faulty].name}: ${cells[faulty].fault}`;
  } else if (node.children.length) {
    const lacking = attributes[node.attribute].needs.find((at) => cells[at].point === undefined);
    answer.text = `Fill in ${attributes[lacking].name} to go on.`;
  } else {
    const text = `${content.target}: ${content.scale ? node.then : node.outcome ?? node.then}`;
    Object.assign(answer, { text, leaf: node, notes: notesOn(cells, answer.asked) });
  }
  if (comparison) {
    answer.text = beforeAndAfter(cells, node);
    if (refusal(attributes, cells)) delete answer.leaf;
  }
  forgetRule();
  showVerdict(answer);
  mark(faulty < 0 ? [node] : []);
}

function stopTracing() {
  forgetRule();
  showVerdict({ text: `Fill in a field to follow a row ${comparison ? "through both models" : "down the tree"}.` });
  mark([]);
}

form.addEventListener("input", trace);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  trace();
});
byId("clear").onclick = () => {
  fillIn([]);
  stopTracing();
};
// In the search box, Escape only empties the box.
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target !== byId("search")) stopTracing();
});

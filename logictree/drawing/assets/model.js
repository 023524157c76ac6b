// The model as page.py wrote it, and the logic that the page needs.
// Its words reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const { nodes, attributes, fields, comparison } = content;
const root = nodes[0];
for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.children = [];
  node.sizes = {};
  node.open ??= false;
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  node.place = node.parent ? node.parent.children.push(node) : 1;
}
const leaves = nodes.filter((node) => !node.children.length);

function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function paint(element, colours = []) {
  ["--colour", "--text", "--tint"].forEach((name, at) =>
    element.style.setProperty(name, colours[at] ?? ""));
}

const countText = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
const counted = (count, one, many) => `${countText(count)} ${count === 1 ? one : many}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const sum = (list, amount) => list.reduce((total, each) => total + amount(each), 0);

// The list's first item of least cost.
function least(list, cost) {
  const costs = list.map(cost);
  return list[costs.indexOf(costs.reduce((a, b) => Math.min(a, b), Infinity))];
}

function pathTo(node) {
  const path = [];
  for (; node; node = node.parent) path.push(node);
  return path.reverse();
}

// An edge's condition sums up all the tests on its attribute so far, so the last one stands.
function ruleOf(node) {
  const steps = pathTo(node).slice(1).map((step) => [step.test.attribute, step.condition]);
  const tests = [...new Map(steps).values()].join(" and ") || "true";
  return node.children.length ? `if ${tests}, ask ${node.heading}` : `if ${tests} then ${node.then}`;
}

// ---- Logic. A value is a point: a category's index, a number, or days from 1970.

const MISSING = NaN, MOST_SPLITS = 2000;

function passes({ missing, members, spans }, point) {
  if (Number.isNaN(point)) return missing;
  if (members) return ((BigInt(members) >> BigInt(point)) & 1n) === 1n;
  return spans.some(([low, high]) => point > (low ?? -Infinity) && point <= (high ?? Infinity));
}

// A region holds a list of points for each attribute. This one has a point for each set of
// values that the tests cannot tell apart.
function wholeRegion(tests) {
  const points = attributes.map(({ width, extent, nullable }) =>
    new Set([...(extent ? [extent[1]] : Array(width).keys()), ...(nullable ? [MISSING] : [])]));
  for (const { attribute, spans = [] } of tests) {
    for (const cut of spans.flat()) if (cut !== null) points[attribute].add(cut);
  }
  return points.map((each) => [...each]);
}

const regionOf = (cells) => cells.map(({ point }) => [point]);
const narrowed = (region, test, passing = true) => region.with(
  test.attribute, region[test.attribute].filter((point) => passes(test, point) === passing));

// Kleene's logic, with an undecided test in the place of "unknown".
const unknownIn = (parts) => parts.find((part) => typeof part !== "boolean");
const CONNECTIVES = {
  not: (parts) => unknownIn(parts) ?? !parts[0],
  and: (parts) => !parts.includes(false) && (unknownIn(parts) ?? true),
  or: (parts) => parts.includes(true) || (unknownIn(parts) ?? false),
  xor: (parts) => unknownIn(parts) ?? parts.filter(Boolean).length % 2 === 1,
  iff: (parts) => unknownIn(parts) ?? parts[0] === parts[1],
  implies: ([first, second]) => CONNECTIVES.or([CONNECTIVES.not([first]), second]),
  let: ([part]) => part,
  count: (terms) => terms,
  sum: (terms) => terms,
  "<": scoreAgainst([-1]), "<=": scoreAgainst([-1, 0]), "=": scoreAgainst([0]),
  ">": scoreAgainst([1]), ">=": scoreAgainst([1, 0]), "!=": scoreAgainst([-1, 1]),
};

// A score's comparison, which holds if the total less the bound has one of these signs.
function scoreAgainst(signs) {
  return ([terms], numbers) => {
    const [low, high] = [Math.min, Math.max].map((end) => Math.sign(terms.reduce(
      (total, term, at) => total + (typeof term === "boolean" ? term * numbers[at] : end(0, numbers[at])),
      -numbers.at(-1))));
    const results = [-1, 0, 1].filter((sign) => low <= sign && sign <= high).map((sign) => signs.includes(sign));
    return results.includes(true) && (results.includes(false) ? unknownIn(terms) : true);
  };
}

// A postfix formula's value if that is one throughout the region, or else a test that it hangs on.
function truth(formula, region) {
  const stack = [], named = new Map();
  for (const step of formula) {
    if (typeof step === "string") {
      stack.push(named.get(step));
    } else if (Array.isArray(step)) {
      const [connective, operands, name, numbers] = step;
      stack.push(CONNECTIVES[connective](stack.splice(stack.length - operands), numbers));
      if (name) named.set(name, stack.at(-1));
    } else {
      const results = region[step.attribute].map((point) => passes(step, point));
      stack.push(results.includes(true) && (results.includes(false) ? step : true));
    }
  }
  return stack[0];
}

// Whether the formula can have this value in the region, by splitting on its tests as DPLL does.
// Past the budget it is taken to be possible.
function canBe(wanted, formula, region) {
  const pending = [region];
  for (let splits = 0; pending.length; splits++) {
    const part = pending.pop(), value = truth(formula, part);
    if (value === wanted || splits > MOST_SPLITS) return true;
    if (value !== !wanted) pending.push(narrowed(part, value, !wanted), narrowed(part, value, wanted));
  }
  return false;
}

// The list of rules, with its filters and orders.

// The browser lays out only those batches of rules that are in view.
const RULE_BATCH = 50, hasCounts = root.rows > 0;
const ruleList = byId("rules");
let listed = [], chosenRule = null, leafRegions;

function regionsOfLeaves() {
  const formulas = [...givenRules, ...attributes.map((each) => each.expression)].map((each) => each?.formula ?? []);
  const tests = [...nodes.slice(1).map((node) => node.test), ...formulas.flat()];
  const regions = new Map([[root, wholeRegion(tests)]]);
  for (const node of nodes.slice(1)) regions.set(node, narrowed(regions.get(node.parent), node.test));
  return regions;
}

// The formula of the rows that a rule decides: its own, less those of the earlier tiers.
function decidedBy(rule) {
  const earlier = givenRules.filter((other) => other.tier < rule.tier);
  const formulas = [rule, ...earlier].flatMap((each) => each.formula);
  return [...formulas, ["or", earlier.length], ["not", 1], ["and", 2]];
}

// The steps that join to a formula the answers to the author's questions on the way to a leaf.
const answersOnPath = (leaf) => pathTo(leaf).slice(1).flatMap(({ test }) => {
  const formula = attributes[test.attribute].expression?.formula;
  return formula ? [...formula, ...(passes(test, 1) ? [] : [["not", 1]]), ["and", 2]] : [];
});

// The leaves that hold some row that the rule decides, and those that hold no other.
function findLeaves(rule) {
  if (rule.leaves) return;
  leafRegions ??= regionsOfLeaves();
  const formula = decidedBy(rule);
  const can = (wanted, leaf) => canBe(wanted, [...formula, ...answersOnPath(leaf)], leafRegions.get(leaf));
  rule.leaves = leaves.filter((leaf) => leaf.key === rule.key && can(true, leaf));
  rule.whole = hasCounts ? rule.leaves.filter((leaf) => !can(false, leaf)) : [];
}

// A tree counts rows by leaf, so for a rule that takes part of a leaf it gives only bounds.
function addCounts(rule) {
  findLeaves(rule);
  const [fewest, most] = [rule.whole, rule.leaves].map((some) => sum(some, (leaf) => leaf.rows));
  const agreeing = sum(rule.leaves, (leaf) => leaf.agreeing);
  Object.assign(rule, { rows: (fewest + most) / 2, purity: agreeing / most || 0, counts: [] });
  rule.counts.push((fewest < most ? `${countText(fewest)} to ` : "") + counted(most, "row", "rows"));
  if (fewest === most && most && rule.outcome && !content.scale) rule.counts.push(`${countText(agreeing)} ${rule.outcome}`);
}

const givenRules = content.rules ?? [];
const pathRules = leaves.map((leaf) => {
  const { key, then, outcome, colours } = leaf;
  return { text: ruleOf(leaf), key, then, outcome, colour: colours[0], leaves: [leaf], whole: [leaf] };
});
if (hasCounts) [...givenRules, ...pathRules].forEach(addCounts);

const differences = (comparison?.differences ?? []).map((each) => ({ ...each, colour: each.row ? ACCENT : "#969fac" }));
const SOURCES = {
  ...(differences.length && { "The differences": differences }),
  ...(content.rules && { [content.rulesName]: givenRules }),
  "One rule for each path": pathRules,
};
const ORDERS = {
  "In order": () => 0,
  ...(hasCounts && { "Most rows": (rule) => -rule.rows, "Fewest rows": (rule) => rule.rows }),
  ...(hasCounts && !content.scale && { Purest: (rule) => -rule.purity }),
  ...(content.scale && { Highest: (rule) => -(rule.outcome ?? -Infinity), Lowest: (rule) => +(rule.outcome ?? Infinity) }),
  Shortest: (rule) => rule.text.length,
};

function optionFor(rule) {
  const option = make("li");
  option.append(make("span", "text", rule.text));
  const remarks = [...(rule.counts ?? []), ...(rule.remarks ?? [])];
  if (remarks.length) option.append(make("small", "", remarks.join(" · ")));
  option.setAttribute("role", "option");
  option.style.setProperty("--colour", rule.colour);
  return Object.assign(option, { tabIndex: -1, rule });
}

// The cards have these signs, where the rules have those of a keyboard.
const SIGNS = { "≤": "<=", "≥": ">=", "≠": "!=", "−": "-" };
const plainly = (text) => text.toLowerCase().replace(/[≤≥≠−]/g, (sign) => SIGNS[sign]);

// The rules that hold the typed phrase or, if none does, each of its words.
function matching(rules, typed) {
  const words = plainly(typed).split(/\s+/).filter(Boolean);
  const holding = (parts) => rules.filter(({ text, remarks = [] }) =>
    parts.every((part) => plainly([text, ...remarks].join(" ")).includes(part)));
  const exact = holding([words.join(" ")]);
  return exact.length ? exact : holding(words);
}

function countOfDifferences() {
  const regions = differences.filter(({ row }) => row).length, edits = differences.length - regions;
  return (edits ? `${counted(edits, "edit", "edits")}, ` : "") + counted(regions, "region", "regions");
}

function listRules() {
  const rules = SOURCES[byId("source").value], areRules = rules !== differences;
  const key = ORDERS[areRules ? byId("order").value : "In order"], outcome = areRules && byId("outcome").value;
  byId("order").hidden = !areRules;
  byId("outcome").hidden = !areRules || Boolean(content.scale);
  listed = matching(rules, byId("search").value)
    .filter((rule) => !outcome || rule.key === outcome)
    .sort((a, b) => key(a) - key(b) || (b.rows - a.rows) * (key !== ORDERS["In order"]))
    .map((rule) => (rule.option ??= optionFor(rule)));
  byId("rules-title").textContent = (listed.length < rules.length ? `${countText(listed.length)} of ` : "") +
    (areRules ? counted(rules.length, "rule", "rules") : countOfDifferences());
  ruleList.replaceChildren();
  for (let at = 0; at < listed.length; at += RULE_BATCH) {
    const batch = ruleList.appendChild(Object.assign(make("ul"), { role: "presentation" }));
    batch.append(...listed.slice(at, at + RULE_BATCH));
  }
  ruleList.scrollTop = 0;
  setTabStop(listed[0]);
}

function setTabStop(option) {
  for (const each of ruleList.querySelectorAll('[tabindex="0"]')) each.tabIndex = -1;
  if (option) option.tabIndex = 0;
}

function forgetRule() {
  chosenRule?.removeAttribute("aria-selected");
  chosenRule = null;
}

// A region of a comparison traces its example. A rule, or an edit that leaves one, lights its leaves.
function chooseRule(option, takesFocus = true) {
  if (!option) return;
  const { row, line, key } = option.rule;
  const rule = key ? option.rule : givenRules.find((each) => line && each.line === line);
  if (row) fillIn(row);
  row ? trace() : forgetRule();
  chosenRule = option;
  option.setAttribute("aria-selected", true);
  setTabStop(option);
  if (takesFocus) option.focus();
  if (row) return tell(option.rule.text, option.rule.remarks);
  showVerdict({ text: `${rule ? "A rule is lit. " : ""}Press Trace to follow the row.` });
  rule ? lightRule(rule) : mark([], () => tell(option.rule.text, []));
}

function lightRule(rule) {
  findLeaves(rule);
  const [leaf] = rule.leaves, isOneLeaf = rule.leaves.length === 1 && rule.whole.length === 1;
  const reach = leaf ? `in ${counted(rule.leaves.length, "leaf", "leaves")}` : "decides no row";
  mark(rule.leaves, () => tell(rule.text, isOneLeaf ? leaf.facts : [...(rule.counts ?? []), reach]));
}

// The rules that match a row's cells, in the first tier where any does.
function decidingRules(rules, cells) {
  const region = regionOf(cells), found = [];
  for (const rule of rules) {
    if (found.length && rule.tier !== found[0].tier) break;
    if (truth(rule.formula, region)) found.push(rule);
  }
  return found;
}

const RULE_KEYS = {
  ArrowDown: (option) => (option === chosenRule ? listed[listed.indexOf(option) + 1] : option),
  ArrowUp: (option) => listed[listed.indexOf(option) - 1],
  Home: () => listed[0],
  End: () => listed.at(-1),
  Enter: (option) => option,
  " ": (option) => option,
};

// The focus alone chooses nothing, so that tabbing through leaves a traced row lit.
ruleList.addEventListener("click", ({ target }) => chooseRule(target.closest("li")));
ruleList.addEventListener("keydown", (event) => {
  if (!RULE_KEYS[event.key] || !event.target.rule) return;
  event.preventDefault();
  chooseRule(RULE_KEYS[event.key](event.target));
});
byId("filters").addEventListener("input", listRules);

for (const [id, choices] of [["source", SOURCES], ["order", ORDERS]]) {
  for (const name of Object.keys(choices)) byId(id).append(new Option(name));
}
byId("source").hidden = Object.keys(SOURCES).length === 1;
if (!content.scale) {
  const names = new Map([...givenRules, ...pathRules].map(({ key, outcome }) => [key, outcome ?? key]));
  const byName = (a, b) => a[1].localeCompare(b[1], "en", { numeric: true });
  for (const [key, name] of [...names].sort(byName)) byId("outcome").append(new Option(name, key));
}

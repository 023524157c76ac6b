// Computed attributes, by the exact arithmetic of model/arithmetic.py.
// A number is a fraction of BigInts whose bottom is positive; null is missing.

const MOST_DIGITS = 15, DIGITS_WORKED_OUT = 40;
const PADDING = new RegExp(`^[${content.padding}]+|[${content.padding}]+$`, "g");
const tidy = (text) => text.replace(PADDING, "").normalize("NFC");
const magnitude = (whole) => (whole < 0n ? -whole : whole);

function fractionOf(decimal) {
  const [digits, exponent = 0] = decimal.split("e"), [whole, part = ""] = digits.split(".");
  const shift = BigInt(exponent - part.length), top = BigInt(whole + part);
  return shift < 0n ? [top, 10n ** -shift] : [top * 10n ** shift, 1n];
}

const excess = ([a, b], [c, d]) => a * d - c * b;
const OPERATORS = {
  "+": ([a, b], [c, d]) => [a * d + c * b, b * d],
  "-": (left, right) => [excess(left, right), left[1] * right[1]],
  "*": ([a, b], [c, d]) => [a * c, b * d],
  "/": ([a, b], [c, d]) => (c ? [(c < 0n ? -a : a) * d, b * magnitude(c)] : null),
  negative: ([a, b]) => [-a, b],
  abs: ([a, b]) => [magnitude(a), b],
  min: (...all) => all.reduce((one, other) => (excess(one, other) < 0n ? one : other)),
  max: (...all) => all.reduce((one, other) => (excess(one, other) > 0n ? one : other)),
  "<": (left, right) => excess(left, right) < 0n,
  "<=": (left, right) => excess(left, right) <= 0n,
  "=": (left, right) => excess(left, right) === 0n,
  ">=": (left, right) => excess(left, right) >= 0n,
  ">": (left, right) => excess(left, right) > 0n,
};
const TEXT_TESTS = {
  "starts with": (text, part) => text.startsWith(part),
  "ends with": (text, part) => text.endsWith(part),
  contains: (text, part) => text.includes(part),
  "=": (text, other) => text === other,
};

// An operand's value on the cells of a row: a fraction, true or false, or null.
function workedOut(operand, cells) {
  if (typeof operand === "number") {
    return Number.isNaN(cells[operand].point) ? null : fractionOf(String(cells[operand].point));
  }
  if (operand.fraction) return operand.fraction.map(BigInt);
  if (operand.test) {
    if (operand.texts.some((each) => typeof each === "number" && Number.isNaN(cells[each].point))) return null;
    const texts = operand.texts.map((each) => (typeof each === "number" ? tidy(cells[each].text) : each));
    return TEXT_TESTS[operand.test](...texts.map((text) => (operand.keepsCase ? text : text.toLowerCase())));
  }
  const parts = operand.slice(1).map((each) => workedOut(each, cells));
  return parts.includes(null) ? null : OPERATORS[operand[0]](...parts);
}

// The nearest double, or its neighbour if that is a short bound which the fraction only lies beside.
function pointOfFraction([top, bottom]) {
  const shift = DIGITS_WORKED_OUT + String(bottom).length;
  const point = clamp(Number(`${(top * 10n ** BigInt(shift)) / bottom}e-${shift}`), -Number.MAX_VALUE, Number.MAX_VALUE);
  const short = point.toPrecision(MOST_DIGITS);
  const beside = Number(short) === point ? excess([top, bottom], fractionOf(short)) : 0n;
  if (!beside) return point;
  if (!point) return beside > 0n ? Number.MIN_VALUE : -Number.MIN_VALUE;
  const double = new Float64Array([point]);
  new BigInt64Array(double.buffer)[0] += beside > 0n === point > 0 ? 1n : -1n;
  return double[0];
}

function computedPoint({ kind, expression }, cells) {
  const { formula } = expression;  // Of one of the author's questions.
  const value = formula ? truth(formula, regionOf(cells)) : workedOut(expression, cells);
  if (kind === "boolean") return Number(value === true);
  return value ? pointOfFraction(value) : MISSING;
}

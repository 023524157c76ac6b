// How each kind of attribute is typed. A reader gives `{ point }`, or `{ fault }` with what to type.
// They take only the plainest spellings, so that none of the table reader's rules is needed here.

const DAY = 86400000, DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

function readNumber(text, { example, decimal }) {
  if (decimal === "," && /^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    return { fault: `its table groups thousands with a dot. Type ${text.replace(".", "")} or ${text}0.` };
  }
  if (!DECIMAL.test(text)) {
    const bare = text.replace(/[\s'’$€£¥%]/g, "").replace("−", "-"), meant = new Set();
    if (/^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/.test(bare)) meant.add(bare.replaceAll(",", ""));
    if (/^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+$/.test(bare)) meant.add(bare.replaceAll(".", "").replace(",", "."));
    if (DECIMAL.test(bare)) meant.add(bare);
    if (!meant.size) return { fault: `type a number in digits, such as ${example}.` };
    return { fault: `type ${[...meant].map(Number).join(" or ")}, with no separator or unit.` };
  }
  const point = Number(text), [, whole, fraction] = /^[+-]?(\d+)\.?(\d*)$/.exec(text) ?? [];
  if (!Number.isFinite(point)) return { fault: "type a smaller number." };
  const isRounded = whole && Math.abs(point) >= 2 ** 53 &&
    (Number(fraction) > 0 || BigInt(whole) !== BigInt(Math.abs(point)));
  return isRounded ? { fault: `too many digits to hold. Type ${point.toExponential()}.` } : { point };
}

function readInteger(text, attribute) {
  const cell = readNumber(text, attribute);
  return cell.point % 1 ? { fault: `type a whole number, such as ${attribute.example}.` } : cell;
}

function readDate(text, { example }) {
  const [year, month, day] = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(month >= 1 && month <= 12)) return { fault: `type year-month-day, such as ${example}.` };
  const last = new Date(new Date(0).setUTCFullYear(year, month, 0)), days = last.getUTCDate();
  if (day >= 1 && day <= days) return { point: last / DAY - days + day };
  const name = last.toLocaleString("en", { month: "long", timeZone: "UTC" });
  return { fault: `${name} ${year} has days 1 to ${days}.` };
}

function readTime(text, { example }) {
  const [, hour, minute, second = 0] = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text) ?? [];
  if (hour === undefined) return { fault: `type a time on the 24-hour clock, such as ${example}.` };
  return { point: 3600 * hour + 60 * minute + Number(second) };
}

// An attribute that lists its values is chosen from them, and needs no entry here.
const KINDS = {
  number: { read: readNumber },
  integer: { read: readInteger },
  date: { read: readDate, hint: "YYYY-MM-DD" },
  time: { read: readTime, hint: "HH:MM" },
};

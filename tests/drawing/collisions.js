// Everything in an SVG picture that overlaps, is clipped or is crossed by a branch.
() => {
  const svg = document.documentElement, faults = [];
  const box = (element) => {
    const { x, y, width, height } = element.getBBox();
    // Fonts differ in the blank that they keep above and below their letters.
    const size = Number(element.getAttribute("font-size")), base = Number(element.getAttribute("y"));
    const [top, bottom] = size ? [base - 0.72 * size, base + 0.15 * size] : [y, y + height];
    return { element, left: x, right: x + width, top, bottom, name: element.textContent };
  };
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  const all = (selector) => [...svg.querySelectorAll(selector)];
  const texts = all("text").map(box), sheet = box(svg.querySelector("polygon"));
  const frames = all(".node").map((node) => box(node.querySelector("path")));
  texts.forEach((text, at) => {
    if (!within(text, sheet)) faults.push(`${text.name} is clipped`);
    for (const other of texts.slice(at + 1)) {
      if (meet(text, other)) faults.push(`${text.name} overlaps ${other.name}`);
    }
    for (const frame of frames.filter((frame) => meet(text, frame))) {
      const isOwn = frame.element.parentNode === text.element.parentNode;
      if (!isOwn || !within(text, frame)) faults.push(`${text.name} meets a frame`);
    }
  });
  frames.forEach((frame, at) => {
    if (frames.slice(at + 1).some((other) => meet(frame, other))) faults.push("two cards overlap");
  });
  // A branch starts behind its card, where it hides nothing.
  const exposed = texts.filter((text) => !frames.some((frame) => within(text, frame)));
  for (const edge of all(".edge path")) {
    edge.removeAttribute("stroke-dasharray");
    const { left, right, top, bottom } = box(edge), reach = Number(edge.getAttribute("stroke-width"));
    const near = { left: left - reach, right: right + reach, top: top - reach, bottom: bottom + reach };
    for (const text of exposed.filter((text) => meet(text, near))) {
      for (let x = text.left; x <= text.right; x += 1) {
        const rows = [text.top, (text.top + text.bottom) / 2, text.bottom];
        if (rows.some((y) => edge.isPointInStroke(new DOMPoint(x, y)))) {
          faults.push(`a branch crosses ${text.name}`);
          break;
        }
      }
    }
  }
  return faults;
}

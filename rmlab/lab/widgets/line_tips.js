// Vega gives a whole line the tooltip of its first point. This gives it, anywhere along it, that of the nearest point.
function rmlabLineTips(view, host) {
  const REACH = 14;
  const showTip = view.tooltip();
  const ring = host.appendChild(Object.assign(document.createElement("div"), { className: "rmlab-chart-ring", hidden: true }));
  host.style.position = "relative";

  // Each point of each line that has tooltips, with the point after it. `left` and `top` are where its group lies.
  function* stretches(mark, left, top) {
    if (mark.marktype === "group") {
      for (const group of mark.items) for (const inner of group.items ?? []) yield* stretches(inner, left + (group.x ?? 0), top + (group.y ?? 0));
    } else if (mark.marktype === "line") {
      const points = mark.items.map((item) => item.tooltip && item.defined !== false && { x: left + item.x, y: top + item.y, item });
      for (const [index, point] of points.entries()) if (point) yield [point, points[index + 1] || point];
    }
  }

  function distance(pointer, from, to) {
    const [across, down] = [to.x - from.x, to.y - from.y];
    const along = ((pointer.x - from.x) * across + (pointer.y - from.y) * down) / (across ** 2 + down ** 2 || 1);
    const share = Math.min(Math.max(along, 0), 1);
    return Math.hypot(pointer.x - from.x - share * across, pointer.y - from.y - share * down);
  }

  function nearest(pointer, left, top) {
    let best = { away: REACH, point: null };
    for (const [from, to] of stretches(view.scenegraph().root, left, top)) {
      const corners = { "step-after": { x: to.x, y: from.y }, "step-before": { x: from.x, y: to.y } };
      const corner = corners[from.item.interpolate] ?? from;
      const away = Math.min(distance(pointer, from, corner), distance(pointer, corner, to));
      // Of two lines that coincide, the later is on top.
      if (away <= best.away) best = { away, point: Math.abs(pointer.x - from.x) <= Math.abs(pointer.x - to.x) ? from : to };
    }
    return best.point;
  }

  view.addEventListener("pointermove", (event, item) => {
    const hasItsOwn = item?.tooltip && item.mark.marktype !== "line";
    const [[left, top], padding] = [view.origin(), view.padding()];
    const point = hasItsOwn ? null : nearest({ x: event.offsetX, y: event.offsetY }, left + padding.left, top + padding.top);
    ring.hidden = !point;
    if (point) Object.assign(ring.style, { left: `${point.x}px`, top: `${point.y}px` });
    if (!hasItsOwn) showTip(null, event, point?.item, point?.item.tooltip);
  });
  host.addEventListener("pointerleave", (event) => {
    ring.hidden = true;
    showTip(null, event, null, null);
  });
}

// The sliders. Python made every rule and figure: this looks them up, and draws them.
{
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("slider-data").textContent);
  const last = data.stops.length - 1;
  const [start] = data.positions;
  const ruleAt = new Map(data.positions.map((stops, rule) => [String(stops), rule]));
  const cutSliders = start.map((_, index) => byId(`cut-${index + 1}`));
  let moving = 0; // the cut whose curves are drawn

  // The result's own rule, with one cut moved as far as its neighbours.
  const moved = (cut, stop) =>
    start.map((own, index) =>
      index === cut ? Math.min(Math.max(stop, start[cut - 1] ?? 0), start[cut + 1] ?? last) : own,
    );

  // For the prevalence and the cost ratio now chosen: each figure's text, by rule.
  const chosen = () => {
    const [at, ratio] = [data.prevalences[byId("prevalence").value], byId("ratio").value];
    const lines = Object.entries({ ...data.figures, ...at.figures, cost: at.costs[ratio] });
    const figures = Object.fromEntries(lines.map(([name, line]) => [name, line.split(" ")]));
    return { ...at, figures, ratio: data.ratios[ratio], cheapest: at.cheapest[ratio] };
  };

  const plot = byId("slider-plot");
  const add = (tag, attributes, text = "") => {
    const shape = plot.appendChild(document.createElementNS(plot.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    shape.textContent = text;
    return shape;
  };

  const drawAxis = (x, width, y) => {
    const longest = Math.max(1, ...data.stops.map((cut) => cut?.length ?? 0));
    const ticks = Math.min(last - 1, Math.max(1, Math.floor(width / (45 + 7 * longest))));
    for (let tick = 1; tick <= ticks; tick++) {
      const stop = Math.round((tick * last) / (ticks + 1));
      add("path", { class: "grid", d: `M${x(stop)} ${y}v5` });
      add("text", { x: x(stop), y: y + 18, "text-anchor": "middle" }, data.stops[stop]);
    }
  };

  const draw = (rule, { figures, cheapest }) => {
    const width = plot.clientWidth || 560;
    const [left, right, top, middle, bottom] = [44, width - 10, 24, 174, 296];
    const x = (stop) => left + ((right - left) * stop) / last;
    const stops = data.positions[rule];
    const path = [...new Set(data.stops.map((_, stop) => ruleAt.get(String(moved(moving, stop)))))];
    const dearest = path.map((other) => figures.cost[other]).sort((a, b) => b - a)[0];
    const share = (value) => middle - (middle - top) * value;
    const price = (value) => bottom - 88 * (value / dearest || 0);
    plot.replaceChildren();
    plot.setAttribute("viewBox", `0 0 ${width} ${bottom + 24}`);
    [0, ...stops].forEach((low, region) => {
      const high = stops[region] ?? last;
      if (data.lowIsPositive !== (region % 2 === 0)) return;
      add("rect", { class: "called", x: x(low), y: top, width: x(high) - x(low), height: middle - top });
    });
    const levels = [[0, share], [0.5, share], [1, share], [0, price], [dearest, price]];
    for (const [level, y] of levels) {
      add("path", { class: "grid", d: `M${left} ${y(level)}H${right}` });
      add("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, level);
    }
    drawAxis(x, width, bottom);
    for (const stop of stops) add("path", { class: "marker", d: `M${x(stop)} ${top}V${bottom}` });
    for (const [name, y] of [["sensitivity", share], ["specificity", share], ["cost", price]]) {
      const points = path.map((other) => `${x(data.positions[other][moving])},${y(figures[name][other])}`);
      add("polyline", { class: name, points: points.join(" ") });
      add("circle", { class: name, r: 4.5, cx: x(stops[moving]), cy: y(figures[name][rule]) });
    }
    for (const stop of data.positions[cheapest]) {
      add("path", { class: "cheapest", d: `M${x(stop)} ${price(figures.cost[cheapest]) - 7}l6 7-6 7-6-7z` });
    }
    add("text", { class: "sensitivity", x: left, y: top - 9 }, "Sensitivity");
    add("text", { class: "specificity", x: left + 84, y: top - 9 }, "Specificity");
    add("text", { x: right, y: top - 9, "text-anchor": "end" }, "Tint: called positive");
    add("text", { class: "cost", x: left, y: middle + 26 }, "Expected cost");
    add("text", { class: "cheapest", x: right, y: middle + 26, "text-anchor": "end" }, "\u25c6 Cheapest");
  };

  const label = (slider, text) => {
    byId(`${slider.id}-text`).textContent = text;
    slider.setAttribute("aria-valuetext", text);
  };

  const update = () => {
    const [rule, now] = [ruleAt.get(String(cutSliders.map((slider) => slider.value))), chosen()];
    for (const slider of cutSliders) label(slider, data.stops[slider.value] ?? "none");
    label(byId("prevalence"), now.text);
    label(byId("ratio"), now.ratio);
    for (const cell of document.querySelectorAll("[data-figure]")) {
      cell.textContent = now.figures[cell.dataset.figure][rule];
    }
    byId("slider-rule").value = data.rules[rule];
    byId("slider-rows").textContent = now.rows;
    const least = `at ${now.figures.cost[now.cheapest]} a row`;
    byId("cheapest").value =
      rule === now.cheapest
        ? `On these rows no other stop is cheaper than this one, ${least}.`
        : `Cheapest on these rows, ${least}: ${data.rules[now.cheapest]}.`;
    draw(rule, now);
  };

  const moveTo = (stops) => {
    stops.forEach((stop, cut) => (cutSliders[cut].value = stop));
    update();
  };

  cutSliders.forEach((slider, cut) => {
    slider.addEventListener("input", () => moveTo(moved((moving = cut), slider.valueAsNumber)));
  });
  for (const id of ["prevalence", "ratio"]) byId(id).addEventListener("input", update);
  byId("to-cheapest").addEventListener("click", () => moveTo(data.positions[chosen().cheapest]));
  byId("to-start").addEventListener("click", () => {
    for (const slider of document.querySelectorAll("#sliders input")) slider.value = slider.defaultValue;
    update();
  });
  addEventListener("resize", update);
  byId("sliders-absent").hidden = true;
  byId("sliders").hidden = false;
  update();
}

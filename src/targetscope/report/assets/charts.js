"use strict";

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const percent = (share) => Math.round(100 * share);

// Strings among the children become text nodes, so nothing from the data is parsed as markup.
function make(tag, attributes = {}, ...children) {
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "click") node.addEventListener("click", value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

const link = (label, click) => make("button", { class: "link", title: label, click }, label);

function shareText(row) {
  if (row.positive_share === null) return "–";
  return `${percent(row.positive_share)}% (${percent(row.share_low)}–${percent(row.share_high)})`;
}

// choose(row, polarity) is told of a click on a name or on a count.
function countsTable(heading, rows, nameOf, choose, isChosen, widest) {
  if (!rows.length) return make("p", { class: "note" }, "None.");
  widest ??= Math.max(1, ...rows.flatMap((row) => [row.positive, row.negative]));
  const bar = (row, side) =>
    make("span", {}, make("i", { class: side, style: `width:${(100 * row[side]) / widest}%` }));
  const tally = (row, side) => make("td", { class: side }, link(count(row[side]), () => choose(row, side)));
  const titles = [heading, "▼", "", "▲", "Neutral", "Positive share"];
  const lines = rows.map((row) =>
    make("tr", { class: isChosen(row) ? "chosen" : "" },
      make("td", {}, link(nameOf(row), () => choose(row, ""))),
      tally(row, "negative"),
      make("td", { class: "bars" }, make("div", {}, bar(row, "negative"), bar(row, "positive"))),
      tally(row, "positive"),
      tally(row, "neutral"),
      make("td", {}, shareText(row))));
  return make("table", {}, make("tr", {}, titles.map((title) => make("th", {}, title))), lines);
}

function matrixTable(targets, groups, cellOf, choose) {
  const cell = (target, group) => {
    const row = cellOf(target, group);
    if (!row || row.positive_share === null) return make("td", { class: "note" }, "–");
    // Shaded only as far as the interval keeps clear of an even split.
    const lean = Math.max(0, row.share_low - 0.5) + Math.min(0, row.share_high - 0.5);
    const tint = `rgb(${lean > 0 ? "21 101 168" : "220 100 10"} / ${0.8 * Math.abs(lean)})`;
    return make("td", { style: `background:${tint}`, title: `Positive share ${shareText(row)}` },
      make("button", { class: "link", click: () => choose(row) }, `${count(row.positive)}▲ ${count(row.negative)}▼`));
  };
  return make("table", {},
    make("tr", {}, ["Target", ...groups].map((title) => make("th", {}, title))),
    targets.map((target) => make("tr", {}, make("td", {}, target), groups.map((group) => cell(target, group)))));
}

function periodName(day, period) {
  if (period === "year") return day.slice(0, 4);
  if (period === "quarter") return `${day.slice(0, 4)} Q${Math.ceil(day.slice(5, 7) / 3)}`;
  return period === "month" ? day.slice(0, 7) : day;
}

// The positive share with its range, over bars of the number of mentions. `days` spans the axis.
function trendChart(rows, days, period, width, height, choose) {
  const [left, top, floor] = [40, 8, height - 18];
  const base = top + 0.72 * (floor - top);
  const times = days.map(Date.parse);
  const step = Math.min(Infinity, ...times.slice(1).map((time, index) => time - times[index]));
  const span = times.length > 1 ? times.at(-1) - times[0] + step : 1;
  const slot = times.length > 1 ? ((width - left) * step) / span : width - left;
  const x = (day) => left + slot / 2 + ((width - left) * (Date.parse(day) - times[0])) / span;
  const y = (share) => base - share * (base - top);
  const most = Math.max(1, ...rows.map((row) => row.mentions));
  const sided = rows.filter((row) => row.positive_share !== null);
  const label = (at, level, anchor, text) => make("svg:text", { x: at, y: level, "text-anchor": anchor }, text);
  const parts = [0, 0.5, 1].flatMap((share) => [
    make("svg:line", { class: "grid", x1: left, x2: width, y1: y(share), y2: y(share) }),
    label(left - 5, y(share) + 4, "end", `${percent(share)}%`),
  ]);
  let free = 0;
  for (const day of days) {
    const at = Math.min(x(day), width - 36);
    if (at - 36 < free) continue;
    parts.push(label(at, height - 4, "middle", periodName(day, period)));
    free = at + 44;
  }
  // The line passes by points too uncertain to show a direction.
  const points = sided.filter((row) => row.share_high - row.share_low < 0.7).map((row) => `${x(row.period)},${y(row.positive_share)}`);
  parts.push(make("svg:polyline", { class: "share", points: points.join(" ") }));
  for (const row of sided) {
    const at = x(row.period);
    parts.push(make("svg:line", { class: "range", x1: at, x2: at, y1: y(row.share_low), y2: y(row.share_high) }));
    parts.push(make("svg:circle", { cx: at, cy: y(row.positive_share), r: 3 }));
  }
  for (const row of rows) {
    const [at, tall, wide] = [x(row.period), ((floor - base - 16) * row.mentions) / most, Math.min(60, 0.8 * slot)];
    parts.push(make("svg:rect", { class: "volume", x: at - wide / 2, width: wide, y: floor - tall, height: tall }));
    if (slot > 40) parts.push(label(at, floor - tall - 2, "middle", count(row.mentions)));
    const tip = `${periodName(row.period, period)}: ${count(row.mentions)} mentions, positive share ${shareText(row)}`;
    const box = { class: "hit", x: at - slot / 2, width: slot, y: 0, height: floor, click: () => choose(row) };
    parts.push(make("svg:rect", box, make("svg:title", {}, tip)));
  }
  return make("svg:svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Positive share over time" }, parts);
}

const RANKED = 10;
const TEXTS_AT_ONCE = 25;
const state = { target: null, polarity: "", group: null, period: null, word: "", search: "" };
let summary, textList, found, shown;

function unpack(id) {
  const encoded = atob(byId(id).textContent);
  const bytes = new Uint8Array(encoded.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = encoded.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function update(changes, scrollTo) {
  Object.assign(state, changes);
  byId("polarity").value = state.polarity;
  drawRankings();
  drawSubject();
  if (byId("trend")) drawTrend();
  if (byId("groups")) drawGroups();
  if (textList) drawTexts();
  if (scrollTo) byId(scrollTo).scrollIntoView();
}

// A click on a figure shows exactly the texts that it counts.
function open(row, polarity = "", scrollTo = "reading", word = "") {
  const { target = null, group = null, period = null } = row;
  byId("search").value = "";
  update({ target, group, period, polarity, word, search: "" }, scrollTo);
}

// The best-scoring targets that match the search: aspects, then names, which would otherwise swamp them.
function rankings(score) {
  const matching = summary.targets
    .filter((row) => score(row) > 0 && `${row.target}, ${row.spellings}`.toLowerCase().includes(state.search))
    .sort((a, b) => score(b) - score(a));
  const [names, others] = [true, false].map((named) => matching.filter((row) => (row.kind === "entity") === named));
  return [others.slice(0, RANKED), names.slice(0, others.length ? RANKED / 2 : RANKED)];
}

function drawRankings() {
  const choose = (row, polarity) => open(row, polarity, polarity ? "reading" : "focus");
  const isChosen = (row) => row.target === state.target;
  const lists = { praised: rankings((row) => row.praise), criticised: rankings((row) => row.blame) };
  for (const [id, kinds] of Object.entries(lists)) {
    const tables = kinds.flatMap((rows, kind) => {
      const widest = Math.max(1, ...[...lists.praised[kind], ...lists.criticised[kind]].flatMap((row) => [row.positive, row.negative]));
      return rows.length ? countsTable(kind ? "Name" : "Aspect", rows, (row) => row.target, choose, isChosen, widest) : [];
    });
    byId(id).replaceChildren(...(tables.length ? tables : ["None."]));
  }
}

function drawSubject() {
  const row = summary.targets.find(({ target }) => target === state.target);
  byId("subject").textContent = row ? row.target : "All targets";
  byId("everything").hidden = !row;
  byId("spellings").textContent = row
    ? `${count(row.mentions)} mentions in ${count(row.texts)} texts, positive share ${shareText(row)}. Written as: ${row.spellings}`
    : "Choose a target above to see its words, figures and texts.";
  const sides = row ? [["positive", "▲ Words in its praise"], ["negative", "▼ Words in its criticism"]] : [];
  byId("words").replaceChildren(...sides.map(([side, title]) => {
    const chips = summary.words
      .filter(({ target, polarity }) => target === state.target && polarity === side)
      .map(({ word, mentions }) =>
        make("button", { class: "chip", click: () => open(row, side, "reading", word) }, `${word} `, make("span", { class: "note" }, count(mentions))));
    return make("div", {}, make("h3", { class: side }, title), chips.length ? chips : "Too few mentions.");
  }));
}

function drawTrend() {
  const series = (target, group) => summary.trend.filter((row) => row.target === target && row.group === group);
  const days = series(null, null).map((row) => row.period);
  const chart = (rows, width, height) => trendChart(rows, days, summary.period, width, height, open);
  byId("trend").replaceChildren(
    make("p", { class: "note" }, "The line is the positive share, with its range. The bars count mentions."),
    chart(series(state.target, null), Math.max(320, byId("trend").clientWidth), 230));
  const groups = state.target === null ? summary.groupNames : [];
  byId("group-trends").replaceChildren(...groups.map((group) =>
    make("div", {}, make("h3", {}, group), chart(series(null, group), 280, 130))));
}

function drawGroups() {
  const rows = summary.groups.filter((row) => row.target === state.target);
  rows.sort((a, b) => (b.positive_share ?? -1) - (a.positive_share ?? -1));
  const { groupNames, groupCount } = summary;
  const note = groupCount > groupNames.length ? `The ${groupNames.length} largest of ${count(groupCount)} groups.` : "";
  byId("groups").replaceChildren(
    countsTable("Group", rows, (row) => row.group, open, (row) => row.group === state.group),
    make("p", { class: "note" }, note));
  const targets = rankings((row) => row.positive + row.negative).flat().map((row) => row.target);
  const cellOf = (target, group) => summary.groups.find((row) => row.target === target && row.group === group);
  byId("matrix").replaceChildren(state.target === null ? matrixTable(targets, groupNames, cellOf, open) : "");
}

function drawTexts() {
  byId("filters").replaceChildren(...["target", "group", "period", "word"].filter((name) => state[name]).map((name) =>
    make("button", { class: "chip", click: () => update({ [name]: null }) }, `${name}: ${state[name]} ✕`)));
  found = textList.find(state);
  shown = 0;
  byId("found").textContent = `${count(found.length)} ${found.length === 1 ? "text" : "texts"}`;
  byId("texts").replaceChildren();
  showMore();
}

function showMore() {
  byId("texts").append(...found.slice(shown, (shown += TEXTS_AT_ONCE)).map((entry) => textList.item(entry)));
  byId("more").hidden = shown >= found.length;
}

async function start() {
  summary = await unpack("summary");
  byId("search").addEventListener("input", (event) => update({ search: event.target.value.trim().toLowerCase() }));
  byId("polarity").addEventListener("change", (event) => update({ polarity: event.target.value }));
  byId("everything").addEventListener("click", () => open({}, "", null));
  byId("more").addEventListener("click", showMore);
  update({});
  textList = new TextList(await unpack("details"));
  drawTexts();
}

start();

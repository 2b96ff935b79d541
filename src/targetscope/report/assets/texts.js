// The texts behind the figures. `texts` and `mentions` are columns; mentions are in the order of their texts.
class TextList {
  constructor({ texts, mentions }) {
    this.texts = texts;
    this.mentions = mentions;
  }

  // Each text that passes the filters, with the mentions that made it pass.
  find({ target, polarity, group, period, search, word }) {
    const { texts, mentions } = this;
    const found = [];
    if (search || word) this.lowered ??= texts.text.map((text) => text.toLowerCase().replaceAll("’", "'"));
    for (let index = 0, next = 0; index < texts.text.length; index++) {
      const own = [];
      for (; mentions.text_index[next] === index; next++) {
        if (target !== null && mentions.target[next] !== target) continue;
        if (!polarity || mentions.polarity[next] === polarity) own.push(next);
      }
      if (!own.length && (target !== null || polarity || !search)) continue;
      if ((group !== null && texts.group[index] !== group) || (period && texts.period[index] !== period)) continue;
      if ([search, word].every((part) => !part || this.lowered[index].includes(part))) found.push([index, own]);
    }
    return found;
  }

  item([index, own]) {
    const { texts, mentions } = this;
    const characters = Array.from(texts.text[index]); // Offsets count code points.
    let position = 0;
    const upTo = (end) => characters.slice(position, (position = Math.max(position, end))).join("");
    const parts = own.flatMap((mention, rank) => {
      const side = mentions.polarity[mention];
      const limit = rank + 1 < own.length ? mentions.start[own[rank + 1]] : characters.length;
      return [
        upTo(mentions.scope_start[mention]),
        make("span", { class: `scope ${side}` },
          upTo(mentions.start[mention]),
          make("mark", { class: side, title: side }, upTo(mentions.end[mention])),
          upTo(Math.min(limit, mentions.scope_end[mention]))),
      ];
    });
    const facts = [`row ${texts.row[index]}`, texts.group[index], texts.date[index]].filter(Boolean);
    return make("li", {}, make("p", {}, parts, upTo(characters.length)), make("span", { class: "note" }, facts.join(" · ")));
  }
}

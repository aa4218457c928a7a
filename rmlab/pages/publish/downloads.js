// What a reader can take away from a chart: its numbers and its rule file.
const rmlabDownloads = (() => {
  function save(name, text, type) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text], { type })), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  const fileName = (words, suffix) => `${words.replace(/[^\p{L}\p{N} -]/gu, "").trim().slice(0, 80) || "download"}.${suffix}`;

  // A spreadsheet runs a cell that starts like a formula, and may split a text at a semicolon or a tab.
  const asText = (text) => `"${text.replace(/((?:^|[;\t\r\n])[\s"]*?)([=+\-@＝＋－＠])/g, "$1'$2").replaceAll('"', '""')}"`;

  // The plotted rows under their tooltips' headings. A file has no caption beside it, so its last columns have that.
  function numbers({ rows, headings, signals, digits, title, subtitle, note }) {
    const sides = { "These rules": signals.these_name, "Base RMSS": signals.base_name };
    const named = (text) => text.replace(/These rules|Base RMSS/, (side) => sides[side] ?? side).replace("|", ": ");
    function cell(field, value) {
      if (value === null || value === undefined) return "";
      if (typeof value === "number") return Number.isInteger(value) || field === "x" ? value : Number(value.toPrecision(digits));
      if (typeof value === "boolean") return asText(value ? "yes" : "no");
      return asText(field === "rules" || field === "bar" ? named(value) : String(value));
    }
    const drawn = rows.filter((row) => row.rules !== "Base RMSS" || signals.differing?.length !== 0);
    const lines = [
      [...Object.values(headings), "Rules and inputs", "How sure"].map(asText),
      ...drawn.map((row) => [...Object.keys(headings).map((field) => cell(field, row[field])), asText(subtitle), asText(note)]),
    ];
    // The mark at the start tells Excel that it is UTF-8.
    save(fileName(title, "csv"), `\ufeff${lines.map((line) => line.join(",")).join("\n")}\n`, "text/csv");
  }

  return { numbers, rules: ({ rules }) => save(fileName(rules.name, "toml"), rules.text, "application/toml") };
})();

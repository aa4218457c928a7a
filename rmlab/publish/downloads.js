// What a reader can take away from a chart: its numbers and its rule file.
const rmlabDownloads = (() => {
  function save(name, text, type) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text], { type })), download: name });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  }

  // A spreadsheet runs a cell that starts like a formula, and may split a text at a semicolon or a tab.
  const asText = (text) => `"${text.replace(/((?:^|[;\t\r\n])[\s"]*?)([=+\-@＝＋－＠])/g, "$1'$2").replaceAll('"', '""')}"`;

  // The plotted rows under their tooltips' headings. A file has no caption beside it, so its last column has that.
  function numbers({ rows, headings, signals, digits, title, subtitle }) {
    const sides = { "These rules": signals.these_name, "Base RMSS": signals.base_name };
    const named = (text) => text.replace(/These rules|Base RMSS/, (side) => sides[side] ?? side).replace("|", ": ");
    function cell(field, value) {
      if (value === null || value === undefined) return "";
      if (typeof value === "number") return Number.isInteger(value) || field === "x" ? value : Number(value.toPrecision(digits));
      if (typeof value === "boolean") return asText(value ? "yes" : "no");
      return asText(field === "rules" || field === "bar" ? named(value) : String(value));
    }
    const lines = [
      [...Object.values(headings), "About"].map(asText),
      ...rows.map((row) => [...Object.keys(headings).map((field) => cell(field, row[field])), asText(subtitle)]),
    ];
    const name = title.replace(/[^\p{L}\p{N} -]/gu, "").trim().slice(0, 80) || "numbers";
    // The mark at the start tells Excel that it is UTF-8.
    save(`${name}.csv`, `\ufeff${lines.map((line) => line.join(",")).join("\n")}\n`, "text/csv");
  }

  return { numbers, rules: (state) => save("shared rules.toml", state.rules, "application/toml") };
})();

// Reads a panel's states, as packing.py wrote them.
function rmlabUnzipped(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// Gives a function from a state's number to its parts.
async function rmlabStates({ data, numbers }) {
  const { digits, texts, columns } = await rmlabUnzipped(data).json();
  const bytes = new Uint8Array(await rmlabUnzipped(numbers).arrayBuffer());

  // Gives a function from a row's number to that row. The 0s that fill up a short row are left off.
  function grid({ start, rows, columns, width }) {
    const cells = new Int32Array(rows * columns);
    for (let cell = 0; cell < cells.length; cell++) {
      let unsigned = 0;
      for (let byte = 0; byte < width; byte++) unsigned |= bytes[start + byte * cells.length + cell] << (8 * byte);
      const step = unsigned % 2 ? -(unsigned + 1) / 2 : unsigned / 2;
      cells[cell] = cell % rows ? cells[cell - 1] + step : step;
    }
    return (row) => Array.from({ length: columns }, (_, column) => cells[column * rows + row]).filter(Boolean);
  }

  const textReaders = Object.entries(texts).map(([part, { pool, places }]) => {
    const placeIn = grid(places);
    return [part, (state) => pool[placeIn(state)[0] - 1]];
  });

  const columnReaders = columns.map(({ name, words, spelt, runs, sides }) => {
    const [run, letters, placesIn] = [grid(runs), spelt && grid(spelt), sides.map(grid)];
    const value = (number) => (words ? words[number - 1] : JSON.parse(String.fromCharCode(...letters(number - 1))));
    const inSide = (state, side) => placesIn[side](state).flatMap((place) => run(place - 1).map(value));
    return [name, inSide];
  });

  function rowsOf(state, side) {
    const rows = [];
    for (const [name, inSide] of columnReaders) inSide(state, side).forEach((value, row) => ((rows[row] ??= {})[name] = value));
    return rows;
  }

  return (state) => {
    const parts = Object.fromEntries(textReaders.map(([part, read]) => [part, read(state)]));
    const clauses = Object.keys(parts).filter((part) => part.startsWith("clause ") && parts[part] !== undefined);
    const subtitle = clauses.map((part) => parts[part]).join(" · ");
    return { ...parts, digits, subtitle, rows: [...rowsOf(state, 0), ...rowsOf(state, 1)] };
  };
}

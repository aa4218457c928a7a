// An OB and a DB whose states are kept by their difference, as pairing.py describes them.
function rmlabPair({ differences, most }) {
  const [lowest, highest] = [differences[0], differences.at(-1)];
  const said = (number) => String(number).replace("-", "−");

  // A blank is a name and what to add to its value. One that is a term of a sum brings its own sign.
  function filled(caption, values) {
    return caption.replace(/\ue000(ob|db) (\S+?)\ue001/g, (_, name, more) => {
      const value = values[name];
      if (more !== "term") return said(value + Number(more));
      return value ? ` ${value < 0 ? "−" : "+"} ${Math.abs(value)}` : "";
    });
  }

  return {
    // With no gap among the differences, a number need not be one of its slider's stops.
    takes: (number) => differences.length === highest - lowest + 1 && Number.isInteger(number) && Math.abs(number) <= most,

    // `stateAt` gives the state at a place among the differences. That has a DB of 0, so both its totals go up by the DB.
    state(ob, db, stateAt) {
      const place = differences.indexOf(ob - db);
      if (place < 0) {
        const has = `OB less DB must be from ${said(lowest)} to ${said(highest)}`;
        return { error: `This page does not have OB ${said(ob)} against DB ${said(db)}: ${has}.` };
      }
      const state = stateAt(place);
      for (const row of state.rows) {
        for (const total of ["total_ob", "total_db"]) if (typeof row[total] === "number") row[total] += db;
      }
      return { ...state, subtitle: filled(state.subtitle, { ob, db }) };
    },
  };
}

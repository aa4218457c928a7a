"""The panel that takes a user's own tables: see them, see what is wrong, and store them."""

import tempfile
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import altair as alt
import ipywidgets as w
import numpy as np
import polars as pl

from rmlab.engine.grid import grid
from rmlab.engine.odds import odds
from rmlab.errors import InputError
from rmlab.launch import is_served
from rmlab.rules.armor import armor_name
from rmlab.ruleset.value import given_rules
from rmlab.tables import known
from rmlab.tables.built_in import built_in
from rmlab.tables.checks import Checked
from rmlab.tables.library import Tables
from rmlab.tables.loading import findings_frame, load
from rmlab.tables.model import ARMOR_TYPES, Table
from rmlab.tables.readers import SUFFIXES
from rmlab.tables.store import USUAL_FOLDER, import_tables
from rmlab.tables.writers import file_stem, typed_rows
from rmlab.views import theme
from rmlab.views.charts import parts
from rmlab.views.charts.lookups import draw_table, marked_if_private, table_rows
from rmlab.views.controls import Control, look, menu, problem, wrapping_row
from rmlab.views.display import Bundle, ChartWidget, bundle
from rmlab.views.download import Downloader
from rmlab.views.picture import Picture, draw, fit
from rmlab.views.question import Answer, Drawing, Question, View
from rmlab.views.table import show

TABLE, ERROR = "The table and its findings", "How far our model is from it"
_MOST_SHOWN = 30


def upload() -> "Upload":
    """A panel to upload or paste your own tables, check them, and store them in `my-tables`.

    Until you give it a file, it shows our broadsword with a few slips in it.

    Returns
    -------
    Upload
        A widget, which shows when it is the last thing in a cell.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.upload().findings["table"].unique().to_list()
    ['broadsword']
    """
    return Upload()


def _draw_table(_: Question) -> Drawing:
    kinds = alt.Scale(domain=["error", "note", "fixed"], range=[theme.SERIES[1], theme.INK, theme.SERIES[2]])
    marks = (
        parts.rows()
        .transform_filter("datum.level")
        .mark_point(size=110, strokeWidth=2.5, opacity=1, fill="transparent")
    )
    marks = marks.encode(
        parts.armor_axis(ARMOR_TYPES),
        alt.Y("total:Q", title="Total"),
        alt.Stroke("level:N", scale=kinds, legend=parts.legend()),
        tooltip=parts.tips(problem="Found", suggestion="Suggested"),
    )
    return alt.layer(*draw_table(parts.rows().transform_filter("datum.cell")), marks).properties(height=380)


def _draw_error(_: Question) -> Drawing:
    far = "max(value_high, -value_low, 0.5)"
    scale = alt.Scale(scheme="purpleorange", domain=[alt.ExprRef(f"-{far}"), alt.ExprRef(far)])
    key = alt.Legend(
        title="Expected hits, ours less yours",
        titleOrient="left",
        titleLimit=300,
        gradientThickness=10,
        gradientLength=140,
    )
    tips = [*parts.tips(x="Armor", ob="Net bonus"), alt.Tooltip("value:Q", title="Ours less yours", format="+.4~f")]
    up = alt.Y("ob:O", title="Net bonus", sort="descending")
    return (
        parts.rows()
        .mark_rect(stroke="white")
        .encode(parts.armor_axis(ARMOR_TYPES), up, alt.Color("value:Q", scale=scale, legend=key), tooltip=tips)
        .properties(height=160)
    )


def _findings(question: Question) -> Answer:
    checked: Checked = question.values["checked"]
    assert checked.table is not None
    rows = table_rows(checked.table)
    # One wild cell must not wash out the colours of all the others.
    rows = rows.with_columns(pl.col("value").clip(upper_bound=(pl.col("value").quantile(0.95) * 1.6).cast(pl.Int64)))
    marks = [
        {
            "x": armor_name(f.at),
            "total": f.total,
            "level": "fixed" if f in checked.changes else f.level,
            "problem": f.problem,
            "suggestion": f.suggestion or "–",
        }
        for f in checked.findings
        if f.at
    ]
    errors = "error" if len(checked.errors) == 1 else "errors"
    state = f"{len(checked.errors):,} {errors} to settle" if checked.errors else "sound"
    rows = pl.concat([rows, pl.DataFrame(marks)], how="diagonal")
    return Answer(marked_if_private(rows, [checked.table]), f"{checked.file.name} · {state}")


def _error(question: Question) -> Answer:
    table: Table = question.values["checked"].table
    if built_in(table.name) is None or table.highest < known.caps(table.name)[-1]:
        raise InputError(f"we have no model to hold against this {table.name} table")
    sweep = grid(weapon=table.name, at=ARMOR_TYPES, ob=range(0, 126, 25))
    ours, yours = odds(sweep), odds(sweep, question.chosen.on(Tables().adding(table)))
    gap, crits = ours["mean_hits"] - yours["mean_hits"], (ours["p_crit"] - yours["p_crit"]).abs()
    sizes = np.abs(gap.to_numpy())
    said = f"Expected hits are off by {sizes.mean():.2f} on average and {sizes.max():.2f} at worst"
    said += f"; the chance of a critical by {crits.to_numpy().mean():.2%} on average"
    return Answer(sweep.select("ob", x=pl.Series(map(armor_name, sweep["at"])), value=gap), f"RMSS · {said}")


_VIEWS = {
    TABLE: View(
        "",
        _findings,
        _draw_table,
        lambda q: f"Is anything wrong with the {q.values['checked'].name} table?",
        scenario=False,
    ),
    ERROR: View(
        "", _error, _draw_error, lambda q: f"How far is our {q.values['checked'].name} from yours?", scenario=False
    ),
}


def _sample() -> bytes:
    """Our own broadsword, with three slips of the kinds that real copies have."""
    table = built_in("broadsword")
    assert table is not None
    rows = {row.label: row.cells for row in typed_rows(table)}
    rows["120"][14], rows["140"][3], rows["100"][8] = f"1{rows['120'][14]}", f"{rows['140'][3]}7", "X"
    return "\n".join(
        ",".join(map(str, line))
        for line in [["roll", *ARMOR_TYPES], *([label, *cells] for label, cells in rows.items())]
    ).encode()


class Upload(w.VBox):  # type: ignore[misc]
    """The panel for your own tables, as `upload` makes it.

    Attributes
    ----------
    data
        The plotted rows.
    findings
        What was found in the chosen table, in the columns that `check_tables` gives.
    controls
        The "show" menu and the "fix" switch.
    """

    picture: Picture

    def __init__(self) -> None:
        self._scratch: Any = None
        self._checked: dict[str, Checked] = {}
        self._files: list[Path] = []
        self._quiet = False
        self.chooser = w.FileUpload(
            accept=",".join(SUFFIXES), multiple=True, description="Upload files", layout=w.Layout(width="170px")
        )
        self.pasted = w.Textarea(
            placeholder="…or paste a table from a PDF here", layout=w.Layout(width="300px", height="30px")
        )
        self.pasted_name = w.Text(placeholder="its weapon", layout=w.Layout(width="130px"))
        self.read_pasted = w.Button(description="Read it", layout=w.Layout(width="auto"))
        self.downloader = Downloader() if is_served() else None
        self.store = w.Button(
            description="Download the checked tables" if self.downloader else f"Store in {USUAL_FOLDER}",
            layout=w.Layout(width="auto"),
        )
        self.replace = w.Checkbox(description="Replace stored tables that differ", indent=False)
        self.table = menu("", [""], "Table")
        self.controls = {
            "show": menu(TABLE, list(_VIEWS), "Show"),
            "fix": Control(w.Checkbox(**look("Accept the suggested fixes")), (False, True), "Fix"),
        }
        self.keep = Control(w.Checkbox(**look("Keep odd cells as typed")), (False, True), "Keep")
        self.canvas, self.message, self.listed, self.note = ChartWidget(), w.HTML(), w.HTML(), w.HTML()
        self.take({"broadsword.csv": _sample()}, sample=True)
        self.chooser.observe(self._uploaded, "value")
        self.read_pasted.on_click(
            lambda _: self.take({f"{self.pasted_name.value.strip() or 'pasted'}.txt": self.pasted.value.encode()})
        )
        self.store.on_click(self._store)
        for control in (self.controls["fix"], self.keep):
            control.watch(lambda _: self._check())
        for control in (self.table, self.controls["show"]):
            control.watch(lambda _: self._show())
        rows = [
            [self.chooser, self.pasted, self.pasted_name, self.read_pasted],
            [control.widget for control in (self.table, *self.controls.values(), self.keep)],
            [self.store, self.downloader or self.replace, self.note],
        ]
        top, options, foot = map(wrapping_row, rows)
        super().__init__([top, options, self.message, self.canvas, self.listed, foot])

    @property
    def data(self) -> pl.DataFrame:
        """The plotted rows."""
        return self.picture.answer.rows

    @property
    def findings(self) -> pl.DataFrame:
        """What was found in the chosen table, in the columns that `check_tables` gives."""
        return findings_frame(self._checked[self.table.value].findings if self._checked else [])

    def take(self, files: dict[str, bytes], *, sample: bool = False) -> None:
        """Check some files as if they had been uploaded.

        Parameters
        ----------
        files
            Each file's content, by its name.
        sample
            Whether they are only an example, which cannot be stored.

        Examples
        --------
        >>> import rmlab as rm
        >>> tables = rm.upload()
        >>> tables.take({"mace.csv": b"not a table"})
        >>> "mace.csv" in tables.message.value
        True
        """
        self._scratch = tempfile.TemporaryDirectory()
        self._files = [
            Path(self._scratch.name, file_stem(Path(name).stem) + Path(name).suffix[:9])
            for name in files
            if name != "index.json"
        ]
        for file, data in zip(self._files, (data for name, data in files.items() if name != "index.json"), strict=True):
            file.write_bytes(data)
        self._sample, self.store.disabled, self.note.value = sample, sample, ""
        self._check()

    def _uploaded(self, _: object) -> None:
        if self.chooser.value:
            self.take({file.name: bytes(file.content) for file in self.chooser.value})

    def _without_scratch(self, text: str) -> str:
        return text.replace(str(Path(self._scratch.name, "x"))[:-1], "")

    def _check(self) -> None:
        try:
            found = load(self._files, fix=self.controls["fix"].value, keep=self.keep.value)
            if not found:
                raise InputError("there is no table among these files")
        except InputError as error:
            self._checked = {}
            self._refuse(error)
            return
        self._checked = {each.name: each for each in sorted(found, key=lambda each: (not each.errors, each.name))}
        self.table.say = lambda name: f"{name} (has errors)" if self._checked[name].errors else name
        self._quiet = True
        self.table.positions = None
        self.table.offer(list(self._checked))
        self._quiet = False
        self._show()

    def _refuse(self, error: Exception) -> None:
        self.message.value, self.listed.value = problem(InputError(self._without_scratch(str(error)))), ""
        self.canvas.layout.display = "none"

    def _show(self) -> None:
        if self._quiet or not self._checked:
            return
        checked = self._checked[self.table.value]
        question = Question(_VIEWS[self.controls["show"].value], {"checked": checked}, given_rules(None))
        try:
            if checked.table is None:
                sound = f"The {checked.name} are sound. Only attack tables have a picture, but you can store them."
                raise InputError(
                    str(checked.errors[0])
                    if checked.errors
                    else sound
                    if checked.criticals
                    else str(checked.findings[0])
                )
            answer = question.view.answer(question)
        except InputError as error:
            self._refuse(error)
            return
        if self._sample:
            answer = replace(answer, subtitle=f"{answer.subtitle} · an example, until you upload your own")
        self.picture = Picture(draw(question), answer, question.view.title(question), fit(question, [answer.rows]))
        with self.canvas.hold_sync():
            self.canvas.spec, self.canvas.state = self.picture.spec, self.picture.state()
        self.message.value, self.canvas.layout.display = "", None
        found = self.findings.select("level", "at", "row", "problem", "suggestion")
        more = f"{found.height - _MOST_SHOWN:,} more are not shown." if found.height > _MOST_SHOWN else None
        listed = found.head(_MOST_SHOWN).with_columns(
            problem=pl.Series(map(self._without_scratch, found["problem"][:_MOST_SHOWN]), dtype=pl.String)
        )
        self.listed.value = (
            f'<div style="line-height:1.3">{show(listed, note=more)._repr_html_()}</div>' if found.height else ""
        )

    def _store(self, _: object) -> None:
        try:
            options = {"fix": self.controls["fix"].value, "keep": self.keep.value, "overwrite": self.replace.value}
            if self.downloader:
                with self.downloader.catching(USUAL_FOLDER) as download:
                    report = import_tables(self._files, Path(USUAL_FOLDER), **options)
                said, advice = f"Downloaded {download.name or 'nothing'}.", ""
            else:
                report = import_tables(self._files, Path(USUAL_FOLDER), **options)
                said, advice = f"{report}.", " Run any panel's cell, and pick them under Tables."
        except InputError as error:
            self.note.value = problem(InputError(self._without_scratch(str(error))))
            return
        why = next((f" {each.errors[0]}." for each in report.checked if each.errors), advice)
        self.note.value = escape(self._without_scratch(said + why))

    def __repr__(self) -> str:
        return f"Panel: {self.picture.title}"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return bundle(self, repr(self), self.picture.whole())

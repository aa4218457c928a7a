"""What a chart says and draws."""

import json
import re
from dataclasses import replace
from html import unescape

import polars as pl
import pytest
import vl_convert

import rmlab as rm
from rmlab.charts.asking import ask
from rmlab.charts.kinds import VIEWS
from rmlab.charts.picture import Picture, draw
from rmlab.charts.signals import ends_around, fit, least_and_most
from tests.helpers import some_slow


def picture(view="lines", rules=None, baseline=None, **values):
    question = ask(view, rules, values, baseline)
    answer = question.view.answer(question)
    return Picture(draw(question), answer, question.view.title(question), fit(question, [answer.rows]))


def svg(shown):
    return vl_convert.vegalite_to_svg(shown.whole(), allowed_base_urls=[])


def texts(drawing):
    """Each piece of text in a picture."""
    return [unescape(text) for text in re.findall(r">([^<]+)</(?:text|tspan)>", drawing)]


def subtitle(*arguments, **values):
    return picture(*arguments, **values).answer.subtitle


@pytest.mark.parametrize(
    "view", some_slow(sorted(VIEWS.keys() - {"impact"}), "best tactics", "build", "campaign", "sweep", "tactics")
)
def test_every_chart_is_upright_and_speaks_no_code(view):
    values = {"fights": 100} if "fights" in VIEWS[view].defaults else {"ob": 80} if VIEWS[view].scenario else {}
    shown = picture(view, "ars-certo", **values)
    drawing = svg(shown)
    # The subtitle is one line beside a laptop's controls. How sure the figures are is at the foot, in a picture too.
    subtitle, note = shown.answer.caption
    assert subtitle.startswith("Ars Certo") and len(subtitle) <= 110 and subtitle in texts(drawing)
    assert not re.search("Exact|[Ss]ampled|our (model|approx|recon)", subtitle)
    assert note.endswith(".") and "Ars Certo" not in note and note in " ".join(texts(drawing))
    # Only the title of the y axis is turned, by a right angle.
    assert set(re.findall(r"rotate\((-?[\d.]+)\)", drawing)) <= {"-90"}
    assert "NaN" not in drawing
    assert not [text for text in texts(drawing) if re.search(r"[a-z][_.][a-z]", text)]


@pytest.mark.parametrize("values", [[4.2, 33], [61, 78], [-66, 0], [-100, 30], [-9, -7], [0.002, 0.0031], [0.1, 0.99]])
def test_the_data_fills_the_plot(values):
    low, high = ends_around(*least_and_most(pl.Series(values, dtype=pl.Float64)))
    assert low <= min(values) <= max(values) <= high
    assert (max(values) - min(values)) / (high - low) > 0.6


def test_a_chance_never_runs_past_certainty_and_a_flat_line_has_an_axis():
    assert ends_around(*least_and_most(pl.Series([0.5, 0.999])))[1] == 1
    assert ends_around(*least_and_most(pl.Series([7.0, 7.0])))[0] == 0
    assert ends_around(*least_and_most(pl.Series([0.0, None, float("inf")]))) == (0, 1)


def test_a_sweep_has_no_half_foes_on_its_axis():
    shown = texts(svg(picture("sweep", fights=100, values=[1, 2, 3])))
    assert {"1", "2", "3"} <= set(shown)
    assert "1.5" not in shown


def test_the_distances_end_where_the_short_bow_does():
    # In RMSS a short bow's last band ends at 240 feet.
    signals = picture(x="distance", weapon="short bow", measure="range_modifier").signals
    assert (signals["x_low"], signals["x_high"]) == (0, 240)


@pytest.mark.parametrize("view", ["lines", "heatmap", "table", "design", "fighter"])
def test_armor_types_are_numbers_under_their_groups(view):
    assert {*map(str, range(1, 21)), "soft leather", "rigid leather", "chain", "plate"} <= set(
        texts(svg(picture(view)))
    )


def test_the_baseline_is_drawn_and_named_only_where_it_differs():
    same = picture(ob=80)
    assert same.answer.rows["rules"].n_unique() == 2
    assert "Base RMSS" not in texts(svg(same))
    assert 'stroke-dasharray="4,3"' not in re.sub(r'<path [^>]*opacity="0"[^>]*>', "", svg(same))
    # Armor absorbs nothing for a man who wears none.
    absorbing = picture(x="ob", at=[1, 13], rules="ars-certo")
    assert absorbing.signals["differing"] == ["AT 13 chain shirt"]
    assert {"Ars Certo", "Base RMSS"} <= set(texts(svg(absorbing)))


def test_the_legend_tells_my_tuning_from_the_rules_that_i_began_with():
    tuned = picture(rules="ars-certo", baseline="ars-certo", ob=80, **{"armor.base": 5})
    assert {"Ars Certo, as tuned", "Ars Certo (baseline)"} <= set(texts(svg(tuned)))
    assert tuned.answer.subtitle.startswith("Ars Certo, Armor: base chance = 5 · ")


def test_lines_that_end_together_have_labels_that_do_not_collide():
    weapons = ["broadsword", "mace", "rapier", "falchion"]
    drawing = svg(picture(weapon=weapons, measure="total_ob", ob=80))
    labels = re.findall(r'<text[^>]*translate\([\d.]+,([\d.]+)\)[^>]*font-size="12px"[^>]*>([a-z]+)</text>', drawing)
    heights = sorted(float(height) for height, _ in labels)
    assert sorted(name for _, name in labels) == sorted(weapons)
    assert min(pl.Series(heights).diff().drop_nulls()) >= 12


def labels_from_the_top(shown):
    labels = re.findall(r'<text[^>]*translate\([\d.]+,([\d.]+)\)[^>]*font-size="12px"[^>]*>([^<]+)</text>', svg(shown))
    names = set(shown.answer.rows["series"])
    return [name for _, name in sorted(labels, key=lambda label: float(label[0])) if name in names]


@pytest.mark.parametrize("step", [1, -1])
def test_labels_stand_in_the_order_of_the_lines_ends(step):
    # Plate is the lowest line for most of the way, and ends as the highest.
    shown = picture(x="ob", at=[1, 9, 13, 20][::step], db=20, measure="p_out")
    assert [name.split()[1] for name in labels_from_the_top(shown)] == ["20", "1", "9", "13"]


@pytest.mark.parametrize("along", [range(20, 201, 5), range(200, 19, -5)], ids=["rising", "falling"])
@pytest.mark.parametrize("at", [[1, 5, 20], [20, 5, 1]], ids=["skin first", "plate first"])
def test_lines_that_have_met_are_labelled_in_the_order_in_which_they_came_together(at, along):
    shown = picture(x="ob", ob=along, at=at, db=20, measure="p_crit")
    assert shown.answer.rows.filter(x=200)["value"].round(9).n_unique() == 1
    assert labels_from_the_top(shown) == ["AT 5 leather jerkin", "AT 1 skin", "AT 20 full plate"]


def test_lines_that_cross_before_they_meet_are_labelled_as_they_last_stood():
    shown = picture(x="at", at=[1, 5, 9, 13], weapon=["mace", "rapier"], ob=80)
    # The mace is far higher on the whole, but the rapier is higher just before the end.
    heights = {"mace": [14, 14, 5, 8], "rapier": [1, 1, 6, 8]}
    values = [float(line[place]) for place in range(4) for line in heights.values()]
    rows = shown.answer.rows.with_columns(value=pl.Series(values * 2))
    assert labels_from_the_top(replace(shown, answer=replace(shown.answer, rows=rows))) == ["rapier", "mace"]


def test_the_subtitle_adds_up_my_ob():
    # Ten ranks give 30 in the skill and 20 in the category, and the next five 10 and 5.
    assert "Total OB 85 (65 from 15 ranks + 20) · total DB 20" in subtitle(ranks=15, ob=20, db=20)
    assert "Total OB 0 · total DB 0" in subtitle("hits")
    rising = picture(x="ranks", ranks=[10, 15], ob=20)
    assert "OB besides ranks 20 · Total OB 70 to 85" in rising.answer.subtitle
    assert rising.answer.rows["total_ob"].to_list() == [70, 85] * 2


def test_the_subtitle_leaves_out_what_has_no_bearing():
    assert "worn" not in subtitle(armor_wear=0.4)
    assert "40% worn" in subtitle(armor_wear=0.4, rules="ars-certo")
    assert "chain" not in subtitle(x="at")
    assert "base chance" not in subtitle(x="armor.base", rules="ars-certo", **{"armor.base": 5})
    assert not re.search("OB|AT", subtitle(x="distance", weapon="long bow", ob=90, measure="range_modifier"))
    assert "OB" not in subtitle("totals", ob=90)


def test_inputs_that_would_take_the_subtitle_past_one_line_are_at_the_foot():
    shown = picture("defenses", "ars-certo", qu=5, dodge_ranks=12, shield="normal", parry_points=20).answer
    assert shown.subtitle == "Ars Certo · broadsword, AT 1 skin"
    assert shown.note.endswith(" Also given: quickness 5, dodge ranks 12, shield normal, parry points 20.")


def test_the_zigzag_is_explained_only_where_there_is_one():
    # From the 21st rank a skill gives 1 and its category a half.
    (finding,) = picture("gain", ranks=range(1, 31)).answer.findings
    assert re.search("zigzag from 20 .* rounding.* adds 1 .* another 2", finding)
    assert picture("gain", ranks=range(1, 20)).answer.findings == ()
    assert "rounding" in picture("point").answer.findings[0]


def test_the_marked_cell_of_a_table_is_said_in_words():
    assert picture("table", at=20, total=50).answer.findings[0].endswith("gives 2 hits.")
    assert picture("table", at=9, total=110).answer.findings[0].endswith("12 hits and a C Slash critical (12CS).")


@pytest.mark.parametrize(("fumble", "words"), [(0, "never fumbles"), (1, "fumbles on 01"), (3, "fumbles on 01–03")])
def test_a_subtitle_gives_the_whole_fumble_range(fumble, words):
    assert picture("roll", fumble=fumble).answer.subtitle.endswith(words)


def test_a_chart_of_costs_names_the_choice_as_its_control_does():
    assert "category choice 2," in picture("costs", choice=2).answer.subtitle


def test_a_chart_of_ob_says_nothing_of_the_target_or_the_tables():
    shown = picture(x="ranks", ranks=range(1, 11), weapon="club", at=13, db=20, qu=5, measure="total_ob")
    assert shown.answer.caption == ("RMSS · club · Total OB 5 to 50", "Exact.")


@pytest.mark.parametrize(
    ("guard", "idle"),
    [
        ({}, {"Parry skill", "Shield skill"}),
        ({"shield": "normal"}, {"Parry skill"}),
        ({"parry_points": 20}, {"Shield skill"}),
    ],
)
def test_a_defense_skill_that_does_not_apply_is_marked(guard, idle):
    shown = picture("defenses", "ars-certo", qu=5, parry_ranks=8, **guard)
    assert set(shown.answer.rows.filter(~pl.col("applies"))["bar"]) == idle
    assert sum(text.endswith("(does not apply)") for text in texts(svg(shown))) == len(idle)


def test_the_legend_of_a_db_offers_anything_else_only_if_there_is_any():
    assert "Anything else" not in texts(svg(picture("defenses", qu=5, shield="normal")))
    assert "Anything else" in texts(svg(picture("defenses", qu=5, db=10)))


def test_a_finding_is_in_the_widget_and_in_the_saved_picture():
    shown = picture("table", at=20, total=1)
    finding = "A total of 1 against AT 20 full plate gives a miss."
    assert json.loads(shown.state())["findings"] == [finding]
    assert finding in texts(svg(shown))
    assert "miss" not in shown.answer.subtitle


def test_a_switch_reads_off_to_on():
    names = picture("split", rules="ars-certo", ob=80).answer.rows["name"]
    assert names.to_list() == ["Armor absorbs, off → on", "All together"]


def test_a_duel_says_how_they_fought_and_who_won():
    answer = picture("duel", a="gunther", b="recruit", a_parry="40%", distance=30, fights=200).answer
    assert re.search(r"Gunther: .*40% parry · Recruit: .*parry · starting 30 feet apart", answer.subtitle)
    assert answer.findings[0].startswith("Gunther is the favourite")
    these = answer.whole.filter(Under="These rules (RMSS)")
    assert these["Result"].to_list() == ["Gunther wins", "Recruit wins", "A draw"]
    assert these["Chance"].sum() == pytest.approx(1)
    assert these.select(pl.sum_horizontal("^Chance by .*$")).to_series().to_list() == pytest.approx(these["Chance"])


def test_twins_have_no_favourite():
    assert "cannot tell who is the favourite" in picture("duel", a="orc", b="orc", fights=200).answer.findings[0]


def test_a_chart_of_many_weapons_names_them_all():
    assert set(rm.Rules.load().settings.weapons) <= set(texts(svg(picture(x="weapon", ob=80))))

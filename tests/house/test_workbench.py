"""The workbench, the panels and the charts, under house rules."""

import re
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

import rmlab as rm
from rmlab.core.settings import walk
from tests.helpers import with_table

RMSS = rm.Rules.load()
SWEEP = rm.grid(weapon=["broadsword", "mace"], at=[1, 9, 20], ob=[40, 95])
# Each of these does the flat table's 10 hits and a C.
SURE = {"weapon": "mace", "ob": 60, "fumble": 0}
SOAK = {"house.soak": {"numbers": {"points": {"value": 2, "to": 8, "step": 1}}, "hits": "hits - points"}}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mean(rules, metric="mean_hits", frame=SWEEP):
    return rm.odds(frame, rules)[metric].mean()


def with_number(rules, number, **formulas):
    return rules.tune({"house.mine": {"numbers": {"n": number}, **formulas}})


def plotted(panel, column="value"):
    return panel.data.filter(rules="These rules")[column].to_list()


AT_EACH_STAGE = [
    ({"total_ob": "total_ob + 5 * n"}, "mean_hits"),
    ({"total_db": "total_db + abs(n - 3) * 9"}, "p_a"),
    ({"fumble": "fumble + n"}, "p_fumble"),
    ({"die": "d100 + n"}, "mean_hits"),
    ({"hits": "hits - n"}, "mean_hits"),
    ({"when": "total > 100 + 9 * n", "severity": "severity - 1"}, "p_e"),
    ({"critical_roll": "critical_roll + n"}, "p_out"),
    ({"chance": "n / 10", "stun": "0"}, "p_stun"),
]


@pytest.mark.parametrize(
    ("formulas", "metric"), AT_EACH_STAGE, ids=lambda each: "+".join(each) if isinstance(each, dict) else each
)
def test_solve_finds_the_whole_number_that_trying_each_finds(formulas, metric):
    rules = with_number(RMSS, {"value": 1, "to": 5, "step": 1}, **formulas)
    means = {n: mean(rules.tune({"house.mine.n": n}), metric) for n in range(6)}
    target = 0.7 * means[3] + 0.3 * means[4]
    found = rm.solve(SWEEP, rules, setting="house.mine.n", target=target, metric=metric)
    assert (found.value, type(found.value), found.achieved) == (3, int, pytest.approx(means[3]))


@pytest.mark.parametrize(
    ("formulas", "metric"),
    [
        ({"hits": "hits - at * n"}, "mean_hits"),
        ({"fumble": "20 * n"}, "p_crit"),
    ],
)
def test_solve_finds_a_fraction_in_few_tries(formulas, metric):
    rules = with_number(RMSS, 0.25, **formulas)
    target = mean(rules.tune({"house.mine.n": 0.4137}), metric)
    found = rm.solve(SWEEP, rules, setting="house.mine.n", target=target, metric=metric)
    assert mean(found.rules, metric) == pytest.approx(target, abs=1e-9)
    assert found.tried.height < 200


def test_solve_stays_between_the_ends_of_my_slider(flat):
    rules, swing = with_number(flat, {"value": 0.2, "to": 0.97}, hits="hits - 5 * n // 4.8"), rm.grid(at=1, **SURE)
    assert (
        0.96
        <= rm.solve(swing, rules.tune({"house.mine.numbers.n.step": 0.1}), setting="house.mine.n", target=9).value
        <= 0.97
    )
    with pytest.raises(rm.InputError, match="can only go from 2 to 10"):
        rm.solve(swing, flat.tune(SOAK), setting="house.soak.points", target=1)


def test_solve_passes_over_a_value_that_divides_by_zero(flat):
    rules = with_number(flat, {"value": 1, "to": 6, "step": 1}, hits="hits / n")
    assert rm.solve(rm.grid(at=1, **SURE), rules, setting="house.mine.n", target=5).value == 2


@pytest.mark.slow
def test_solve_is_not_stopped_by_a_fault_at_an_ob_that_it_cannot_give():
    rules = with_number(RMSS, 20, total_ob="total_ob + n", hits="hits + 0 / (total - 85)")
    swing = rm.grid(weapon="mace", at=20, ob=90)
    target = rm.odds(swing.with_columns(ob=123))["mean_hits"][0]
    assert rm.solve(swing, rules, setting="house.mine.n", target=target).value == pytest.approx(33, abs=0.5)


@pytest.mark.parametrize("formula", ["hits - floor(at / 4)", "hits + total_ob // 20"])
def test_solve_tunes_a_built_in_setting_while_formulas_are_on(formula):
    rules, swings = RMSS.tune({"house.mine.hits": formula}), SWEEP.with_columns(speed=pl.lit("deliberate"))
    target = mean(rules, frame=SWEEP.with_columns(pl.col("ob") + 23))
    assert rm.solve(swings, rules, setting="modifiers.speed.deliberate", target=target).value == pytest.approx(
        23, abs=0.5
    )


def stepped(rules, name, step):
    return rules.tune({name: not rules[name] if isinstance(rules[name], bool) else round(rules[name] + step, 9)})


@pytest.mark.slow
def test_sensitivity_is_what_stepping_each_of_my_numbers_gives():
    rules = RMSS.tune(
        {
            f"house.rule {place}": {"numbers": {"n": {"value": 2, "step": 1}}, **formulas}
            for place, (formulas, _) in enumerate(AT_EACH_STAGE)
        }
    )
    swing = SWEEP.tail(1)
    start, rows = mean(rules, "p_stun", swing), rm.sensitivity(swing, rules, metric="p_stun").rows()
    mine = [row for row in rows if row[0].startswith("house.")]
    # Each rule has its switch and its number, and a row for each figure that is typed in it.
    figures = re.findall(r"\b\d+\b", " ".join(text for formulas, _ in AT_EACH_STAGE for text in formulas.values()))
    assert len(mine) == 2 * len(AT_EACH_STAGE) + len(figures)
    for name, _, step, change in mine:
        assert change == pytest.approx(mean(stepped(rules, name, step), "p_stun", swing) - start, abs=1e-12), name


@pytest.mark.slow
def test_sensitivity_misses_no_built_in_setting_that_matters(both):
    swings = rm.grid(weapon=["mace", "fire bolt", "fire ball"], at=13, ob=120)
    rules = both.tune(SOAK)
    start, found = mean(rules, "mean_total_hits", swings), rm.sensitivity(swings, rules, metric="mean_total_hits")
    listed = {name: (step, change) for name, _, step, change in found.rows()}
    for setting in walk(rules.settings):
        is_checked = setting.name.startswith(
            ("attack.", "criticals.", "breaking.", "weapons.mace.", "weapons.fire bolt.")
        )
        if is_checked and (setting.travel or setting.kind is bool):
            step, change = listed.get(setting.name, (1, 0))
            with suppress(rm.InputError):
                by_itself = mean(stepped(rules, setting.name, step), "mean_total_hits", swings) - start
                assert change == pytest.approx(by_itself, abs=1e-12), setting.name


DOUBLE, ADD = {"house.double.hits": "hits * 2"}, {"house.add.hits": "hits + 3"}


@pytest.mark.parametrize(
    ("before", "after", "parts"),
    [
        ({}, ADD | DOUBLE, {"house.add": (3 + 6) / 2, "house.double": (10 + 13) / 2}),
        (DOUBLE | ADD, ADD, {"house.double": -10}),
        (DOUBLE | ADD, ADD | DOUBLE, {"order of rules": 3}),
        (DOUBLE, DOUBLE | {"house.double.enabled": False}, {"house.double.enabled": -10}),
        (
            SOAK,
            SOAK | {"house.soak.points": 3, "house.soak.hits": "hits - 2 * points"},
            {"house.soak.points": (-1 - 2) / 2, "house.soak": (-2 - 3) / 2},
        ),
        (SOAK, {"house.soak": {"numbers": {"n": 5}, "hits": "hits - n"}}, {"house.soak": -3}),
    ],
    ids=["new", "removed", "reordered", "switched off", "number and formula", "another number"],
)
def test_a_split_gives_each_change_to_my_rules_its_part(flat, before, after, parts):
    found = rm.split(rm.grid(at=1, **SURE), flat.tune(before), flat.tune(after))
    assert dict(found.select("setting", "part").rows()) == pytest.approx(parts)


def test_ten_more_ob_is_worth_ten_when_it_is_what_brings_my_rule_into_play():
    before = RMSS.tune({"house.master": {"when": "total_ob > 100", "hits": "hits * 2"}})
    after = before.tune({"house.zeal.total_ob": "total_ob + 10"})
    assert rm.compare(rm.grid(weapon="mace", at=1, ob=95), before, after)["ob_equivalent"][0] == pytest.approx(10)


@pytest.mark.slow
def test_a_rule_for_maces_has_its_impact_on_maces_and_on_those_who_swing_them():
    rules = RMSS.tune({"house.heavy": {"when": "weapon == 'mace'", "hits": "hits * 4"}})
    report = rm.impact(None, rules, ["orc", "guard"], fights=300)
    changed = report.weapons.filter(pl.col("change").abs() > 1e-9)
    assert changed.select("weapon", "change").rows() == [("mace", pytest.approx(3))]
    assert "Guard gains most" in repr(report)


@pytest.fixture
def soak(flat):
    controls = ["house.soak.points", "house.soak.enabled"]
    return rm.panel(x="at", rules=flat.tune(SOAK), controls=controls, **SURE)


def test_my_slider_and_my_switch_move_the_chart_and_reset_puts_them_back(soak):
    points, switch = soak.controls["house.soak.points"], soak.controls["house.soak.enabled"]
    assert (points.positions, points.label) == (list(range(9)), "Soak: points")
    points.value = 5
    assert plotted(soak) == pytest.approx([5] * 20)
    switch.value = False
    assert (plotted(soak), points.disabled) == (pytest.approx([10] * 20), True)
    assert "Soak is off" in soak.note.value
    soak.reset.click()
    assert (plotted(soak), points.disabled) == (pytest.approx([8] * 20), False)


def test_my_tuning_is_there_when_i_come_back_from_a_rule_set_without_my_rule(soak):
    menu, points = soak.controls["rules"], soak.controls["house.soak.points"]
    home, points.value = menu.value, 5
    menu.value = "RMSS"
    assert (plotted(soak), points.disabled, soak.message.value) == (pytest.approx([10] * 20), True, "")
    exec(soak.code, copied := {})
    assert copied["rules"] == soak.rules
    menu.value = home
    assert (plotted(soak), points.disabled) == (pytest.approx([5] * 20), False)
    menu.value = "RMSS"
    soak.reset.click()
    assert (menu.value, plotted(soak)) == (home, pytest.approx([8] * 20))


def test_the_name_of_my_rule_stays_text_in_a_note():
    rules = RMSS.tune({"house.<b>": {"numbers": {"n": 1}, "hits": "n", "enabled": False}})
    assert "&lt;b&gt; is off" in rm.panel(rules=rules, controls=["house.<b>.n"]).note.value


def test_a_slider_with_whole_stops_still_takes_the_fraction_that_i_give_it():
    panel = rm.panel(rules=with_number(RMSS, 10, hits="hits + n"), controls=["house.mine.n"])
    panel.controls["house.mine.n"].value = 12.5
    assert panel.rules["house.mine.n"] == 12.5


def test_a_chart_runs_along_my_number(flat):
    panel = rm.panel(x="house.soak.points", at=1, rules=flat.tune(SOAK), **SURE)
    assert plotted(panel) == pytest.approx([10 - points for points in range(9)])


def test_a_chart_along_my_number_is_flat_in_a_rule_set_without_it(flat):
    panel = rm.panel(x="house.soak.points", at=1, rules=flat.tune(SOAK), **SURE)
    panel.controls["rules"].value = "RMSS"
    assert (panel.message.value, plotted(panel)) == ("", pytest.approx([10] * 9))
    exec(panel.code, copied := {})
    assert not copied["rules"]["house.soak.enabled"]


def test_a_column_that_only_my_formula_reads_is_not_greyed():
    rules = RMSS.tune({"house.dodge.total_db": "total_db + dodge_ranks"})
    panel = rm.panel(rules=rules, controls=["dodge_ranks", "house.dodge.enabled"])
    assert not panel.controls["dodge_ranks"].disabled
    panel.controls["house.dodge.enabled"].value = False
    assert panel.controls["dodge_ranks"].disabled


def test_the_aims_under_a_panel_follow_my_slider():
    Path("mine.toml").write_text(
        '[house.clumsy]\nnumbers = { n = { value = 4, step = 1 } }\nfumble = "n"\n'
        '[[aims]]\nname = "Rare"\nmeasure = "p_fumble"\nat_most = 0.05\nscenarios = { weapon = "mace", at = 1 }'
    )
    panel = rm.panel(rules="mine.toml", controls=["house.clumsy.n"])
    for panel.controls["house.clumsy.n"].value, verdict in ((6, "Fails"), (5, "Holds")):
        assert verdict in panel.aims.list.value


def test_the_bench_lists_my_rules_and_tunes_their_numbers_and_formulas():
    bench = rm.bench(RMSS.tune(SOAK | {"house.shrug_it_off.stun": "0"}))
    assert bench.controls["rule"].value == "house"
    assert (bench.controls["part"].positions, list(bench.settings)) == (
        ["soak", "shrug it off"],
        ["house.soak.enabled", "house.soak.points", "house.soak.hits"],
    )
    bench.settings["house.soak.points"].value = 5
    bench.settings["house.soak.hits"].value = "hits - pionts"
    assert "did you mean &quot;points" in bench.message.value
    assert bench.message.value.endswith("<code>hits - <mark>pionts</mark></code></div>")
    bench.settings["house.soak.hits"].value = "points"
    assert (bench.rules["house.soak.points"], bench.rules["house.soak.hits"], bench.message.value) == (5, "points", "")
    assert max(plotted(bench.panel)) <= 5
    bench.controls["rules"].value = "RMSS"
    assert ("house" in bench.controls["rule"].positions, bench.rules, bench.message.value) == (False, RMSS, "")


def test_the_roll_is_drawn_with_my_die():
    panel = rm.panel("roll", rules=RMSS.tune({"house.best.die": "max(d100, d100)"}))
    assert dict(zip(plotted(panel, "x"), plotted(panel), strict=True))[51] == pytest.approx(0.75)


def test_totals_hits_and_criticals_are_drawn_with_my_rules(flat):
    rules = flat.tune(SOAK | {"house.mild": {"chance": 0.25, "severity": "severity - 1"}})
    totals, hits, criticals = (rm.panel(view, rules=rules, at=1, **SURE) for view in ("totals", "hits", "criticals"))
    assert plotted(totals) == [0] * 50 + [8] * 300
    assert (plotted(hits, "hits"), plotted(hits)) == ([8], pytest.approx([1]))
    assert plotted(criticals) == pytest.approx([0, 0, 0, 0.25, 0.75, 0, 0, 0])


def test_what_my_rule_adds_to_the_db_is_drawn():
    panel = rm.panel("defenses", rules=RMSS.tune({"house.cover.total_db": "total_db + 7"}), db=10)
    assert set(panel.data.filter(bar="These rules")["total"]) == {17}


def test_a_fighters_sheet_shows_my_rules(flat):
    rules = flat.tune(SOAK | {"house.zeal": {"total_ob": "total_ob + 5", "fumble": "0"}})
    panel = rm.panel("fighter", rules=rules, weapon="mace", ob=60)
    plain = rm.panel("fighter", rules=flat, weapon="mace", ob=65)
    assert plotted(panel) == pytest.approx([8] * 20)
    assert panel.picture.answer.findings == plain.picture.answer.findings


def test_armor_lasts_as_if_the_table_gave_what_my_rule_leaves(tmp_path):
    def life(cell, changes):
        return rm.panel("life", rules=with_table(tmp_path, "mace", {"1-150": cell}, "ars-certo").tune(changes), **SURE)

    assert life("10C", SOAK).data["value"].to_list() == pytest.approx(life("8C", {}).data["value"].to_list())


def test_a_chart_along_a_chance_ends_at_certainty(flat):
    rules = flat.tune({"house.lucky": {"numbers": {"odds": 0.75}, "chance": "odds", "hits": "0"}})
    panel = rm.panel(x="house.lucky.odds", at=1, rules=rules, **SURE)
    assert plotted(panel) == pytest.approx([10 - step / 2 for step in range(21)])


def test_a_rule_for_initiative_is_greyed_on_the_clock():
    rules = rm.Rules.load("long-weapons-first")
    name = "house.long_weapons_first.enabled"
    for on_the_clock in (False, True):
        panel = rm.panel("duel", rules=rules.tune({"clock.enabled": on_the_clock}), fights=100, controls=[name])
        assert panel.controls[name].disabled == on_the_clock


def test_no_weapon_fares_best_where_all_fare_alike():
    report = rm.impact(None, rm.Rules.load("critical-bonus"), ["knight", "orc"], fights=20)
    assert "All the weapons fare alike (+0% hits)." in repr(report)

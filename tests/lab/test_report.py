"""The report: what it picks to show, and that each of its sentences agrees with its charts."""

import re

import polars as pl
import pytest

import rmlab as rm
from rmlab.core.layers.layer import cookbook_names
from rmlab.lab.report.fights import SAMPLES
from rmlab.lab.report.rule_words import rule_in_words

FIGURE = r"(−?[\d.]+\d%?|\d%?)"
LUCK = "cannot be told from luck"


@pytest.fixture(autouse=True)
def few_fights(monkeypatch):
    for name, number in {"trial": 200, "duels_for_each_pair": 100, "encounters": 1000, "campaigns": 100}.items():
        monkeypatch.setitem(SAMPLES, name, number)


def with_rule(rules=None, **formulas):
    return rm.Rules.load(*filter(None, [rules])).tune({"house.mine": formulas})


def shows(written, value):
    """Whether a figure in a sentence is this value, to the digits that it has."""
    digits = len(written.removesuffix("%").partition(".")[2])
    number = float(written.removesuffix("%").replace("−", "-"))
    return abs(number - value * (100 if written.endswith("%") else 1)) <= 0.5 * 10**-digits + 1e-6


def check_a_line(part, x):
    """Hold each sentence about a chart of lines against the chart's rows."""
    [words], [panel] = part.words, part.shown
    rows = panel.data.with_columns(pl.col("value").fill_null(0))
    if x == "at":
        rows = rows.with_columns(pl.col("x").str.extract(r"AT (\d+)").cast(pl.Int64))
    after, before = (dict(side.select("x", "value").rows()) for side in rows.partition_by("rules"))
    change = {place: round(after[place] - before[place], 9) for place in after if after[place] or before[place]}
    assert ("lowers" in words or "opposite" in words) == (min(change.values()) < 0)
    assert ("raises" in words or "opposite" in words) == (max(change.values()) > 0)
    assert ("from " in words) == any(change.values())
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", words):
        if found := re.search(rf"(?:against AT|with|at) (\d+)\b.*\(from {FIGURE} to {FIGURE}\)\.$", sentence):
            place = int(found[1])
            assert shows(found[2], before[place]), sentence
            assert shows(found[3], after[place]), sentence
            if sentence.startswith("It is least"):
                assert abs(change[place]) == min(map(abs, change.values()))
            else:
                assert change[place] == (min if sentence.startswith("The fall") else max)(change.values()), sentence
        elif "from " in sentence:
            pytest.fail(f"this sentence is not checked: {sentence}")
        elif sentence.startswith("There is no change"):
            runs = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?: to (\d+))?", sentence)]
            for place, moved in change.items():
                assert any(low <= place <= high for low, high in runs) == (not moved), sentence


def check_a_finding(sentence, rows, names):
    """Hold what a sentence says of some chances against their bars."""
    for name, bar in names.items():
        row = rows.filter(x=bar).row(0, named=True)
        if row["change_low"] > 0 or row["change_high"] < 0:
            verb, first, last = re.search(rf"(raises|lowers) {name} from {FIGURE} to {FIGURE}", sentence).groups()
            assert (verb == "raises") == (row["value"] > 0)
            assert f"{first} → {last}" == row["words"]
            assert shows(first, row["before"])
            assert shows(last, row["after"])
        else:
            assert shows(re.search(rf"any change in .*{name} \({FIGURE}\).* {LUCK}", sentence)[1], row["before"])


def check_the_duels(part):
    [words], rows = part.words, part.shown[0].data
    if found := re.search(rf"Whoever is of the party wins {FIGURE} in place of {FIGURE}", words):
        assert f"{found[2]} → {found[1]}" == rows["words"][-1]
    rows = rows.filter(pl.col("x") != "Whoever is of the party")
    sure = rows.filter((pl.col("change_low") > 0) | (pl.col("change_high") < 0))
    for verb, sign in (("gains", 1), ("loses", -1)):
        moved = sure.filter(sign * pl.col("value") > 0).sort(-sign * pl.col("value"), maintain_order=True)
        found = re.search(rf"\. ([^.]+) {verb}(?: most)?, and wins {FIGURE} in place of {FIGURE}", words)
        assert bool(found) == bool(moved.height)
        if found:
            named = moved.filter(x=found[1]).row(0, named=True)
            assert named["value"] == pytest.approx(moved["value"][0])
            assert f"{found[3]} → {found[2]}" == named["words"]
    assert (LUCK in words) == (sure.height < rows.height)


@pytest.mark.slow
@pytest.mark.parametrize("name", [*cookbook_names(), "ars-certo", "aernth"])
def test_every_sentence_agrees_with_its_chart(name):
    report = rm.report(name)
    of_a_blow, of_a_fight, of_a_campaign = report.findings
    assert report.blow.heading, "the rule is never seen to act"
    assert report.encounter.heading, "the rule changes no fight"
    for part, x in ((report.armor, "at"), (report.ranks, "ranks"), (report.distance, "distance")):
        if part.heading:
            check_a_line(part, x)
    if (armor := report.armor).heading:
        at, first, last = re.search(rf"AT (\d+) .*? from {FIGURE} to {FIGURE}", of_a_blow).groups()
        after, before = armor.shown[0].data.filter(pl.col("x").str.starts_with(f"AT {at} "))["value"]
        assert shows(first, before)
        assert shows(last, after)
    else:
        assert "leaves the odds of a single blow as they are" in of_a_blow
        assert "no chart of armor, ranks" in report.closing.words[0]
    if report.duels.heading:
        check_the_duels(report.duels)
    in_a_fight = {
        "the chance that one of the party dies": "Someone dies",
        "the chance that the party wins": "The party wins",
    }
    check_a_finding(of_a_fight, report.encounter.shown[0].data, in_a_fight)
    if (campaign := report.campaign).heading:
        rows = campaign.shown[0].data
        check_a_finding(of_a_campaign, rows, {"the chance that someone dies": "Someone dies"})
        # The deaths to expect are the sum of each character's chance to die.
        assert shows(
            re.search(rf"the deaths to expect (?:from |\(){FIGURE}", of_a_campaign)[1], rows["before"][2:].sum()
        )
    else:
        assert of_a_campaign.endswith("every fight goes just as it does without the rule.")


@pytest.mark.slow
def test_its_figures_are_those_of_the_public_calls():
    party, foes = ["guard", "galion"], ["orc"] * 3
    report = rm.report("criticals-spare-the-party", party=party, foes=foes, seed=4)
    fights = [rm.skirmish(party, foes, rules, fights=1000, seed=4).fights for rules in (None, report.after)]
    before, after = ((each["dead"] > 0).mean() for each in fights)
    assert report.findings[1].startswith(
        f"When the party of 2 meets 3 × Orc, the rule lowers the chance that one of the party dies from {before:.1%} to {after:.1%}"
    )
    runs = [rm.campaign(party, [foes] * 10, rules, runs=100, seed=4) for rules in (None, report.after)]
    rows = report.campaign.shown[0].data.filter(x="Guard dies")
    alive = [each.survival.filter(encounter=10, name="Guard")["p_alive"].item() for each in runs]
    assert [1 - rows["before"].item(), 1 - rows["after"].item()] == pytest.approx(alive)


@pytest.mark.slow
def test_five_more_hits_with_a_whip_are_shown_with_a_whip_and_in_no_other_chart():
    report = rm.report(with_rule(when="weapon == 'whip' and armor == 'plate'", hits="hits + 5"))
    assert re.search("the whip with OB 80 against AT (17|18|19|20)", report.findings[0])
    assert "only the whip" in report.blow.words[0]
    assert report.armor.words[0].endswith("There is no change against AT 1 to 16.")
    assert not report.distance.heading
    assert "is there so that the rule can act" in report.encounter.words[0]
    [old, new] = map(int, re.search(r"Mine: (\d+) hits? becomes? (\d+)", report.blow.shown[0].data).groups())
    assert new == old + 5


@pytest.mark.slow
def test_a_rule_about_range_is_tried_with_a_bow_and_on_sides_that_start_apart():
    report = rm.report(with_rule(range_modifier="range_modifier / 2"))
    assert "the long bow with OB 80 against AT 13 chain shirt and DB 20 at 150 feet" in report.findings[0]
    assert "starting 150 feet apart" in report.findings[1]
    assert not report.duels.heading


@pytest.mark.slow
def test_a_crossbow_is_shot_from_where_the_rule_acts_and_its_line_steps_at_the_rules_limit():
    report = rm.report(with_rule(when="weapon == 'heavy crossbow' and distance <= 50", hits="hits + 5"))
    assert "and DB 20 at 25 feet" in report._attack.finding
    assert report.distance.words[0].endswith("There is no change at 51 to 360 feet.")
    assert report.armor.shown[0].controls["house.mine.when.figure_1"].label == "Mine: distance <= …"


@pytest.mark.slow
def test_a_rule_that_backfires_against_some_armor_says_so_at_once():
    finding = rm.report(with_rule(hits="hits + (3 if at < 17 else -3)"))._attack.finding
    assert "against AT 13 chain shirt" in finding
    assert finding.endswith("; against some other armor it has the opposite effect.")


@pytest.mark.slow
def test_a_guest_keeps_the_armor_and_the_shield_that_the_rule_is_not_about():
    report = rm.report(with_rule(when="weapon == 'morning star'", total_ob="total_ob + 30"))
    [guest] = report._fights._hard.guests
    assert (guest.name, guest.at, guest.shield) == ("Guard (morning star)", 13, "full")
    assert "Guard (morning star) is a guest" in report.duels.words[0]


@pytest.mark.slow
def test_a_shield_counts_in_the_db_that_is_told():
    finding = rm.report(with_rule(when="shield == 'normal'", severity="0"))._attack.finding
    shield = rm.odds(rm.grid(weapon="broadsword", at=1, db=20, shield="normal"))["total_db"].item()
    assert shield > 20
    assert f"and DB {shield} (the target has a normal shield; DB 20 otherwise)" in finding


@pytest.mark.slow
def test_a_rule_for_the_party_alone_is_not_said_to_do_nothing_in_duels():
    duels = rm.report(with_rule(when="attacker_in_party", total_ob="total_ob + 1000")).duels
    assert "Whoever is of the party wins" in duels.words[0]
    party = duels.shown[0].data.row(-1, named=True)
    assert party["before"] == pytest.approx(0.5, abs=0.03)
    assert party["after"] > 0.7


@pytest.mark.slow
def test_a_setting_that_needs_a_quick_target_is_tried_on_one():
    assert "(quickness: " in rm.report(rm.Rules.load().tune({"defense.per_qu": 5}))._attack.finding


@pytest.mark.slow
def test_a_party_of_ones_own_gets_foes_to_match_and_no_guest():
    weak, strong = rm.report("soak", party=["recruit"] * 2), rm.report("healing-spells", party=["gunther"] * 2)
    assert "Goblin" in weak.findings[1]
    assert "Goblin" not in strong.findings[1]
    assert strong.findings[1].startswith("When the party of 2 meets")


@pytest.mark.slow
def test_a_chance_of_the_rules_own_does_not_shift_the_dice_of_the_roll_without_it():
    before, after = rm.report("resist-stun")._attack.search.a_roll({"weapon": "mace", "at": 1, "ob": 80, "db": 0})
    assert (before.dice, [wound.die for wound in before.wounds]) == (after.dice, [wound.die for wound in after.wounds])
    assert before.stun > after.stun == 0


@pytest.mark.slow
def test_a_typed_figure_has_a_slider():
    controls = rm.report(with_rule(hits="hits - 4")).armor.shown[0].controls
    assert controls["house.mine.hits.figure_1"].positions == [0, 2, 4, 6, 8]


@pytest.mark.parametrize(
    ("rules", "baseline", "name"),
    [
        ("soak", "RMSS", "Soak"),
        ("ars-certo", "RMSS", "Ars Certo"),
        (["ars-certo", "soak"], "Ars Certo", "Soak"),
        ("Ars Certo + Aernth", "Ars Certo", "Aernth"),
    ],
)
def test_a_rule_set_is_compared_with_what_it_is_built_on(rules, baseline, name):
    report = rm.report(rules)
    assert (report.before.name, report.name) == (baseline, name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": None}, "RMSS has the same rules as RMSS, so there is nothing to report"),
        ({"rules": "soak", "party": "nobody"}, '"nobody" is unknown'),
        ({"rules": "soak", "foes": []}, "there is nobody in the foes"),
        ({"rules": "soak", "seed": -1}, "seed -1 is not allowed"),
    ],
)
def test_what_cannot_be_reported_on_is_refused_at_once(arguments, message):
    with pytest.raises(rm.InputError, match=message):
        rm.report(**arguments)


@pytest.mark.parametrize(
    ("formulas", "words"),
    [
        ({"hits": "hits - (2 + at)"}, "In an attack: take 2 + the armor type from the hits."),
        ({"hits": "9 - (hits - at)"}, "In an attack: change the hits to 9 − (the hits − the armor type)."),
        (
            {"hits": "hits * (1 + surprised)"},
            "In an attack: multiply the hits by 1 + (1 if the target is surprised, or else 0).",
        ),
        ({"hits": "(hits + 1) // (2 * 3)"}, "In an attack: change the hits to (the hits + 1) ÷ (2 × 3), rounded down."),
        (
            {"when": "not shield and (at < 5 or at > 16)", "chance": "0.5", "death": "false"},
            "In an attack, if the target's shield is none and (the armor type < 5 or the armor type > 16), "
            "with a chance of 0.5: the wound is not deadly.",
        ),
        (
            {"critical": "'krush' if armor == 'plate' else critical"},
            "In an attack: if the target's armor is “plate”, change a critical's type to “krush”.",
        ),
        (
            {"each_round": {"when": "not in_party and stun", "action": "'flee'"}},
            "For each fighter in each round, if he is not in the party and his rounds of stun is not 0: "
            "change his action to “flee”.",
        ),
    ],
)
def test_a_formula_is_put_into_words_with_the_brackets_that_it_needs(formulas, words):
    rules = with_rule(**formulas)
    assert list(rule_in_words(rules.settings.house.rules[0], rules.listings)) == [words]

"""Rules share headings and amend one another without inheriting, and a sum is declared once."""

import pickle
from dataclasses import replace

import polars as pl
import pytest
from pydantic import ConfigDict, ValidationError, field_validator

import rmlab as rm
from rmlab.core.rules.amendments import amends
from rmlab.core.rules.book import LINES
from rmlab.core.rules.rmss.defense import Defense
from rmlab.core.rules.rmss.ranks import Ranks
from rmlab.core.rules.rule import Rule, Switch
from rmlab.core.rules.shared_headings import Under, lines_of, with_shared_headings
from rmlab.core.rules.sums import either, term, value_in
from rmlab.core.settings import Section, about, number, walk


class Swing(Rule):
    reach: int = number("How far.", 0, 10)


class Lunge(Rule):
    lunge: int = number("How much further.", 0, 5)

    @field_validator("lunge")
    @classmethod
    def _even(cls, feet):
        if feet % 2:
            raise ValueError("it must be even")
        return feet


def book_with(guest):
    class Small(Section):
        model_config = ConfigDict(ignored_types=(Under,))

        swing: Swing
        second = Under("swing", guest)
        other: Swing

    return with_shared_headings(Small)


def test_two_rules_keep_their_settings_under_one_heading():
    kind = book_with(Lunge)
    book = kind(swing={"reach": 3, "lunge": 2}, other={"reach": 1})
    assert [(each.name, each.value) for each in walk(book)] == [
        ("swing.reach", 3),
        ("swing.lunge", 2),
        ("other.reach", 1),
    ]
    assert book.second == Lunge(lunge=2)
    assert not isinstance(book.swing, Lunge)
    assert [(line.name, line.heading, line.settings) for line in lines_of(kind)] == [
        ("swing", "swing", ("reach",)),
        ("second", "swing", ("lunge",)),
        ("other", "other", ("reach",)),
    ]


@pytest.mark.parametrize("feet", [3, 6])
def test_a_rule_under_another_s_heading_keeps_its_own_checks(feet):
    with pytest.raises(ValidationError) as refused:
        book_with(Lunge)(swing={"reach": 3, "lunge": feet}, other={"reach": 1})
    assert refused.value.errors()[0]["loc"] == ("swing", "lunge")


def test_two_rules_cannot_declare_one_setting():
    with pytest.raises(TypeError, match=r"swing\.reach"):
        book_with(Swing)


def test_no_rule_is_the_subclass_of_another():
    assert [line.name for line in LINES if line.rule.__bases__ != (Rule,)] == []


def test_a_rule_under_a_heading_follows_tuning_and_pickling():
    rules = pickle.loads(pickle.dumps(rm.Rules.load("ars-certo").tune({"parry.activity.block": 7})))
    assert rules.settings.timed_parries.activity_of(2, []) == 14


class Gifted(Rule):
    name: str = "gifted"
    enabled: bool = about("Whether skill ranks count double.")

    switch = Switch("enabled", "Nobody is gifted.")

    @amends(Ranks.skill_bonus)
    def _doubled(self, usual, scenario):
        return 2 * usual


@pytest.mark.parametrize(("enabled", "skill"), [(True, 20), (False, 10)])
def test_a_rule_that_is_on_amends_what_the_rules_before_it_have_given(enabled, skill):
    """Five ranks give 15 for the skill, which a Lore of 10 caps, and 10 for its category."""
    rules = replace(rm.Rules.load("aernth"), steps=(Gifted(enabled=enabled),))
    blow = rm.resolve(rules, dice=[50], weapon="martial arts strikes", at=1, ranks=5, lore=10)
    assert blow.total == 50 + skill + 10
    assert f"The ranks give {skill} for the skill + 10 for its category = {skill + 10}." in blow.steps


def test_a_method_that_would_ignore_its_amendments_cannot_be_amended():
    with pytest.raises(TypeError, match="amendable"):
        amends(Defense.defense)


@pytest.mark.parametrize(
    ("row", "value", "told"),
    [
        ({"mounted": True, "skill": 30, "wounds": 5}, 45, "30 for skill − 5 for wounds + 20 for the horse = 45"),
        ({"mounted": False, "skill": 30, "wounds": 0}, 30, None),
        ({"mounted": False, "skill": 3, "wounds": 5}, 0, "3 for skill − 5 for wounds + 2 to make 0 = 0"),
    ],
)
def test_a_sum_tells_the_terms_that_it_has_added(row, value, told):
    own = term(pl.col("skill"), "for skill") - term(pl.col("wounds"), "for wounds")
    on_foot = own.changed_to(own.value.clip(0), if_less="", if_more="to make 0")
    total = either(pl.col("mounted"), own + term(pl.lit(20), "for the horse"), on_foot)
    assert (value_in(row)(total.value), total.told(value_in(row))) == (value, told)


@pytest.mark.parametrize("method", ["on_bleed", "on_criticals", "offence", "defence"])
def test_a_misnamed_method_is_refused_and_not_passed_over(method):
    with pytest.raises(TypeError, match=f"nothing would call Hides.{method}; .* offense, defense, .* on_effects"):
        type("Hides", (Rule,), {"__module__": __name__, method: lambda self, scenario: {}})

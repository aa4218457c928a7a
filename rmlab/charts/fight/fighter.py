"""Chart what a fighter does to each armor type, from the fields of his form."""

import polars as pl

from rmlab.charts import axes, naming
from rmlab.charts.captions import TOTALS, caption
from rmlab.charts.change import with_the_change
from rmlab.charts.fighter_summary import his_traits, starts_of, what_his_tactic_does
from rmlab.charts.figures import CHANCE, TOTAL_FIGURES, UNDER, Figure
from rmlab.charts.lines import line_layers
from rmlab.charts.question import THESE, Answer, Drawing, Question, View
from rmlab.core.engine.exact.odds import odds
from rmlab.core.engine.grid import grid
from rmlab.core.tables.known import armor_name
from rmlab.core.tables.model import ARMOR_TYPES
from rmlab.fight.fixed.roster import Roster
from rmlab.fighters.fields import FIELDS
from rmlab.fighters.fighter import Fighter
from rmlab.fighters.usual_numbers import TACTIC_COLUMNS, usual_db, usual_obs


def made(question: Question, name: str) -> Fighter:
    """Make the fighter whose fields the question has."""
    fields = {field: question[field] for field in FIELDS if field in question.values}
    return Fighter(name=name, **fields, traits=question.traits, rules=question.rules)


def _answer(question: Question) -> Answer:
    """Work out the fighter's main attack against each armor type, and say what his OB and DB are."""
    frames = []
    for side, rules in question.sides():
        fighter = made(question, "This fighter")
        own = Roster([fighter], rules, 0).attacks
        hand = own.frame[own.main[:1]].drop(TACTIC_COLUMNS, strict=False)
        # The attack has his traits as a fight of the party would start them.
        starts = starts_of(fighter, rules, in_party=True)
        traits = {f"attacker_{name}": fighter.traits.get(name, start) for name, start in starts.items()}
        attacks = hand.join(grid(at=ARMOR_TYPES, **traits), how="cross")
        found = odds(attacks, rules)
        armor = pl.Series(map(armor_name, ARMOR_TYPES))
        frames.append(found.select(*TOTALS, x=armor, value="mean_hits", p_crit="p_crit", rules=pl.lit(side)))
        if side == THESE:
            ob, db = (naming.words("", bonus) for bonus in (usual_obs(hand, rules).item(), usual_db(fighter, rules)))
            finding = " ".join(
                [
                    f"Your fighter has OB {ob}, and DB {db} in melee.",
                    *what_his_tactic_does(fighter, rules),
                    *his_traits(fighter, rules),
                ]
            )
            clauses = [
                hand["weapon"][0],
                f"Total OB {ob}",
                f"target's total DB {naming.words('', found['total_db'][0])}",
            ]
            sure = f"Exact odds on {rules.arsenal.sources(hand['weapon'])}"
    return Answer(pl.concat(frames), caption(question, only=(), clauses=clauses, sure=sure), findings=(finding,))


def _draw(question: Question) -> Drawing:
    return [*axes.armor_bands(), *line_layers(question, axes.armor_axis(), dots=True)]


FIGHTER = with_the_change(
    View(
        "A form for a fighter, with a button to save him.",
        _answer,
        _draw,
        lambda _: "What can your fighter do?",
        {"weapon": "broadsword", "hit_points": 70, "maneuvers": ("forehand", "parry")},
        figures=(
            Figure("x", "Armor"),
            UNDER,
            Figure("value", "Expected hits", ".4~f"),
            Figure("p_crit", "Chance of a critical", CHANCE),
            *TOTAL_FIGURES,
        ),
        inputs=tuple(FIELDS.values()),
        scenario=False,
        takes_traits=True,
    ),
    own_drawing=True,
)

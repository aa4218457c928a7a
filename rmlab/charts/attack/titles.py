"""The question that a sweep answers, in a player's words."""

from rmlab.charts import parts
from rmlab.charts.question import Question, is_setting
from rmlab.core.engine.exact.odds import RESULTS

_QUESTIONS = {
    "mean_hits": "How many hits get through",
    "mean_total_hits": "How many hits get through, with those of criticals,",
    "sd_hits": "How much do the hits vary",
    "p_hit": "How often does an attack hit",
    "p_fumble": "How often is an attack fumbled",
    "p_absorbed": "How often does armor take the blow",
    "p_crit": "How often is there a critical",
    "mean_crits": "How many criticals get through",
    "p_stun": "How often does one blow stun",
    "p_out": "How often does one blow end the fight",
    "mean_bleed": "How badly does the target bleed",
    "mean_armor_damage": "How much does one blow wear the armor",
    "p_tiny": "How often is the worst critical a Tiny one",
    **{f"p_{letter.lower()}": f"How often is the worst critical an {letter}" for letter in "AE"},
    **{f"p_{letter.lower()}": f"How often is the worst critical a {letter}" for letter in "BCD"},
}
_ENDINGS = {
    "at": "against each armor",
    "attacker_at": "for an attacker in each armor",
    "weapon": "with each weapon",
    "distance": "at each distance",
    "round": "in each round",
    "ob": "at each OB",
    "db": "against each DB",
    "armor_wear": "as armor wears",
}


def sweep_title(measure: str, x: str, question: Question) -> str:
    asked = _QUESTIONS.get(measure) or f"What is the {parts.lower(RESULTS[measure].label)}"
    name = _name(x, question)
    ending = _ENDINGS.get(x) or f"as {name} {'grow' if name.endswith('ranks') else 'changes'}"
    return f"{asked} {ending}?"


def gain_title(measure: str, x: str, question: Question) -> str:
    return f"What does one more {unit_of(x, question)} add to the {parts.lower(RESULTS[measure].label)}?"


def unit_of(x: str, question: Question) -> str:
    """What there is one more of."""
    name = _name(x, question)
    if x.endswith("ranks") and not is_setting(x):
        return name.removesuffix("s")
    return {"distance": "foot", "round": "round", "ob": "point of OB"}.get(x, f"point of {name}")


def _name(x: str, question: Question) -> str:
    label = parts.label(x, question)
    return f"“{label}”" if is_setting(x) else parts.lower(label).partition(" (")[0]

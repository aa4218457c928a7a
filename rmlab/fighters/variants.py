"""List the tactics that a fighter could use in a duel, each as a copy of him."""

from collections.abc import Mapping, Sequence
from itertools import product

from rmlab import limits
from rmlab.core.rule_set import Rules
from rmlab.core.rules.ars_certo import categories
from rmlab.core.rules.headings import heading_key
from rmlab.core.rules.rmss.modifiers import SPEEDS
from rmlab.errors import InputError, named
from rmlab.fighters.arms import arms_of
from rmlab.fighters.fields import FIELD_NAMES, WEAPON_FIELDS
from rmlab.fighters.fighter import Fighter, parry_as_asked
from rmlab.fighters.legality import check_gear_and_training, tactic_problems
from rmlab.fighters.parry_limit import known_parry_speeds, most_parry, tactic_as_played, usable_parry_speed
from rmlab.words import capitalized

SHARES = (0, 0.2, 0.4, 0.6, 0.8, 1)
Changes = dict[str, object]
Options = Sequence[Mapping[str, object]] | str | None

_NO_PARRY: Changes = {"parry": None, "parry_share": 0}


def variants(fighter: Fighter, foe: Fighter, options: Options, rules: Rules) -> dict[str, Fighter]:
    """Make a copy of the fighter with each legal tactic among the options, by the tactic's name.

    No share of OB is more than his weapon can parry with against this foe's.
    """
    if options is not None and not isinstance(options, str):
        return _listed(fighter, foe, options, rules)
    check_gear_and_training(fighter, rules)
    tried = _KINDS[_kind(options, rules)](fighter, most_parry(fighter, [foe], rules), rules)
    if len(tried) > limits.TACTICS:
        raise InputError(
            f"{fighter.name} has {len(tried):,} tactics to try, and the limit is {limits.TACTICS:,}; list some as options"
        )
    made = {name: fighter.tune(rules, **changes) for name, changes in tried.items()}
    legal = {name: each for name, each in made.items() if not tactic_problems(each, rules)}
    # If none is legal, the fight itself will say why.
    first = next(iter(made))
    return legal or {first: made[first]}


def weapons_in(options: Options) -> list[object]:
    """List what the options would put in his hands. Options that are no list of changes are left to `variants` to refuse."""
    changes = [each for each in options if isinstance(each, Mapping)] if isinstance(options, Sequence) else []
    return [
        value for each in changes for word, value in each.items() if FIELD_NAMES.get(heading_key(word)) in WEAPON_FIELDS
    ]


def tries_all(options: Options, rules: Rules) -> bool:
    """Say whether the options stand for every legal tactic."""
    return (options is None or isinstance(options, str)) and _kind(options, rules) == "all"


def _kind(options: str | None, rules: Rules) -> str:
    return named("options", options or ("all" if rules.settings.timed_parries.timed else "shares"), _KINDS)


def _listed(
    fighter: Fighter, foe: Fighter, options: Sequence[Mapping[str, object]], rules: Rules
) -> dict[str, Fighter]:
    """Make a copy for each of a list of changes. They are named by their tactics, if those tell them apart."""
    if not 1 <= len(options) <= limits.TACTICS or not all(isinstance(option, Mapping) for option in options):
        raise InputError(
            f'options must be a list of 1 to {limits.TACTICS:,} changes to a fighter, such as {{"parry_share": 0.3}}'
        )
    by_changes = {}
    for option in options:
        made = fighter.tune(rules, **_NO_PARRY | dict(option))
        if made.parry_share > (most := most_parry(made, [foe], rules)):
            made, option = made.tune(rules, parry_share=most), {**option, "parry_share": most}
        by_changes[", ".join(f"{field} {value}" for field, value in option.items())] = made
    by_tactic = {tactic_as_played(each, [foe], rules): each for each in by_changes.values()}
    return by_tactic if len(by_tactic) == len(by_changes) else by_changes


def _shares_up_to(most: float) -> list[float]:
    return sorted({min(share, most) for share in SHARES})


def _shares(fighter: Fighter, most: float, rules: Rules) -> dict[str, Changes]:
    """List his own attack with each share of OB to parry with, up to the `most` that his weapon allows.

    They have his own speed of parry. If he does not know that one, they have one that he knows, and their names say so.
    """
    if not rules.settings.timed_parries.allows_points:
        raise InputError(
            'these rules forbid parrying by points, so there are no shares to try; use "declared" or "all"'
        )
    shares, speed = _shares_up_to(most), usable_parry_speed(fighter, rules)
    if speed and speed != fighter.parry_speed:
        return {"0%": _NO_PARRY} | _by_points(shares[1:], [speed])
    return {f"{share:.0%}": _NO_PARRY | {"parry_share": share} for share in shares}


def _declared(fighter: Fighter, most: float, rules: Rules) -> dict[str, Changes]:
    """List each attack that he knows with no parry and with each half parry, and then the full parries."""
    attacks = _known_attacks(fighter, rules)
    return _with_each(attacks, {"no parry": _NO_PARRY} | _parries("half", most, rules)) | _holding_back(most, rules)


def _all(fighter: Fighter, most: float, rules: Rules) -> dict[str, Changes]:
    """List each attack with each way to parry, and under Ars Certo with each number of parries and blocks that can be spent."""
    attacks = _known_attacks(fighter, rules) if rules.settings.maneuvers.learned else nine_attacks(fighter, rules)
    guards, shares = {"no parry": _NO_PARRY}, _shares_up_to(most)[1:]
    if not rules.settings.timed_parries.timed:
        half = {f"half parry{_cut(rules.settings.parry.half, most)}": _NO_PARRY | {"parry": "half"}}
        return _with_each(attacks, guards | _by_points(shares, ["normal"]) | half)

    if rules.settings.timed_parries.by_points:
        # A share of all his OB is a full parry, and those are listed below.
        guards |= _by_points([share for share in shares if share < 1], known_parry_speeds(fighter, rules))
    # In rounds a lone foe attacks once for each declaration. On the clock a quicker one may attack twice.
    times = 2 if rules.settings.clock.enabled else 1
    blocks = [1, 0, *range(2, times + 1)] if fighter.shield else [1]
    tried = {}
    for name, changes in (
        _with_each(attacks, guards | _parries("half", most, rules)) | _holding_back(most, rules)
    ).items():
        parries = range(1, times + 1) if changes["parry"] or changes["parry_share"] else [1]
        for parry_count, block_count in product(parries, blocks):
            words = [name]
            if parry_count != 1:
                words.append(f"{parry_count} parries")
            if block_count != 1:
                words.append(f"{block_count} blocks" if block_count else "no block")
            tried[", ".join(words)] = changes | {"parries": parry_count, "blocks": block_count}
    return tried


_KINDS = {"all": _all, "shares": _shares, "declared": _declared}


def _known_attacks(fighter: Fighter, rules: Rules) -> list[str]:
    maneuvers = rules.settings.maneuvers.list
    known = [named("maneuver", name, maneuvers) for name in fighter.maneuvers]
    return [name for name in known if maneuvers[name].kind != "parry"] or [fighter.attack]


def nine_attacks(fighter: Fighter, rules: Rules) -> list[str]:
    """List an attack of each speed and type, by the name that it has for his weapon. In RMSS anyone may make them all."""
    category = categories.categories_of(rules)[arms_of(fighter, rules).melee.weapon]
    names: dict[tuple[str, str], str] = {}
    for name, maneuver in [
        *rules.settings.maneuvers.of_category(category).items(),
        *rules.settings.maneuvers.list.items(),
    ]:
        if maneuver.kind != "parry" and not maneuver.special:
            names.setdefault((maneuver.speed, maneuver.kind), name)
    return list(names.values())


def _by_points(shares: list[float], speeds: list[str]) -> dict[str, Changes]:
    return {
        parry_as_asked(None, speed, share): _NO_PARRY | {"parry_share": share, "parry_speed": speed}
        for speed, share in product(speeds, shares)
    }


def _parries(kind: str, most: float, rules: Rules) -> dict[str, Changes]:
    cut = _cut(rules.settings.parry.half if kind == "half" else 1, most)
    return {f"{kind} {speed}{cut}": _NO_PARRY | {"parry": kind, "parry_speed": speed} for speed in SPEEDS}


def _cut(share: float, most: float) -> str:
    """Give what is added to the name of a declared parry that asks for more than his weapon allows."""
    return f" ({most:.0%} of OB)" if share > most else ""


def _holding_back(most: float, rules: Rules) -> dict[str, Changes]:
    """List the full parries, which leave no attack to choose."""
    return {capitalized(name): changes for name, changes in _parries("full", most, rules).items()}


def _with_each(attacks: list[str], guards: dict[str, Changes]) -> dict[str, Changes]:
    return {
        f"{attack.title()}, {name}": guard | {"attack": attack} for attack in attacks for name, guard in guards.items()
    }

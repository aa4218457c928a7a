"""The tactics that a fighter could use in a duel, each as a copy of him."""

from collections.abc import Mapping, Sequence
from itertools import product

from rmlab import limits
from rmlab.errors import InputError, named
from rmlab.fight.arms import arms_of
from rmlab.fight.fighter import Fighter, with_weapons_of
from rmlab.fight.legality import check_gear_and_training, tactic_problems
from rmlab.rules import categories
from rmlab.rules.modifiers import SPEEDS
from rmlab.ruleset.value import Rules

SHARES = (0, 0.2, 0.4, 0.6, 0.8, 1)
Changes = dict[str, object]
Options = Sequence[Mapping[str, object]] | str | None

_NO_PARRY: Changes = {"parry": None, "parry_share": 0}


def variants(fighter: Fighter, options: Options, rules: Rules) -> dict[str, Fighter]:
    """The fighter with each legal tactic among the options, by the tactic's name."""
    rules = with_weapons_of([fighter], rules)
    if options is not None and not isinstance(options, str):
        return _listed(fighter, options, rules)
    check_gear_and_training(fighter, rules)
    tried = _KINDS[_kind(options, rules)](fighter, rules)
    if len(tried) > limits.TACTICS:
        raise InputError(
            f"{fighter.name} has {len(tried):,} tactics to try, and the limit is {limits.TACTICS:,}; list some as options"
        )
    made = {name: fighter.tune(rules, **changes) for name, changes in tried.items()}
    legal = {name: each for name, each in made.items() if not tactic_problems(each, rules)}
    # If none is legal, the fight itself will say why.
    first = next(iter(made))
    return legal or {first: made[first]}


def tries_all(options: Options, rules: Rules) -> bool:
    return (options is None or isinstance(options, str)) and _kind(options, rules) == "all"


def _kind(options: str | None, rules: Rules) -> str:
    return named("options", options or ("all" if rules.settings.parry.timed else "shares"), _KINDS)


def _listed(fighter: Fighter, options: Sequence[Mapping[str, object]], rules: Rules) -> dict[str, Fighter]:
    if not 1 <= len(options) <= limits.TACTICS or not all(isinstance(option, Mapping) for option in options):
        raise InputError(
            f'options must be a list of 1 to {limits.TACTICS:,} changes to a fighter, such as {{"parry_share": 0.3}}'
        )
    made = [fighter.tune(rules, **_NO_PARRY | dict(option)) for option in options]
    if len({each.tactic for each in made}) == len(made):
        return {each.tactic: each for each in made}
    names = [", ".join(f"{field} {value}" for field, value in option.items()) for option in options]
    return dict(zip(names, made, strict=True))


def _shares(fighter: Fighter, rules: Rules) -> dict[str, Changes]:
    if not rules.settings.parry.allows_points:
        raise InputError(
            'these rules forbid parrying by points, so there are no shares to try; use "declared" or "all"'
        )
    return {f"{share:.0%}": _NO_PARRY | {"parry_share": share} for share in SHARES}


def _declared(fighter: Fighter, rules: Rules) -> dict[str, Changes]:
    attacks = _known_attacks(fighter, rules)
    return _with_each(attacks, {"no parry": _NO_PARRY} | _parries("half")) | _holding_back()


def _all(fighter: Fighter, rules: Rules) -> dict[str, Changes]:
    """Each attack with each way to parry, and under Ars Certo with each number of parries and blocks that can be spent."""
    attacks = _known_attacks(fighter, rules) if rules.settings.maneuvers.learned else nine_attacks(fighter, rules)
    guards = {"no parry": _NO_PARRY}
    guards |= {f"{share:.0%} parry": _NO_PARRY | {"parry_share": share} for share in SHARES[1:]}
    if not rules.settings.parry.timed:
        return _with_each(attacks, guards | {"half parry": _NO_PARRY | {"parry": "half"}})

    # In rounds a lone foe attacks once for each declaration. On the clock a quicker one may attack twice.
    most = 2 if rules.settings.clock.enabled else 1
    blocks = [1, 0, *range(2, most + 1)] if fighter.shield else [1]
    tried = {}
    for name, changes in (_with_each(attacks, guards | _parries("half")) | _holding_back()).items():
        parries = range(1, most + 1) if changes["parry"] else [1]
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
    """In RMSS anyone may attack at any speed and of any type. Each takes the name that it has for his weapon."""
    category = categories.categories_of(rules)[arms_of(fighter, rules).melee.weapon]
    names: dict[tuple[str, str], str] = {}
    for name, maneuver in [
        *rules.settings.maneuvers.of_category(category).items(),
        *rules.settings.maneuvers.list.items(),
    ]:
        if maneuver.kind != "parry" and not maneuver.special:
            names.setdefault((maneuver.speed, maneuver.kind), name)
    return list(names.values())


def _parries(kind: str) -> dict[str, Changes]:
    return {f"{kind} {speed}": _NO_PARRY | {"parry": kind, "parry_speed": speed} for speed in SPEEDS}


def _holding_back() -> dict[str, Changes]:
    """A full parry leaves no attack to choose."""
    return {name.capitalize(): changes for name, changes in _parries("full").items()}


def _with_each(attacks: list[str], guards: dict[str, Changes]) -> dict[str, Changes]:
    return {
        f"{attack.title()}, {name}": guard | {"attack": attack} for attack in attacks for name, guard in guards.items()
    }

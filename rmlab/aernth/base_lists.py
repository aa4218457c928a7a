"""Check an Aernth caster's base lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from rmlab.aernth.martial_arts import spell_user
from rmlab.core.engine.checks import whole_number
from rmlab.core.rule_set import RulesLike, given_rules
from rmlab.errors import InputError, listing, named, quote
from rmlab.names import key
from rmlab.verdict import Verdict

REALMS = ("Channeling", "Essence", "Mentalism")
KINDS = ("profession", "open", "closed")


def spell_lists(
    profession: str,
    realms: str | Iterable[str],
    lists: Iterable[Sequence[Any]] | pl.DataFrame,
    rules: RulesLike = None,
) -> Verdict:
    """Check a caster's base lists, or the lists that a non-user has learned.

    Parameters
    ----------
    profession
        A profession, or a kind: pure, hybrid, semi or non-user.
    realms
        His realm of magic, or a hybrid's two.
    lists
        Each is (name, kind, realm), and for a non-user its level too; or a frame with those columns. The kind is
        "open", "closed", or "profession" for one of the profession's own, which needs no realm.
    rules
        The rule set, or its name; RMSS if not given, which has every rule's usual numbers.

    Returns
    -------
    Verdict
        True if they are legal, with a sentence in `problems` for each rule that is broken.

    Examples
    --------
    >>> own = [(f"Own list {n}", "profession") for n in range(1, 7)]
    >>> chosen = [(name, "open", "Channeling") for name in ("Weather", "Light", "Barriers")]
    >>> spell_lists("Ranger", "Channeling", [*own, *chosen, ("Bones", "closed", "Channeling")])
    Not legal.
    - Bones is a closed list, and a semi user chooses among open lists only.
    """
    rules = given_rules(rules)
    numbers, (user, _) = rules.settings.spell_lists, spell_user(profession, rules)
    own_realms = sorted({named("realm", realm, REALMS) for realm in ([realms] if isinstance(realms, str) else realms)})
    if isinstance(lists, pl.DataFrame):
        lists = [tuple(row.get(name) for name in ("name", "kind", "realm", "level")) for row in lists.to_dicts()]
    entries = [_entry(index, entry) for index, entry in enumerate(lists)]
    problems = []
    if len(own_realms) != (wanted := 2 if user == "hybrid" else 1):
        problems.append(
            f"This kind of character has {'two realms' if wanted == 2 else 'one realm'}, not {len(own_realms)}."
        )
    seen = Counter((key(name), realm) for name, _, realm, _ in entries)
    twice = dict.fromkeys(name for name, _, realm, _ in entries if seen[key(name), realm] > 1)
    problems += [f"{name} is listed more than once." for name in twice]
    for name, kind, realm, level in entries:
        if realm and realm not in own_realms:
            problems.append(f"{name} is a list of {realm}, outside {listing(own_realms, 'and')}.")
        if user == "none" and kind != "open":
            problems.append(f"{name} is a {kind} list, but a non-user has no base lists and learns only open ones.")
        elif user == "none" and level > numbers.non_user_level:
            problems.append(f"{name} is at level {level}, and a non-user stops at level {numbers.non_user_level}.")
        elif user == "semi" and kind == "closed":
            problems.append(f"{name} is a closed list, and a semi user chooses among open lists only.")
    own = sum(kind == "profession" for _, kind, _, _ in entries)
    if user != "none" and own != numbers.own:
        problems.append(f"A caster has {numbers.own} lists from his profession, not {own}.")
    if user != "none" and len(entries) - own != numbers.chosen:
        problems.append(f"A caster chooses {numbers.chosen} more lists, not {len(entries) - own}.")
    return Verdict(tuple(problems))


def _entry(index: int, entry: Any) -> tuple[str, str, str | None, int]:
    """Check one list, and give its name, kind, realm and level."""
    if not isinstance(entry, list | tuple) or not 2 <= len(entry) <= 4 or not entry[0]:
        row = f"row {index}"
        raise InputError(
            f'list {quote(entry)} in {row} must be like ("Weather", "open", "Channeling")', value=entry, place=row
        )
    name, kind, realm, level = (*entry, None, None)[:4]
    kind = named(f"{name}'s kind", kind, KINDS)
    realm = None if realm is None and kind == "profession" else named(f"{name}'s realm", realm, REALMS)
    return str(name), kind, realm, whole_number(f"{name}'s level", level or 0, 0, 1000)

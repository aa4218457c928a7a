"""What "how many foes" means, when they may be of several kinds."""

from rmlab import limits
from rmlab.charts.picks import PickedSide
from rmlab.core.rule_set import Rules
from rmlab.errors import named
from rmlab.fight.sides import side_words

ALL = "all"


def kinds_of(foes: PickedSide) -> list[str]:
    """The names among the foes, the most numerous first."""
    names = [fighter.name for fighter in foes.fighters]
    return sorted(dict.fromkeys(names), key=names.count, reverse=True)


def foes_by_number(foes: PickedSide, vary: object, rules: Rules) -> tuple[dict[int, PickedSide], str]:
    """The foes for each number that fits on a side, and what that number counts, in words.

    Those named `vary` are counted, and the others stay as they are. With `ALL` they are all counted, and keep their
    proportions as nearly as they can. With None it is the most numerous.
    """
    kinds = kinds_of(foes)
    name = kinds[0] if vary is None else named("foe", vary, [*kinds, ALL])
    varied = [place for place, kind in enumerate(foes.kinds) if name in (kind.name, ALL)]
    counts = [0 if place in varied else pick.how_many for place, pick in enumerate(foes.picks)]
    others, line_ups = sum(counts), {}
    for number in range(limits.SIDE - others + 1):
        if picks := tuple(pick._replace(how_many=n) for pick, n in zip(foes.picks, counts, strict=True) if n):
            line_ups[number] = PickedSide.of(picks, rules, "the other side")
        # The next to come is of the kind that is furthest below its share, as in Sainte-Laguë's method.
        counts[max(varied, key=lambda place: foes.picks[place].how_many / (counts[place] + 0.5))] += 1
    if name == ALL:
        return line_ups, f"foes in the proportions of {side_words(foes.fighters)}"
    beside = f", beside {side_words(line_ups[0].fighters)}" if others else ""
    return line_ups, f"{name}{beside}"

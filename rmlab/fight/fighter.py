"""A fighter: a small file, a row of a spreadsheet, or a few arguments."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import InitVar, dataclass, fields, replace
from pathlib import Path
from typing import Any

import polars as pl
import tomli_w

from rmlab import home, limits
from rmlab.engine.grid import as_series, is_many
from rmlab.engine.headings import heading_key, headings
from rmlab.engine.scenarios import clean_value
from rmlab.errors import InputError, hint, quote
from rmlab.files import DATA, PathLike, as_path, check_format, read_toml, write_bytes
from rmlab.names import key, match
from rmlab.rulekit.columns import Column, Listed, Number, WeaponName, yes_or_no
from rmlab.rules.book import COLUMNS
from rmlab.ruleset.my_weapons import with_my_weapons
from rmlab.ruleset.value import Rules, given_rules

FORMAT = 1
_BONUS = 1000


def _like(
    column: str, name: str | None = None, label: str | None = None, description: str | None = None, **more: Any
) -> Column:
    base = COLUMNS[column]
    if isinstance(base, Number) and base.high == limits.BONUS:
        more = {"low": -_BONUS, "high": _BONUS} | more
    return replace(
        base, name=name or column, label=label or base.label, description=description or f"His {base.label}.", **more
    )


def _count(name: str, label: str, description: str, most: int, travel: int, usual: int, least: int = 0) -> Number:
    return Number(name, label, description, least, most, whole=True, travel=(least, travel, 1), usual=usual)


_DECLARED = [
    _count("level", "Level", "His level. It groups fighters, and changes no roll.", 1000, 20, 1),
    _like("hit_points", description="The hits at which he falls unconscious. Required."),
    _count("hits_taken", "Hits taken", "The hits that he starts the fight with.", 100_000, 100, 0),
    _count(
        "constitution",
        "Constitution",
        "The stat itself: he is dying at this many hits past his hit points.",
        1000,
        100,
        50,
    ),
    _like("qu", "co", "Constitution bonus", "His Constitution bonus, which sets how much stun knocks him out."),
    _like("qu", "st", "Strength", "His Strength bonus."),
    *(_like(stat, description=f"His {COLUMNS[stat].label} bonus.") for stat in ("ag", "qu", "intuition")),
    _like("qu", "sd", "Self Discipline", "His Self Discipline bonus, which counts in a bolt's OB."),
    _like("weapon", description="His weapon or attack. Required."),
    _like("ranks", description="His ranks in it. If not given, there is no rank bonus and no penalty."),
    _like("category_ranks", description=COLUMNS["category_ranks"].description),
    _like(
        "ob", label="Other OB", description="What his profession, items and anything else add to OB.", travel=(0, 80, 1)
    ),
    _like("size", description="The size of an animal's attack.", usual=None),
    _like("degree", description="The degree that a martial artist fights in."),
    _like("best_degree", description="The highest degree that he knows."),
    yes_or_no("monk", "Monk", "Whether he is a Monk or a Warrior Monk."),
    WeaponName("sidearm", "Sidearm", "What an archer fights with once a foe has closed."),
    _like("ranks", "sidearm_ranks", "Sidearm ranks", "His skill and category ranks in that."),
    _like("at", description="His armor type."),
    _like("magic_armor", description="Whether his armor is magical."),
    _like("armor_quality", description="His armor's own DB bonus."),
    _like("armor_wear", description="How worn it is when the fight starts."),
    _like("db", label="Other DB", description="Any other DB.", travel=(0, 50, 1)),
    _like("shield", description="His shield."),
    *(_like(f"{skill}_ranks", description=f"His ranks in {skill.title()}.") for skill in ("dodge", "parry", "shield")),
    _like("creature", description="Whether he is large or super-large."),
    Listed(
        "maneuvers",
        "Knows",
        "The maneuvers that he knows, which under Ars Certo are all that he can use.",
        usual="forehand",
        source=lambda s: s.maneuvers.list,
    ),
    _like(
        "maneuver",
        "attack",
        "Attacks with",
        "Tactic: the maneuver that gives his attack's speed and type.",
        usual="forehand",
    ),
    Number(
        "parry_share",
        "Parry share",
        "Tactic: the share of his OB that he moves to DB.",
        0,
        1,
        travel=(0, 1, 0.1),
        advice=" (40% is 0.4)",
    ),
    _like("parry", description="Tactic: a declared half or full parry, in place of a share."),
    _like("parry_speed", description="Tactic: its speed."),
    _count("parries", "Parries", "Tactic: how many such parries he declares in a round, under Ars Certo.", 20, 3, 1, 1),
    _count("blocks", "Blocks", "Tactic: how many shield blocks he declares in a round, under Ars Certo.", 20, 4, 1),
    yes_or_no(
        "pull", "Pulls punches", "Tactic: whether he pulls a punch that would kill, as far as Aernth's rules let him."
    ),
]
FIELDS = {column.name: column for column in _DECLARED}
REQUIRED = ("hit_points", "weapon")
# The field that each `heading_key` stands for, in a sheet or a file.
FIELD_NAMES = {name: name for name in ("name", "about", "ours")} | headings(
    _DECLARED,
    {
        "level": ["lvl"],
        "hit_points": ["hits"],
        "at": ["armor"],
        "intuition": ["in"],
        "parry_share": ["parry (%)"],
        **{stat: [f"{FIELDS[stat].label} bonus", f"{stat} bonus"] for stat in ("st", "ag", "qu", "intuition", "sd")},
    },
)
FIELD_NAMES |= {"fighter": "name", "character": "name"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Fighter:
    """Someone to put in a duel: his body, his skills, his gear and his tactic.

    Give the fields by name, or use `Fighter.load` or `Fighter.read`. He cannot be changed, but `tune` makes a copy.

    Parameters
    ----------
    name
        What reports call him.
    about
        Any words about him.
    ours
        Which of a published fighter's numbers we made up.
    {fields}
    rules
        The rule set that knows his weapon and maneuvers. It is needed only for one that is neither built in nor saved.

    Examples
    --------
    >>> import rmlab as rm
    >>> rm.Fighter(name="Asa", hit_points=60, weapon="mace", ranks=10, at=5, parry_share=0.4)
    Fighter(Asa: level 1, 60 hit points, mace, AT 5; Forehand, 40% parry)
    """

    name: str = "Fighter"
    about: str = ""
    ours: str = ""
    level: int = 1
    hit_points: int | None = None
    hits_taken: int = 0
    constitution: int = 50
    co: float = 0
    st: float = 0
    ag: float = 0
    qu: float = 0
    intuition: float = 0
    sd: float = 0
    weapon: str = ""
    ranks: int | None = None
    category_ranks: int | None = None
    ob: float = 0
    size: str | None = None
    degree: int | None = None
    best_degree: int | None = None
    monk: bool = False
    sidearm: str | None = None
    sidearm_ranks: int = 0
    at: int = 1
    magic_armor: bool = False
    armor_quality: float = 0
    armor_wear: float = 0
    db: float = 0
    shield: str | None = None
    dodge_ranks: int = 0
    parry_ranks: int = 0
    shield_ranks: int = 0
    creature: str | None = None
    maneuvers: tuple[str, ...] = ("forehand", "parry")
    attack: str = "forehand"
    parry_share: float = 0
    parry: str | None = None
    parry_speed: str = "normal"
    parries: int = 1
    blocks: int = 1
    pull: bool = False
    rules: InitVar[Rules | None] = None

    def __post_init__(self, rules: Rules | None) -> None:
        """`rules` is needed only if he has a maneuver or a weapon that a rule file adds, or an unsaved design."""
        rules = with_weapons_of([self], given_rules(rules))
        for part in fields(self):
            value = getattr(self, part.name)
            if value is not part.default:
                cleaned = _cleaned_with_advice(part.name, value, rules)
                object.__setattr__(self, part.name, part.default if cleaned is None else cleaned)
        for name in REQUIRED:
            if getattr(self, name) in (None, ""):
                raise InputError(f"{name} is missing; it must be {FIELDS[name].accepts}")
        if self.parry and self.parry_share:
            raise InputError(
                "parry and parry_share are both given; a fighter parries either by points or by a half or full parry"
            )
        if self.degree and self.best_degree and self.degree > self.best_degree:
            raise InputError(
                f"degree is {self.degree}, above best_degree; a martial artist can attack only in a degree that he knows"
            )

    @classmethod
    def load(cls, source: PathLike, rules: Rules | None = None) -> "Fighter":
        """A built-in fighter, or one of your own.

        Parameters
        ----------
        source
            A built-in fighter's name, such as "galion", "guard" or "orc", the name of one that you have saved anywhere in
            the lab, or the path of a .toml file.
        rules
            The rule set that knows his weapon and maneuvers. It is needed only for one that is neither built in nor saved.

        Returns
        -------
        Fighter
            The fighter, checked.

        Examples
        --------
        >>> import rmlab as rm
        >>> rm.Fighter.load("guard").weapon
        'mace'
        """
        path = _file_of(source)
        content = read_toml(path)
        for name in [name for name in content if key(name) == "format"]:
            check_format(path, content.pop(name), FORMAT)
        # Fields may be grouped under headings such as [stats] and [tactic].
        flat = [
            pair
            for name, value in content.items()
            for pair in (value.items() if isinstance(value, dict) else [(name, value)])
        ]
        return _from_fields(flat, path.stem, str(path), rules)

    @classmethod
    def read(cls, path: PathLike, rules: Rules | None = None) -> list["Fighter"]:
        """The fighters in a spreadsheet, one in each row.

        Parameters
        ----------
        path
            A CSV file or a workbook. Its headings are the fields' names, or other usual names that docs/spreadsheets.md
            lists.
        rules
            The rule set that knows their weapons, and by which a Total OB or Total DB is reckoned. None is base RMSS.

        Returns
        -------
        list of Fighter
            The fighters, in the order of their rows.

        Examples
        --------
        >>> import rmlab as rm
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = Path(folder, "party.csv").write_text("Name,Hits,Weapon,OB\\nAsa,60,Mace,70")
        ...     rm.Fighter.read(Path(folder, "party.csv"))
        [Fighter(Asa: level 1, 60 hit points, mace, AT 1; Forehand, no parry)]
        """
        from rmlab.fight.sheet import read_fighters  # It imports this module.

        return read_fighters(as_path(path, "the spreadsheet"), given_rules(rules))

    def tune(self, rules: Rules | None = None, **changes: Any) -> "Fighter":
        """A copy with some fields changed.

        Parameters
        ----------
        rules
            The rule set that knows his weapon and maneuvers. It is needed only for one that is neither built in nor saved.
        **changes
            New values, by the names of the fields. None puts a field back to its default.

        Returns
        -------
        Fighter
            The copy, checked.

        Examples
        --------
        >>> import rmlab as rm
        >>> rm.Fighter.load("galion").tune(parry_share=0.4).tactic
        'Forehand, 40% parry'
        """
        return _from_fields((self.given() | changes).items(), self.name, self.name, rules)

    def given(self) -> dict[str, Any]:
        """The fields that differ from their defaults.

        Returns
        -------
        dict
            Each such field's value, by its name.

        Examples
        --------
        >>> import rmlab as rm
        >>> rm.Fighter(hit_points=60, weapon="mace", at=1).given()
        {'hit_points': 60, 'weapon': 'mace'}
        """
        return {part.name: value for part in fields(self) if (value := getattr(self, part.name)) != part.default}

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write him to a file that `Fighter.load` reads.

        Parameters
        ----------
        path
            The .toml file.
        overwrite
            Whether to replace a file that is there already. Without it, that is an error.

        Returns
        -------
        Path
            The file that was written.

        Examples
        --------
        >>> import rmlab as rm
        >>> import tempfile
        >>> orc = rm.Fighter.load("orc")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     rm.Fighter.load(orc.save(Path(folder, "orc.toml"))) == orc
        True
        """
        path = as_path(path, "the fighter's file")
        whole = {
            name: int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in self.given().items()
        }
        write_bytes(path, tomli_w.dumps({"format": FORMAT, "name": self.name} | whole).encode(), overwrite=overwrite)
        return path

    @property
    def tactic(self) -> str:
        """His attack and his parry, in words."""
        guard = (
            f"{self.parry} {self.parry_speed} parry"
            if self.parry
            else f"{self.parry_share:.0%} parry"
            if self.parry_share
            else "no parry"
        )
        return f"{self.attack.title()}, {guard}"

    def __repr__(self) -> str:
        return f"Fighter({self.name}: level {self.level}, {self.hit_points} hit points, {self.weapon}, AT {self.at}; {self.tactic})"


def _fields_help() -> str:
    """The entries of the declared fields, as they stand among the parameters in the docstring of `Fighter`."""
    lines = []
    for name, column in FIELDS.items():
        default = getattr(Fighter, name)
        lines.append(name if name in REQUIRED else f"{name} : default {default!r}")
        accepts = "a list of names" if isinstance(default, tuple) else column.accepts
        lines += [f"    {line}" for line in textwrap.wrap(f"{column.description} It takes {accepts}.", 108)]
    return "\n".join(lines)


Fighter.__doc__ = inspect.cleandoc(Fighter.__doc__ or "").replace("{fields}", _fields_help())


def with_weapons_of(fighters: Iterable[Fighter], rules: Rules) -> Rules:
    """The rules with the saved weapons that these fighters bring."""
    return with_my_weapons(rules, [weapon for fighter in fighters for weapon in (fighter.weapon, fighter.sidearm)])


def size_problem(fighter: Fighter, rules: Rules) -> str | None:
    """A size that none of his attacks has is most likely meant as the size of the fighter himself."""
    rules = with_weapons_of([fighter], rules)
    names = [rules.arsenal.name(weapon) for weapon in (fighter.weapon, fighter.sidearm) if weapon]
    if not fighter.size or any(rules.settings.weapons[name].kind == "animal" for name in names):
        return None
    return (
        f"size {quote(fighter.size)} is the size of an animal's attack, and {quote(fighter.weapon)} has none; "
        'leave it out, and if he is large or super-large himself, give "creature"'
    )


def built_in_fighters() -> list[str]:
    return sorted(path.stem for path in (DATA / "fighters").glob("*.toml"))


def _file_of(source: PathLike) -> Path:
    path = as_path(source, "a fighter")
    if not isinstance(source, str) or path.is_file():
        return path
    if name := match(source, built_in_fighters()):
        return DATA / "fighters" / f"{name}.toml"
    if saved := home.find("fighter", source):
        return saved
    if path.suffix.lower() == ".toml":
        return path
    raise InputError(
        f"fighter {quote(source)} is unknown; {hint(source, [*built_in_fighters(), *home.fighter_files()])}"
    )


def built_in_roster(rules: Rules) -> list[Fighter]:
    """Every built-in fighter. Where the rules forbid parrying by points, those whose tactic that is do not parry."""
    roster = [Fighter.load(name, rules) for name in built_in_fighters()]
    return roster if rules.settings.parry.allows_points else [each.tune(rules, parry_share=0) for each in roster]


def as_fighter(given: Any, rules: Rules | None) -> Fighter:
    return given if isinstance(given, Fighter) else Fighter.load(given, rules)


def _from_fields(given: Iterable[tuple[str, Any]], name: str, where: str, rules: Rules | None) -> Fighter:
    values: dict[str, Any] = {}
    try:
        for word, value in given:
            if (field := FIELD_NAMES.get(heading_key(word))) is None:
                raise InputError(
                    f"the field {quote(word)} is unknown; {hint(word, (part.name for part in fields(Fighter)))}"
                )
            if field in values:
                raise InputError(f"{field} is given twice")
            values[field] = value
        values["name"] = values.get("name") or name
        return Fighter(**values, rules=rules)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _cleaned_with_advice(name: str, value: object, rules: Rules) -> Any:
    try:
        return cleaned_field(name, value, rules)
    except InputError as error:
        if not isinstance(FIELDS[name], WeaponName) or not isinstance(value, str):
            raise
        raise InputError(
            f"{error} (A weapon of your own must be saved first, or else needs rules= with a rule set that has it.)"
        ) from None


def cleaned_field(name: str, value: Any, rules: Rules) -> Any:
    if value is None or name not in FIELDS:
        return value and str(value)
    if name == "maneuvers":
        words = re.split(r"[,;]", value) if isinstance(value, str) else list(value) if is_many(value) else [value]
        known: pl.Series = FIELDS[name].clean(as_series(name, words), rules, None).drop_nulls()
        return None if value == "" else tuple(dict.fromkeys(known))
    if is_many(value) or isinstance(value, Mapping):
        raise InputError(f"{name} is {quote(value)}; it must be {FIELDS[name].accepts}")
    if isinstance(FIELDS[name], WeaponName):
        rules = with_my_weapons(rules, [value])
    return clean_value(FIELDS[name], value, rules)

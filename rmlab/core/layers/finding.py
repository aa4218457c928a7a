"""Follow a dotted name, such as "armor.base", down to its setting."""

from typing import Any

from rmlab.core.layers.all_settings import Settings
from rmlab.core.layers.merging import Names, Path, unknown_setting
from rmlab.core.settings import OpenSection, Section, Setting, bare, entry_kind, fields
from rmlab.errors import InputError, Mention, hint, listing, quote


def find(settings: Settings, name: str) -> Setting:
    """Find the setting with this dotted name, however it is spelt."""
    node: Any = settings
    kind: Any = Settings
    path: Path = ()
    rest = str(name)
    while True:
        members, entries = fields(kind), entry_kind(kind)
        part, rest = Names(members or node, entries).split(rest)
        if entries and part not in node:
            raise InputError(f"{quote(part)} in setting {quote(name)} is unknown; {hint(part, node)}")
        if members and part not in members:
            raise unknown_setting((name,), kind, path)
        path = (*path, part)
        node, kind = (getattr(node, part), bare(members[part].annotation)) if members else (node[part], entries)
        if isinstance(node, OpenSection):
            return node.setting(rest)
        if not isinstance(node, Section | dict):
            if rest:
                meant = Mention(".".join(path))
                raise InputError(f'setting {quote(name)} is unknown; did you mean "', meant, '"?', value=name)
            return Setting(path, node, members[part])
        if not rest:
            raise InputError(f"{quote(name)} is a group of settings; add {listing(fields(kind) or node)} to its name")

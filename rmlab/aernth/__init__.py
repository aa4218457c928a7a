"""Answer questions about Aernth that are not one attack."""

from rmlab.aernth.base_lists import spell_lists
from rmlab.aernth.clock import action_seconds, timeline
from rmlab.aernth.deities import deity_power
from rmlab.aernth.martial_arts import degrees, pull_limit, training

__all__ = ["action_seconds", "degrees", "deity_power", "pull_limit", "spell_lists", "timeline", "training"]

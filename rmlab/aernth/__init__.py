"""Questions about Aernth that are not one attack."""

from rmlab.aernth.base_lists import spell_lists
from rmlab.aernth.clock import timeline
from rmlab.aernth.martial_arts import degrees, training
from rmlab.core.engine.expressions import action_seconds, deity_power, pull_limit

__all__ = ["action_seconds", "degrees", "deity_power", "pull_limit", "spell_lists", "timeline", "training"]

"""Questions about Aernth that are not one attack."""

from rmlab.engine.expressions import action_seconds, deity_power, pull_limit
from rmlab.play.spell_lists import spell_lists
from rmlab.play.timeline import timeline
from rmlab.play.training import degrees, training

__all__ = ["action_seconds", "degrees", "deity_power", "pull_limit", "spell_lists", "timeline", "training"]

"""Questions about Aernth that are not one attack."""

from rmlab.play.spell_lists import spell_lists
from rmlab.play.timeline import timeline
from rmlab.play.training import degrees, training
from rmlab.rules.channeling import deity_power
from rmlab.rules.clock import action_seconds
from rmlab.rules.martial_arts import pull_limit

__all__ = ["action_seconds", "degrees", "deity_power", "pull_limit", "spell_lists", "timeline", "training"]

from rmlab.fight.fighter_files import my_fighters

__all__ = ["my_fighters"]

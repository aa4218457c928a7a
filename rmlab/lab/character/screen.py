"""The panel in which a user builds a character."""

from rmlab.lab.character.setup import CharacterSetup
from rmlab.lab.panel.panel import Panel
from rmlab.lab.widgets.saver import Saving


class CharacterPanel(Panel):
    """A panel that saves the character whom it shows, as `panel` makes it for "build"."""

    def __init__(self, setup: CharacterSetup) -> None:
        super().__init__(setup)
        self.use.description, self.use.button_style = "Change these ranks", ""
        self.use.tooltip = "Set the ranks yourself, starting from these"

    def _saving(self, name: str) -> Saving:
        """If the chart is waiting for Run, it runs first. So he who is saved is the one on the screen."""
        self._look_again()
        self._current_picture()
        return super()._saving(name)

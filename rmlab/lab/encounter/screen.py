"""The panel in which a user picks a party and its foes."""

from rmlab.lab.encounter.setup import PartySetup
from rmlab.lab.encounter.side_picker import SidePicker
from rmlab.lab.panel.panel import Panel
from rmlab.lab.widgets.controls import Control


class PartyPanel(Panel):
    """A panel whose sides are picked, as `panel` makes it for "encounter" and "campaign"."""

    setup: PartySetup

    def __init__(self, setup: PartySetup) -> None:
        super().__init__(setup)
        self.add_class("rmlab-party")
        self.use.description, self.use.tooltip = (
            "Use these foes",
            "Make the foes those who come nearest to an even fight",
        )

    @property
    def main_controls(self) -> dict[str, Control]:
        """The controls that the chart itself has, and those of the sides."""
        sides = {name: control for name, control in self._column.controls.items() if isinstance(control, SidePicker)}
        return super().main_controls | sides

    def _give(self, name: str, value: object) -> None:
        if name in self.setup.sides(self.state):
            # What was said of another side has been read by now, and takes room.
            for other, control in self._column.controls.items():
                if other != name and isinstance(control, SidePicker):
                    control.say_nothing()
        super()._give(name, value)

"""Set the look of every chart: its font, sizes and colours, in a light theme and a dark one."""

import altair as alt

FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
PAPER, INK, QUIET, RULE = "#ffffff", "#22262b", "#5c6570", "#e4e7eb"
WIDTH, HEIGHT = 720, 250
# The size of a chart that takes all the width that it is given, with its axes and labels inside that.
FULL_WIDTH = {"width": WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
# Whether a chart is as narrow as a phone, as a Vega expression.
NARROW = "room < 500"
# The style of text that stands above the plot. A legend keeps clear of it.
ABOVE_THE_PLOT = "above-the-plot"

# Masataka Okabe and Kei Ito's palette, and five of Paul Tol's muted colours. Both are safe for colour-blind readers.
SERIES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999933"]
ARMOR_GROUPS = ["#999933", "#cc6677", "#882255", "#44aa99", "#332288"]
BASELINE = "#7d8691"
HEAT = "yellowgreenblue"

# What chart.js puts in place of each colour under a dark theme. The others show well on both grounds.
IN_THE_DARK = {
    PAPER: "#111111",
    INK: "#e8eaed",
    QUIET: "#a9b1bb",
    RULE: "#33373d",
    HEAT: "viridis",
    "#0072b2": "#3d9be9",
    "#d55e00": "#f07f2e",
    "#009e73": "#25bd93",
    "#e69f00": "#f0c94a",
    "#56b4e9": "#a9dcf7",
    "#333333": "#cccccc",
    "#999933": "#bcbc4c",
    "#882255": "#d98ae0",
    "#332288": "#8f94ff",
}


def css_colours() -> str:
    """Write the CSS for the colours of the words around a chart, in both themes."""
    colours = {"paper": PAPER, "ink": INK, "quiet": QUIET}
    light = "".join(f"--rmlab-{name}: {colour};" for name, colour in colours.items())
    dark = "".join(f"--rmlab-{name}: {IN_THE_DARK[colour]};" for name, colour in colours.items())
    return f'body {{{light}}} body[data-jp-theme-light="false"] {{{dark}}}\n'


def install() -> None:
    """Give every Altair chart this look, a user's own too, and let it have any number of rows."""
    alt.data_transformers.disable_max_rows()

    @alt.theme.register("rmlab", enable=True)
    def config() -> alt.theme.ThemeConfig:
        text: alt.theme.AxisConfigKwds = {
            "labelColor": QUIET,
            "labelFontSize": 11,
            "titleColor": INK,
            "titleFontSize": 12,
        }
        return {
            "config": {
                "font": FONT,
                "background": PAPER,
                "text": {"color": INK},
                "rule": {"color": INK},
                "header": {"labelColor": INK, "titleColor": INK},
                "view": {"stroke": None, "continuousWidth": 560, "continuousHeight": HEIGHT},
                "title": {"anchor": "start", "fontSize": 16, "color": INK, "subtitleColor": QUIET, "offset": 10},
                "axis": {
                    **text,
                    "titleFontWeight": "normal",
                    "gridColor": RULE,
                    "labelSeparation": 6,
                    "domainColor": BASELINE,
                    "tickColor": BASELINE,
                    "labelLimit": 220,
                },
                "legend": {
                    "orient": "top",
                    "labelColor": INK,
                    "titleColor": INK,
                    "labelFontSize": 12,
                    "labelLimit": 220,
                    "titleFontWeight": "normal",
                    "offset": 8,
                    "symbolOpacity": 1,
                    "layout": {"expr": "{top: {direction: 'vertical', margin: 3}}"},
                },
                "range": {"category": SERIES},
            }
        }

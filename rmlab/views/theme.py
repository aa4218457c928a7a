"""The look of every chart."""

import altair as alt

FONT = "Helvetica, Arial, Liberation Sans, sans-serif"
INK, QUIET, RULE = "#22262b", "#5c6570", "#e4e7eb"
WIDTH, HEIGHT = 720, 280

# Masataka Okabe and Kei Ito's palette, and five of Paul Tol's muted colours. Both are safe for colour-blind readers.
SERIES = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999933"]
ARMOR_GROUPS = ["#999933", "#cc6677", "#882255", "#44aa99", "#332288"]
BASELINE = "#7d8691"


def install() -> None:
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
                "background": "white",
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

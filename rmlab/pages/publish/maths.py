r"""Find math and prices in Markdown where Jupyter does, and write the math as MathML.

Jupyter hands its rendered Markdown to MathJax, which looks for `$`, `\(`, `\[` and `\begin`, and takes `\$` for a dollar
sign. Markdown uses up one backslash before that. So a price is typed `\\$10`, and those brackets `\\(` and `\\[`.
"""

import re
from html import escape

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

_PRICE = re.compile(r"\\{2,3}\$")
# Each kind of token, and the math that makes one.
_MATH = (
    ("math_inline", re.compile(r"\\\\\((.+?)\\\\\)", re.DOTALL)),
    ("math_inline_double", re.compile(r"\\\\\[(.+?)\\\\\]", re.DOTALL)),
    ("math_inline_double", re.compile(r"(\\begin\{([a-zA-Z]+\*?)\}.*?\\end\{\2\})", re.DOTALL)),
)
# The converter numbers the lines of `align`, which Jupyter does not, and lays out few other environments.
_FOR_THE_CONVERTER = {
    r"\\(begin|end)\{(?:align|aligned|flalign\*?)\}": r"\\\1{align*}",
    r"\\(begin|end)\{align(?:ed)?at\*?\}(?:\{\d+\})?": r"\\\1{align*}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{array}{rcl}",
    r"\\begin\{(?:gather|gathered|multline)\*?\}": r"\\begin{array}{c}",
    r"\\end\{(?:eqnarray|gather|gathered|multline)\*?\}": r"\\end{array}",
    r"\\(?:begin|end)\{equation\*?\}|\\label\{[^}]*\}|\\no(?:number|tag)\b": "",
    r"\\tag\b": r"\\qquad\\tag",
}


def mathml(latex: str, block: bool) -> str:
    """Convert LaTeX to MathML, or show it as code if it is wrong."""
    plainer = latex
    for pattern, replacement in _FOR_THE_CONVERTER.items():
        plainer = re.sub(pattern, replacement, plainer)
    try:
        return convert(plainer, display="block" if block else "inline")
    except Exception:  # The converter has an exception of its own for each way in which LaTeX can be wrong.
        return f"<code>{escape(latex)}</code>"


def math_plugin(parser: MarkdownIt) -> None:
    """Teach a parser Jupyter's math. Two plain prices, as in "$5 or $10", stay prices, though Jupyter would pair them."""
    parser.use(amsmath_plugin, renderer=lambda latex: mathml(latex, block=True))
    parser.use(
        dollarmath_plugin,
        allow_digits=False,
        double_inline=True,
        renderer=lambda latex, options: mathml(latex, options["display_mode"]),
    )
    parser.inline.ruler.before("escape", "after_a_backslash", _after_a_backslash)
    parser.add_render_rule("price", lambda *_: "$")


def _after_a_backslash(state: StateInline, silent: bool) -> bool:
    """Parse a price, or math that starts with a backslash. A token's `meta` says where it stands."""
    for kind, pattern in (("price", _PRICE), *_MATH):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push(kind, "", 0)
                token.content = "$" if kind == "price" else found[1]
                token.meta.update(start=found.start(), end=found.end())
            state.pos = found.end()
            return True
    return False

"""A result as HTML, for notebooks."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from targetscope.types import Result

_SHADES = {"positive": "#cfe4f7", "negative": "#fbd9bf"}


def result_html(result: Result) -> str:
    parts, position = [], 0
    for target in result.targets:
        start = max(position, target.start)
        shade = _SHADES.get(target.polarity, "#e3e6ea")
        parts += [
            escape(result.text[position:start]),
            f'<mark style="background:{shade};color:#111;padding:1px 4px;border-radius:4px">',
            f"<b>{escape(result.text[start : target.end])}</b> ",
            f"<small>{escape(target.polarity)} {target.confidence:.2f}</small></mark>",
        ]
        position = max(position, target.end)
    parts.append(escape(result.text[position:]))
    if note := result.error or result.warning:
        parts.append(f" <i>({escape(note)})</i>")
    # The classes stop notebooks from reading "$5 ... $8" as mathematics.
    return f'<p class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{"".join(parts)}</p>'

"""Text with holes: `{title}`, `{date:dd/MM/yyyy}`, `{*}` for any text, and `{{` or `}}` for a brace."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

WILDCARD = "{*}"
TAKEN = "{}"  # In a read step's pattern, the part to take.
NAME = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(rf"\{{\{{|\}}\}}|\{{(\*|{NAME.pattern}|)(?::([^{{}}]*))?\}}")


@dataclass(frozen=True)
class Hole:
    name: str
    format: str = ""

    def __str__(self) -> str:
        return f"{{{self.name}:{self.format}}}" if self.format else f"{{{self.name}}}"


def escape(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def pieces(template: str) -> Iterator[str | Hole]:
    """Literal text and holes, by turns. It starts and ends with text, which may be empty."""
    literal, end = "", 0
    for token in _TOKEN.finditer(template):
        literal += template[end : token.start()]
        end = token.end()
        if token[1] is None:
            literal += token[0][0]
        else:
            yield literal
            yield Hole(token[1], token[2] or "")
            literal = ""
    yield literal + template[end:]


def fill(template: str, hole: Callable[[Hole], str], text: Callable[[str], str] = str) -> str:
    return "".join(hole(piece) if isinstance(piece, Hole) else text(piece) for piece in pieces(template))


def holes(template: str) -> list[Hole]:
    """The holes that name a parameter or an output."""
    return [piece for piece in pieces(template) if isinstance(piece, Hole) and piece.name not in {"*", ""}]


def names(*templates: str) -> set[str]:
    return {hole.name for template in templates for hole in holes(template)}


def rename(template: str, old: str, new: str) -> str:
    return fill(template, lambda hole: str(Hole(new, hole.format) if hole.name == old else hole), escape)

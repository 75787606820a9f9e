"""Fills a template. Whatever a template prints is made safe and escaped."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.text import label, safe
from behavsel_cli.version import __version__

MOST_ROWS = 2000  # Clusters, groups or runs on one page.
_TEMPLATES = Path(__file__).with_name("templates")
_SOURCE_PER_PAGE, _SHORTEST_SOURCE = 8_000_000, 1000


class Listing(NamedTuple):
    """A source, split around the line that failed."""

    numbers: str
    before: str
    marked: str
    after: str
    hidden: int  # Characters.


def listing(candidate: Candidate, among: int, line: int | None = None) -> Listing:
    """The `among` sources of a page share its room equally."""
    source = candidate.program.as_in_file.rstrip()
    room = max(_SOURCE_PER_PAGE // among, _SHORTEST_SOURCE)
    lines = [f"{it}\n" for it in re.split(r"\r\n?|\n", source[:room])]
    at = line - 1 if line and line > 0 else len(lines)
    numbers = "\n".join(map(str, range(1, len(lines) + 1)))
    before, marked, after = map("".join, (lines[:at], lines[at : at + 1], lines[at + 1 :]))
    return Listing(numbers, before, marked, after, max(len(source) - room, 0))


def render_page(template: str, **context: object) -> str:
    environment = Environment(
        loader=FileSystemLoader([_TEMPLATES, _TEMPLATES.parent.parent / "features"]),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        label=label, counted=counted, shorten=shorten, grouped="{:,}".format, percent="{:.0%}".format
    )
    environment.globals.update(listing=listing, most_rows=MOST_ROWS)
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
    # Only the page's own style and script may run, and nothing may be fetched.
    policy = (
        f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return environment.get_template(template).render(
        context, style=Markup(style), script=Markup(script), policy=Markup(policy), version=__version__
    )


def _printable(value: object) -> object:
    return safe(value, keep="\n\t") if type(value) is str else value


def _digest(content: str) -> str:
    return f"sha256-{b64encode(sha256(content.encode()).digest()).decode()}"

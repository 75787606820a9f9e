"""Redraws the README's picture from what `behavsel cluster` prints for the samples."""

import io
import os
import subprocess
import tempfile
from pathlib import Path

from measure import BEHAVSEL
from rich.console import Console
from rich.text import Text

ROOT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as folder:
    printed = subprocess.check_output(
        [BEHAVSEL, "cluster", ROOT / "sample_candidates"],
        cwd=folder,
        env={**os.environ, "FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"},
        text=True,
    )
console = Console(record=True, width=80, file=io.StringIO())
console.print(Text.from_ansi(printed.rstrip()))
picture = console.export_svg(title="behavsel cluster sample_candidates", unique_id="cluster")
before, _, rest = picture.partition("@font-face")  # Web fonts, which would be fetched from elsewhere.
(ROOT / "docs" / "cluster.svg").write_text(before + rest[rest.index(".cluster-matrix") :])

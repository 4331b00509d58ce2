"""Writes the tables of this folder from Adobe's public data.

It needs fonttools and reportlab from PyPI, and Debian's poppler-data. Run it in this folder.
"""

import gzip
import re
from pathlib import Path

from fontTools import agl  # type: ignore[import-not-found]
from reportlab.pdfbase import pdfmetrics  # type: ignore[import-untyped]

CMAPS = Path("/usr/share/poppler/cMap")


def write(name: str, text: str) -> None:
    Path(f"{name}.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def collection(name: str) -> str:
    """Returns one character for each number of a collection, or NUL."""
    cmap = (
        (CMAPS / f"Adobe-{name}" / f"Adobe-{name}-UCS2")
        .read_text()
        .split("endcodespacerange")[1]
    )
    found: dict[int, str] = {}
    for first, last, target in re.findall(
        r"^<(\w+)> (?:<(\w+)> )?<(\w+)>$", cmap, re.MULTILINE
    ):
        start = ord(bytes.fromhex(target).decode("utf-16-be")[0])
        for step in range(int(last or first, 16) - int(first, 16) + 1):
            found[int(first, 16) + step] = chr(start + step)
    return "".join(found.get(number, "\0") for number in range(max(found) + 1))


def fonts() -> str:
    """Returns the names in each encoding, and the widths of WinAnsiEncoding in the standard fonts."""
    lines = []
    for name in (
        "Standard",
        "WinAnsi",
        "MacRoman",
        "MacExpert",
        "PDFDoc",
        "Symbol",
        "ZapfDingbats",
    ):
        names = pdfmetrics.getEncoding(f"{name}Encoding").vector
        lines.append(
            f"encodings {name}Encoding: "
            + " ".join(glyph or ".notdef" for glyph in names)
        )
    for name in (
        "Helvetica",
        "Helvetica-Bold",
        "Times-Roman",
        "Times-Bold",
        "Times-Italic",
        "Times-BoldItalic",
    ):
        lines.append(
            f"widths {name}: " + " ".join(map(str, pdfmetrics.getFont(name).widths))
        )
    return "\n".join(lines) + "\n"


for ordering in ("Japan1", "GB1", "CNS1", "Korea1"):
    write(ordering, collection(ordering))
write(
    "glyphs",
    "".join(
        f"{name};{''.join(map(chr, codes))}\0"
        for name, codes in agl.LEGACY_AGL2UV.items()
    ),
)
write("fonts", fonts())

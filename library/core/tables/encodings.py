"""Which encoding a file is in."""

import codecs
import re
from typing import IO

from django.utils.translation import gettext as _

from library.core.errors import LibraryError

BLOCK_BYTES = 256 * 1024
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise LibraryError(
            _("“%(name)s” is not an encoding. Try utf-8, gb18030 or windows-1252.") % {"name": name}
        ) from None
    return codecs.lookup(name).name


def is_meant_as_utf8(data: bytes) -> bool:
    """True also of UTF-8 with a little damage, which must be reported and not read otherwise."""
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 5 * text.count("\ufffd") <= beyond_ascii


def is_double_byte(data: bytes) -> bool:
    """Chinese puts bytes above ASCII side by side, where accents stand alone among letters."""
    lengths = [len(run) for run in _NOT_ASCII.findall(data)]
    return max(lengths, default=0) >= 4 and 2 * lengths.count(1) < len(lengths)


def encoding_of(file: IO[bytes]) -> str:
    """Left to choose among them all, detection misreads short files, UTF-8 ones included."""
    file.seek(0)
    sample = file.read(BLOCK_BYTES)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    while sample.isascii() and b"\0" not in sample and (block := file.read(BLOCK_BYTES)):
        sample = block
    if b"\0" in sample[:4]:
        likely = ["utf_16_le", "utf_16_be"]
    elif is_meant_as_utf8(sample := sample + file.readline(BLOCK_BYTES)):
        return "utf-8"
    else:
        likely = ["gb18030" if is_double_byte(sample) else "cp1252"]
    import charset_normalizer  # 2 MB, which most web processes never need

    best = charset_normalizer.from_bytes(sample, cp_isolation=likely, threshold=0.4).best()
    if best is None:
        raise LibraryError(
            _("The file's encoding is not clear. Name it (--encoding), or save the file as UTF-8.")
        )
    return known_encoding(best.encoding)

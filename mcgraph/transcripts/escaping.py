"""Keeping users' text from being read as the protocol's tags."""

import re

_OPENS_TAG = re.compile(r"<(?=[ \t]{0,3}[/|A-Za-z])")
_OPENS_ENTITY = re.compile("&(?=lt;|amp;)")
_ENTITY = re.compile("&(lt|amp);")


def escape(text: str) -> str:
    """Spell `<` as `&lt;` wherever it could open a tag, a chat template's token or `<image>`.

    >>> escape("1 < 2 <End>")
    '1 < 2 &lt;End>'
    """
    return _OPENS_TAG.sub("&lt;", _OPENS_ENTITY.sub("&amp;", text))


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: "<" if entity[1] == "lt" else "&", text)

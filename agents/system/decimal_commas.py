"""Numbers as spreadsheets write them where the comma is the decimal mark."""

import re

_DECIMAL_COMMA = re.compile(r"-?(\d+|[1-9]\d{0,2}([. ])\d{3}(\2\d{3})*),\d+", re.ASCII)
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2},\d{3}", re.ASCII)


def reads_either_way(text: str) -> bool:
    """Its comma may part thousands or decimals, as in 1,500."""
    return _EITHER_WAY.fullmatch(text) is not None


def with_decimal_point(text: str) -> str:
    """1.234,5 becomes 1234.5. Any other text stays as it is."""
    return re.sub("[. ]", "", text).replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text

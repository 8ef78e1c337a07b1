import re
from importlib import import_module
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "limits.md"
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}


def test_the_page_gives_each_constants_value():
    lines = PAGE.read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if re.match(r"\| (?!what \|)", line)]
    stated, actual, module = {}, {}, None
    for _, limit, *_, constant in rows:
        named, _, name = constant.strip("`").rpartition(".")
        module = named or module
        number, _, unit = limit.partition(" ")
        stated[module, name] = int(number.replace(",", "")) * UNITS[unit]
        actual[module, name] = getattr(import_module(module), name)
    assert stated
    assert stated == actual

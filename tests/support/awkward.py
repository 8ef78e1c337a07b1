"""What users and models may write."""

import json
import re

SCRIPT = "<script>"
MARKUP = r"a|b @octocat $\oops$ *c*"
PROMPT = "Write a page."
HTML_REPLY = "<img src=x onerror=alert(1)><script>alert(2)</script><b id=injected>bold</b>"
SECRET = "open-sesame-123"

_ENV = {"HUB_SECRET": SECRET, "STAND_IN_ANSWERS": json.dumps({PROMPT: HTML_REPLY})}
CONFIGS = json.dumps(
    {
        MARKUP: {"env": _ENV | {"STAND_IN_TPS": 500}},
        SCRIPT: {"env": _ENV | {"STAND_IN_TPS": 800}},
    }
)


def private_parts(text):
    """The user is ada. A hash may hold those letters too, but not as a word."""
    return re.findall(rf"{SECRET}|/home/|\bada\b", text)


_HEAD = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n"
# Each ends in a blank line of context.
PATCHES = (f"{_HEAD}-a\n+\t<b> &amp;  \n \n", f"{_HEAD}-a\r\n+\fb\r\n \r\n")

"""Whether a config's output is right. One file for each check; `every.py` lists them."""

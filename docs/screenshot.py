"""Photograph a page of `paddock serve`, from your own store, as the README's picture was made.

python docs/screenshot.py experiments/quickstart.html docs/site.png --height 965
"""

import argparse
import shutil
import threading

from playwright.sync_api import sync_playwright

from orchestrator.web.server import listen, server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", help="such as index.html, or experiments/NAME.html")
    parser.add_argument("png")
    parser.add_argument("--height", type=int, default=1000, help="in CSS pixels")
    parser.add_argument("--dark", action="store_true")
    asked = parser.parse_args()
    if not (chromium := shutil.which("chromium")):
        parser.error("chromium is not on PATH")
    listener = listen("127.0.0.1", 0)
    url, site = listener.url + asked.page, server(listener, "Paddock", ())
    threading.Thread(target=site.run, args=([listener.socket],), daemon=True).start()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page(
            viewport={"width": 1100, "height": asked.height},
            device_scale_factor=1.5,
            color_scheme="dark" if asked.dark else "light",
        )
        if not page.goto(url).ok:
            parser.error(page.inner_text("main"))
        page.screenshot(path=asked.png)


if __name__ == "__main__":
    main()

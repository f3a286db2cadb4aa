"""Reading a report as a user does, and the text that the tests plant in their runs."""

import contextlib
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.ui import WebDriverWait

from benchmarks import browsing
from tests import synthetic

MOVED, LOCAL, PHRASE = "t2w1", "newcomer", "red-tape"
FORMULA = '=SUM(1,"2")'
MARKUP = "</script><img src=x onerror=alert(1)><!--"
NAMES = [
    MARKUP,
    '_$\\frac{$ & "quotes" {{ 7 * 7 }}',
    "東京の新聞記事と社説",
    "الصحافة العربية اليومية",
    "Русская проза девятнадцатого века",
    "हिन्दी समाचार",
    "A very long name of a community that goes on and on without any end in sight",
    "Unbroken_" * 12,
    "__proto__",
    "ελληνικά",
]

# A touch becomes a click a little later.
_EXPECT_CLICK = "window.clicked = new Promise((done) => addEventListener('click', done, true));"
_AWAIT_CLICK = "window.clicked.then(settled).then(arguments[0]);"


def posts():
    """Four rooms, of which one is too small for a model. A phrase has another topic in the last."""
    rows = []
    for number, (room, size) in enumerate({"big": 20, "hall": 20, "nook": 4, "yard": 20}.items()):
        for document in synthetic.documents(1000 * size, number):
            word, at = "t4w0" if room == "yard" else "t9w0", len(rows)
            text = re.sub(rf"(?i)\b{word}\b", PHRASE, synthetic.text(document))
            cited = {"id": f"p{at}", "date": f"2016-0{1 + at % 9}-15", "author": f"ann{at % 41}e"}
            side = "left" if at % 41 < 20 else "right"
            rows.append(
                {**cited, "room": room, "side": side, "text": re.sub(r"(\d)\.", r"\1 so.", text)}
            )
    return rows


@dataclass
class Reader:
    driver: Any
    result: Any
    downloads: Path
    #: "mouse" or "touch".
    pointer: str = "mouse"

    def load(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        return self.settled()

    def settled(self):
        browsing.settle(self.driver)
        return self

    def address(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.03).until(lambda _: condition())

    def resize(self, width):
        if self.driver.name == "firefox":
            tab, size = self.driver.current_window_handle, {"width": width, "height": 900}
            self.driver.browsing_context.set_viewport(context=tab, viewport=size)
            return
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def each(self, selector, expression="node.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.driver.execute_script(script, selector)

    def text(self, selector):
        (found,) = self.each(selector)
        return " ".join(found.split())

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...node.cells].map(cell => cell.textContent)")

    def words(self, selector):
        return self.each(f"{selector} a.word")

    def find(self, selector, text=None):
        number = 0 if text is None else self.each(selector).index(text)
        script = """
            const node = document.querySelectorAll(arguments[0])[arguments[1]];
            node.scrollIntoView({block: "center"});
            return node;"""
        return self.driver.execute_script(script, selector, number)

    def click(self, selector, text=None):
        """Where the element is on the screen, so that whatever covers it gets the click."""
        hand = ActionBuilder(self.driver, PointerInput(self.pointer, self.pointer), duration=0)
        hand.pointer_action.move_to(self.find(selector, text)).pointer_down().pointer_up()
        self.driver.execute_script(_EXPECT_CLICK)
        hand.perform()
        self.driver.execute_async_script(browsing.SETTLED + _AWAIT_CLICK)

    def save(self, holder, ending):
        """The bytes of the file that a button saves."""
        for file in self.downloads.iterdir():
            file.unlink()
        self.click(f"{holder} .save button", ending.upper())

        def finished():
            files = list(self.downloads.iterdir())
            with contextlib.suppress(FileNotFoundError):  # Firefox renames what it has begun.
                return len(files) == 1 and files[0].suffix == f".{ending}" and files[0].read_bytes()

        return self.wait(finished)

    def save_rows(self, holder):
        return list(csv.DictReader(io.StringIO(self.save(holder, "csv").decode("utf-8-sig"))))

    def look_up(self, text):
        field = self.find("#look-up input")
        field.clear()
        field.send_keys(text)
        self.click("#look-up button")

    def is_open(self):
        return bool(self.each("dialog[open]"))

    def click_cell(self, a, b, heatmap="#heatmap"):
        names = self.each("#origin option", "[node.textContent, Number(node.value)]")
        names = [name for name, _ in sorted(names, key=lambda option: option[1])]
        self.click(f'{heatmap} [data-pair="{names.index(a)},{names.index(b)}"]')

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)
        self.settled()

    def pair(self):
        return self.each("#pair select", "node.selectedOptions[0].textContent")

    def overflows(self):
        """Whether the page or a word's sheet scrolls sideways."""
        return any(self.each("html, dialog[open]", "node.scrollWidth > node.clientWidth"))

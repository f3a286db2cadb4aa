"""Reading a report as a user does, and the text that the tests plant in their runs."""

from dataclasses import dataclass
from typing import Any

MOVED = "t2w1"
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


@dataclass
class Reader:
    driver: Any
    result: Any

    def resize(self, width):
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
        return self.each(f"{selector} button.word")

    def find(self, selector, text=None):
        number = 0 if text is None else self.each(selector).index(text)
        script = """
            const node = document.querySelectorAll(arguments[0])[arguments[1]];
            node.scrollIntoView({block: "center"});
            return node;"""
        return self.driver.execute_script(script, selector, number)

    def click(self, selector, text=None):
        self.find(selector, text).click()

    def click_cell(self, a, b):
        names = self.result.slices["slice"].tolist()
        self.click(f'[data-pair="{names.index(a)},{names.index(b)}"]')

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def pair(self):
        return self.each("#pair select", "node.selectedOptions[0].textContent")

    def overflows(self):
        """Whether the page or a word's sheet scrolls sideways."""
        return any(self.each("html, dialog[open]", "node.scrollWidth > node.clientWidth"))

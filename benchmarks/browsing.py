"""Browsers that keep to themselves, and a reader who opens many words of a report in one."""

import json
import os
import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selenium import webdriver

from langvar.analyses import registry
from langvar.store.stored_run import StoredRun

_CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-ipc-flooding-protection"
)
#: geckodriver switches off updates and telemetry itself.
_FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.navigation.navigationRateLimit.count": 0,
    "dom.w3c_touch_events.enabled": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
#: Seconds for opening all the words of one page.
_PATIENCE = 1800
_GECKODRIVER = Path(__file__).parent.parent / ".geckodriver/bin/geckodriver"

#: A function that resolves once the page has drawn all that it was asked for.
SETTLED = """
    const settled = async () => {
      const isOpen = () => document.querySelector("dialog").open;
      const hasWord = () => /[#&]word=/.test(location.hash);
      do await new Promise((done) => setTimeout(done));
      while (document.querySelector("[aria-busy]") || isOpen() !== hasWord());
    };"""


class NoBrowser(Exception):
    """A browser or its driver is not installed."""


def _program(*names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise NoBrowser(f"{names[0]} is not on PATH; .ci/install-browser installs it")


def chromium(downloads: Path | None = None) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in _CHROMIUM_FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))
    if downloads:
        allowed = {"behavior": "allow", "downloadPath": str(downloads)}
        driver.execute_cdp_cmd("Browser.setDownloadBehavior", allowed)
    return driver


def firefox(downloads: Path) -> webdriver.Firefox:
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.enable_bidi = True
    for key, value in (_FIREFOX_SETTINGS | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(key, value)
    service = webdriver.FirefoxService(_program("geckodriver", str(_GECKODRIVER)))
    return webdriver.Firefox(options, service)


def settle(driver: webdriver.Remote) -> None:
    driver.execute_async_script(SETTLED + "settled().then(arguments[0]);")


def requests(driver: webdriver.Chrome) -> set[str]:
    """The addresses asked for since the last call, other than data that the page itself made."""
    events = (json.loads(entry["message"])["message"] for entry in driver.get_log("performance"))
    sent = (event["params"] for event in events if event["method"] == "Network.requestWillBeSent")
    addresses = {request["request"]["url"] for request in sent}
    return {address for address in addresses if not address.startswith(("data:", "blob:"))}


def open_words(driver: webdriver.Remote, run: StoredRun, count: int) -> list[dict[str, Any]]:
    """What the sheets show: of the findings' words, of words of some pairs, and of about `count`
    that are drawn from the run's own tables and searched for."""
    chance = random.Random(0)
    lists = list(_ranked(run))
    wanted = [
        (key, word)
        for key, words in lists
        for word in chance.sample(words, min(len(words), count // len(lists)))
    ]
    pairs = [chance.random() for _ in range(max(count // 25, 1))]
    return _run_script(driver, "open_words.js", wanted, pairs)


def unquoted_words(driver: webdriver.Remote) -> dict[str, Any]:
    """Reads every pair, and opens every word that a pair or the findings name.

    Gives the number of those `words`, of their `uses` in named slices, and a list of the uses that
    are `lacking` a sentence with the word in it.
    """
    return _run_script(driver, "named_words.js")


def _run_script(driver: webdriver.Remote, name: str, *arguments: Any) -> Any:
    driver.set_script_timeout(_PATIENCE)
    driver.command_executor.client_config.timeout = _PATIENCE
    script = Path(__file__).with_name(name).read_text()
    found = driver.execute_async_script(SETTLED + script, *arguments)
    assert not isinstance(found, str), found
    return found


def _ranked(run: StoredRun) -> Iterator[tuple[str, list[str]]]:
    for analysis in registry.of_run(run):
        if analysis.rankings and analysis.name != "phrases":  # Only the top ones have it all.
            yield analysis.name, run.table(analysis.tables[0].name).iloc[:, 0].tolist()


def dead_ends(run: StoredRun, opened: list[dict[str, Any]]) -> list[str]:
    """Each sheet that lacks something that its run has, and what that is."""
    has_courses = run.catalog.times is not None and len(run.catalog.names) > 2
    found = []
    for sheet in opened:
        needs = {
            "shown": True,
            "nearest": True,
            "frequency": not run.catalog.imported,
            "course": has_courses and sheet["list"] in ("shifts", "words"),
        }
        lacking = [part for part, is_needed in needs.items() if is_needed and not sheet.get(part)]
        lacking += ["both slices"] * (sheet["list"] == "pair" and not sheet["pair"])
        lacking += ["clean numbers"] * sheet.get("garbled", False)
        found += [f"{sheet['word']} ({sheet['list']}): {', '.join(lacking)}"] * bool(lacking)
    return found

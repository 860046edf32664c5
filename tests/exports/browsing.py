"""Drive Chromium and Firefox alike, through Selenium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

DESKTOP, PHONE = (1280, 800), (390, 720)
SMALL = {"narrow": (320, 568), "landscape": (568, 320), "wide landscape": (844, 340)}
QUIET = "quic background-networking component-update sync gpu".split()
WATCH = """() => {
  window.trouble = [];
  addEventListener("error", (event) => trouble.push(event.message));
  addEventListener("securitypolicyviolation", (event) => trouble.push(event.violatedDirective));
}"""

# For a test that needs Chromium's own protocol.
in_chromium = pytest.mark.parametrize("visit", ["chromium"], indirect=True)


def start(name, program):
    """Both programs are named, so that Selenium downloads nothing."""
    if name == "chromium":
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags = [*as_root, *(f"--disable-{each}" for each in QUIET)]
        launch, service = webdriver.Chrome, webdriver.ChromeService(program("chromedriver"))
    else:
        options, flags = webdriver.FirefoxOptions(), []
        options.binary_location = shutil.which("firefox") or program("firefox-esr")
        options.set_preference("general.smoothScroll", False)
        launch, service = webdriver.Firefox, webdriver.FirefoxService(program("geckodriver"))
    for flag in ("--headless", *flags):
        options.add_argument(flag)
    options.enable_bidi = True
    driver = launch(options=options, service=service)
    driver.set_window_size(1400, 1000)
    driver.script.pin(WATCH)
    return driver


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, address, size):
        self.driver.get("about:blank")
        self.resize(size)
        self.driver.get(address)
        return self

    def resize(self, size):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle,
            viewport={"width": size[0], "height": size[1]},
        )

    def emulate(self, media, scheme=""):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        settings = {"media": media, "features": features}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", settings)

    def trouble(self):
        return self.run(
            "return [...window.trouble, ...performance.getEntriesByType('resource')].map(String)"
        )

    def until(self, condition):
        WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        """Give the text that is displayed."""
        return self.run("return document.querySelector(arguments[0]).innerText", selector)

    @property
    def title(self):
        return "".join(self.texts("#panel h2"))

    def names(self, selector):
        return sorted(self.texts(f"{selector} .name"))

    def box(self, name):
        return self.driver.find_element("xpath", f"//a[span[@class='name'] = '{name}']")

    def section(self, title):
        return self.driver.find_element("xpath", f"//aside/section[.//h3/span[1] = '{title}']")

    def links(self, title):
        return [element.text for element in self.section(title).find_elements("tag name", "a")]

    def follow(self, text):
        self.find("#panel").find_element("link text", text).click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def search(self, words):
        self.find("#search").click()
        self.run("document.getElementById('search').select()")
        self.press(words)

    def select(self, words):
        self.search(words)
        self.press(Keys.ENTER)

    def back(self, title):
        self.driver.back()
        self.until(lambda: self.title == title)

    def rectangle(self, element):
        element = self.find(element) if isinstance(element, str) else element
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def sees(self, element):
        """Whether the element is on the screen, and nothing covers or clips its middle."""
        script = """
          const { x, y, width, height } = arguments[0].getClientRects()[0];
          return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2));
        """
        return self.run(script, self.find(element) if isinstance(element, str) else element)

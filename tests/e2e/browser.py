"""Headless Chromium on the inspector's page."""
import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import wait_until


class Browser:
    def __init__(self, *flags):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "window-size=1440,960", "enable-unsafe-swiftshader", "disable-quic", "no-first-run", "no-proxy-server",
                     "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage",
                     "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *(["no-sandbox"] if os.geteuid() == 0 else []), *flags):
            options.add_argument("--" + flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        options.ignore_local_proxy_environment_variables()
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.run = self.driver.execute_script

    def close(self):
        self.driver.quit()

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.textContent)", selector)

    def value(self, selector):
        """Found and read in one step, since the page may replace the element between two."""
        return self.run("return document.querySelector(arguments[0])?.value", selector)

    def wait(self, selector, text=""):
        """The first visible element that holds this text."""
        find = "return [...document.querySelectorAll(arguments[0])].find(e => e.checkVisibility() && e.textContent.includes(arguments[1]))"
        try:
            return wait_until(lambda: self.run(find, selector, text), f"{selector} shows `{text}`")
        except AssertionError as fault:
            raise AssertionError(f"{fault}; it shows {self.texts(selector)[:20]}; {self.errors()}") from None

    def click(self, selector, text=""):
        while True:
            try:
                return self.wait(selector, text).click()
            except StaleElementReferenceException:
                continue

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

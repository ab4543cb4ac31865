"""The inspector's page, in Chromium, against a real daemon."""
import shutil

from selenium import webdriver
from selenium.webdriver import Keys

from browser import Browser
from harness import ROOT, WALKER, ProjectTest, script, wait_until


class Page(ProjectTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, place=""):
        self.daemon = self.project.daemon()
        self.page.errors()
        self.page.driver.get(self.project.run("ui", "--no-browser").stdout.strip() + place)
        self.addCleanup(self.page.driver.get, "about:blank")
        self.page.wait(".connection", "Live")

    def open_example(self, place):
        shutil.copytree(ROOT / "examples", self.project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".sinew", "Generated"))
        self.open(place)

    def control(self, label):
        return self.page.wait(f'[aria-label="{label}"]')

    def test_it_goes_from_empty_through_an_error_to_disconnected(self):
        self.open()
        self.page.wait(".notice", "No sources yet")
        self.project.save("a.rhai", "let speed = 1;\nprint(sped);")
        self.page.wait(".notice", "cannot be played")
        self.assertEqual((self.page.texts(".diagnostic mark"), self.page.texts(".diagnostic pre")), (["sped"], ["2  print(sped);"]))
        self.page.wait("header", "1 failing")
        self.project.save("a.rhai", script())
        self.page.wait(".box.current", "State 1")
        self.assertEqual(self.page.texts(".diagnostic"), [])
        self.page.click("button", "Build")
        self.page.wait(".report li", "a.rhai changed")
        self.page.wait("header", "Cache")
        self.project.save("sinew.toml", "out = 1")
        self.page.click(".assets .row", "The project")
        self.page.wait(".diagnostic", "manifest-value")
        (self.project / "sinew.toml").unlink()
        self.page.wait(".notice", "This source is gone")
        self.assertEqual(self.page.errors(), [])
        self.daemon.stop()
        self.page.wait("[role=alert]", "sinew ui")

    def test_a_controller_plays_and_keeps_its_place_through_saves(self):
        self.open_example("#source=locomotion.rhai")
        self.page.wait(".box.current", "Moving")
        self.control("Speed").send_keys(Keys.END, ".35")
        self.page.wait(".shares", "Stand75%Walk25%Walk0%")
        self.control("Grounded").click()
        self.page.wait(".box.current", "Falling")
        self.assertEqual(self.page.texts(".crumbs button"), ["Base", "Air"])
        wait_until(lambda: self.page.run("return document.querySelector('.box.current .progress')?.getAttribute('width') > 50"), "the state shows progress")

        text = (self.project / "locomotion.rhai").read_text()
        self.project.save("locomotion.rhai", text + "nonsense(")
        self.page.wait(".faults", "last version that worked")
        self.project.save("locomotion.rhai", text.replace("let falling", 'air.state("Gliding"); let falling'))
        self.page.wait(".box", "Gliding")
        self.page.wait(".box.current", "Falling")
        self.control("Fire Wave").click()
        self.page.wait(".log", "Free -> Greeting")
        self.control("Weight of Arm").send_keys(Keys.HOME)
        self.page.click("button", "Arm")
        self.page.wait(".box", "Greeting")
        self.assertEqual(self.page.value('[aria-label="Weight of Arm"]'), "0")
        self.page.click("button", "Restart")
        wait_until(lambda: self.page.value('[aria-label="Weight of Arm"]') == "1", "it starts again")
        self.assertEqual(self.page.errors(), [])

    def test_five_hundred_states_are_readable_and_reached_by_keyboard_alone(self):
        self.project.save("a.rhai", script())
        self.project.save("big.rhai", script(500))
        self.open()
        self.page.wait(".box", "State 1")
        self.page.press("/", "big", Keys.ENTER)
        self.page.wait(".box", "State 499")
        self.page.wait(".box.current", "State 1")
        self.assertGreater(self.page.wait(".box.current").rect["width"], 120)
        while self.page.driver.switch_to.active_element.get_attribute("aria-label") != "Find a state":
            self.page.press(Keys.TAB)
        self.page.press("state 333", Keys.ENTER)
        box, view = self.page.wait(".box.chosen", "State 333").rect, self.page.wait(".graph").rect
        self.assertTrue(view["x"] < box["x"] < view["x"] + view["width"] and view["y"] < box["y"] < view["y"] + view["height"], box)
        self.page.wait(".details", "Step == 333")
        while "graph" not in self.page.driver.switch_to.active_element.get_attribute("class"):
            self.page.press(Keys.TAB)
        self.page.press(Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER)
        first = self.page.wait(".box.current", "State 344")
        self.page.press("f")
        self.assertLess(first.rect["width"], 60)
        self.assertEqual(self.page.errors(), [])

    def test_the_graph_pans_zooms_and_opens_with_the_mouse(self):
        self.open_example("#source=locomotion.rhai")
        box = self.page.wait(".box.machine", "Air")
        before = box.rect
        mouse = lambda: webdriver.ActionChains(self.page.driver, duration=0)  # noqa: E731
        mouse().drag_and_drop_by_offset(box, -30, 40).perform()
        self.assertEqual((round(box.rect["x"] - before["x"]), round(box.rect["y"] - before["y"])), (-30, 40))
        mouse().move_to_element(box).move_by_offset(-125, 7).click().perform()
        self.page.wait(".details", "!Grounded")
        mouse().scroll_from_origin(webdriver.common.actions.wheel_input.ScrollOrigin.from_element(box), 0, 200).perform()
        wait_until(lambda: box.rect["width"] < 0.8 * before["width"], "it zooms out")
        mouse().double_click(box).perform()
        self.page.wait(".box.up", "Base")

    def test_a_clip_is_scrubbed_and_drawn_and_follows_its_options(self):
        self.project.save("walk.bvh", WALKER)
        self.open()
        self.page.wait(".stage .labels", "SourceResult")
        self.page.wait(".bones .row", "Hips")
        ruler, stage = self.control("Frame"), self.page.wait(".stage")

        def picture(*keys):
            ruler.send_keys(*keys)
            last = None
            while (shot := self.page.driver.execute_async_script("setTimeout(arguments[0], 150)") or stage.screenshot_as_png) != last:
                last = shot
            return last

        start = picture(Keys.HOME)
        wait_until(lambda: picture(Keys.HOME, *[Keys.ARROW_RIGHT] * 9) != start, "the figures move")
        self.page.wait(".timeline", "Frame 9 of 32")
        keys = ruler.screenshot_as_png
        self.page.click("button", "Curves")
        self.control("Curves. Enter unfolds a group.").send_keys(Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ENTER)
        self.page.wait(".timeline .row", "RootT.z")
        self.assertNotEqual(ruler.screenshot_as_png, keys)
        self.project.save("sinew.toml", '[[rule]]\nsources = "*.bvh"\nclips = [{ name = "A", end = 20 }, { name = "B", start = 20 }]')
        self.page.wait(".timeline", "Frame 9 of 20")
        self.control("Clip").send_keys("B")
        self.page.wait(".timeline", "of 12")
        self.assertEqual(self.page.errors(), [])

    def test_names_from_files_stay_text(self):
        name = "<img src=x onerror=alert(1)>"
        self.project.save(f"{name}.rhai", script(extra=f'print("{name}");').replace("State 0", name).replace('"Step"', f'"{name}"').replace("clip 1", name).replace("Base", name))
        self.project.save("z.bvh", WALKER.replace("Hips", name.replace(" ", "/"), 1))
        self.open()
        for selector in (".assets .row", ".heading", ".diagnostic", ".box", ".parameter", ".layer", ".share", ".crumbs", ".log"):
            self.page.wait(selector, name)
        self.assertEqual(self.page.all("img"), [])
        self.page.click(".assets .row", "z.bvh")
        self.page.wait(".bones .row", "<img")
        self.assertEqual((self.page.all("img"), self.page.errors()), ([], []))

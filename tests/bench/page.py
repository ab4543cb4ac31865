"""Measures the inspector's page in headless Chromium. Usage: page.py [BVH_FILE...]"""
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from browser import Browser  # noqa: E402
from harness import WALKER, Project, repeat_motion, script  # noqa: E402

# Resolves with the clock's time once the frame that shows the text has been painted.
WATCH = """const [selector, text] = arguments;
window.shown = new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(selector)?.textContent.includes(text)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
  });
  observer.observe(document.body, { childList: true, subtree: true });
});"""


def seconds_until(page, selector, text, act):
    page.run(WATCH, selector, text)
    start = time.time()
    act()
    return page.driver.execute_async_script("shown.then(arguments[0])") / 1000 - start


def saves(page, states, others):
    with Project() as project:
        project.save("a.rhai", script(states))
        for i in range(others):
            project.save(f"more/{i // 100}/{i}.rhai", script(1))
        project.daemon().build()
        url = project.run("ui", "--no-browser").stdout.strip()
        start = time.perf_counter()
        page.driver.get(url)
        page.wait(".box.current")
        opening = time.perf_counter() - start
        waits = []
        for i in range(40):
            text = script(states).replace('"State 0"', f'"Saved {i}!"')
            waits.append(seconds_until(page, ".graph", f"Saved {i}!", lambda: project.save("a.rhai", text)))
            time.sleep(0.05)
        print(f"A save shows in the playing graph of {states} states, among {others + 1} sources: median {1000 * statistics.median(waits):.0f} ms, "
              f"worst {1000 * max(waits):.0f} ms (target 100 ms); the page opens in {1000 * opening:.0f} ms", flush=True)


def clips(page, capture):
    with Project() as project:
        for frames in (100, 3000, 30_000):
            project.save(f"{frames}.bvh", "".join(repeat_motion(capture, frames)))
        project.save("a.rhai", script())
        project.daemon().build()
        page.driver.get(project.run("ui", "--no-browser").stdout.strip() + "#source=a.rhai")
        for frames in (100, 3000, 30_000):
            page.run("location.hash = 'source=a.rhai'")
            page.wait(".box")
            seconds = seconds_until(page, ".timeline", f"of {frames - 1} ", lambda: page.run(f"location.hash = 'source={frames}.bvh'"))
            print(f"A clip of {frames} frames opens in {1000 * seconds:.0f} ms", flush=True)


def main():
    page = Browser()
    try:
        for states, others in ((10, 0), (100, 0), (500, 0), (100, 10_000), (5000, 0)):
            saves(page, states, others)
        clips(page, max((Path(name).read_text() for name in sys.argv[1:]), key=len, default=WALKER))
    finally:
        page.close()


main()

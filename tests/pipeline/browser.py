"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

FLAGS = (
    "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --hide-scrollbars "
    "--disable-background-networking --disable-component-update --no-first-run"
)


class Page:
    def __init__(self, commands, replies):
        self.commands, self.replies, self.unread = commands, replies, b""
        self.numbers, self.events, self.session = count(1), [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        number = next(self.numbers)
        message = {"id": number, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != number:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            chunk = self.replies.read(1 << 20)
            assert chunk, "Chromium has exited"
            self.unread += chunk
        text, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, attribute="textContent"):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map((element) => element.{attribute})")

    def drag(self, selector, pixels):
        self.value(f"document.querySelector('{selector}').scrollIntoView({{block: 'center'}})")
        box = self.each(selector, "getBoundingClientRect().toJSON()")[0]
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, shift in (("mousePressed", 0), ("mouseMoved", pixels), ("mouseReleased", pixels)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x + shift, y=y, button="left")

    @property
    def errors(self):
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    @property
    def requests(self):
        urls = (sent["request"]["url"] for sent in self.seen("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]


@contextmanager
def chromium(profile):
    program = shutil.which("chromium")
    assert program, "chromium is not installed; `make test-all` installs it"
    # It reads commands on descriptor 3 and replies on 4.
    shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 0</dev/null 1>&2', "sh"]
    with subprocess.Popen(
        [*shell, program, *FLAGS.split(), f"--user-data-dir={profile}"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield Page(process.stdin, process.stdout)
        finally:
            process.terminate()

"""Headless Chromium, driven through the DevTools protocol on a pipe."""

import json
import os
import select
import subprocess
from itertools import count

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1200,900"""
_ON_DESCRIPTORS_3_AND_4 = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
_PATIENCE = 60


class Browser:
    def __init__(self, program, profile):
        flags = [*_FLAGS.split(), f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self._process = subprocess.Popen(
            ["sh", "-c", _ON_DESCRIPTORS_3_AND_4, "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self._ids, self._unread, self._session, self.events = count(1), b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE)[0], "Chromium does not answer"
            block = self._process.stdout.read(1 << 20)
            assert block, "Chromium has ended"
            self._unread += block
        text, _, self._unread = self._unread.partition(b"\0")
        self.events.append(json.loads(text))
        return self.events[-1]

    def send(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != request["id"]:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path):
        self.events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression="it.textContent.trim()"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def point(self, selector, across=0.5, down=0.5, click=False):
        """Moves the mouse to a place within the element, given as shares of its size."""
        self.each(selector, "it.scrollIntoView({block: 'center'})")
        [box] = self.each(selector, "it.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        self.send("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for kind in ("mousePressed", "mouseReleased") * click:
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    @property
    def complaints(self):
        """Script errors, and whatever the page's policy blocked."""
        return self.seen("Runtime.exceptionThrown", "Log.entryAdded")

    @property
    def requests(self):
        addresses = (event["request"]["url"] for event in self.seen("Network.requestWillBeSent"))
        return [address for address in addresses if not address.startswith("data:")]

    def close(self):
        try:
            self._process.communicate(b'{"id": 0, "method": "Browser.close"}\0', timeout=_PATIENCE)
        finally:
            self._process.kill()

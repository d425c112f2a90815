"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess

DESKTOP = (1280, 800)
PHONE = (375, 667)


class Browser:
    def __init__(self, program, profile):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe"]
        flags += [f"--user-data-dir={profile}"]
        # Every host name fails to resolve, so the tests make no network requests.
        flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(timeout=60)
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 120)[0], "Chromium timed out"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium exited"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def events_of(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, size=DESKTOP, scheme="light"):
        screen = {"width": size[0], "height": size[1], "mobile": size == PHONE}
        self.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, **screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.events_of("Page.loadEventFired"):
            self.receive()

    def evaluate(self, script):
        response = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in response, response
        return response["result"].get("value")

    def each(self, selector, expression):
        """Evaluates a JavaScript expression for each matching element, with the element as `e`."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{found}.map((e) => {expression})")

    def click(self, selector):
        [box] = self.each(selector, "(e.scrollIntoView(), e.getBoundingClientRect().toJSON())")
        centre = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **centre)

    def screenshot(self, path, top, height):
        clip = {"x": 0, "y": top, "width": self.evaluate("innerWidth"), "height": height}
        shot = self.call(
            "Page.captureScreenshot", clip=clip | {"scale": 1}, captureBeyondViewport=True
        )
        path.write_bytes(base64.b64decode(shot["data"]))

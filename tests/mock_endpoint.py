"""An OpenAI-compatible server on a loopback port, whose replies a test dictates."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A response other than a whole, ordinary reply."""

    status: int
    body: object
    headers: dict = field(default_factory=lambda: {"Retry-After-Ms": "1"})


def completion(content, finish_reason="stop", **more):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **more},
        "finish_reason": finish_reason,
    }
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]})


def refusal(status, message, **more):
    return Raw(status, {"error": {"message": message, **more}})


def fenced(code):
    return f"Here it is:\n\n```python\n{code}\n```\nThat should do."


class MockEndpoint(ThreadingHTTPServer):
    """Serves `replies` in order. A reply is text, a `Raw`, or a function that gives either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.bodies, self.keys, self.headers = [], [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def requests(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    def handle_error(self, request, client_address):
        """Tests interrupt clients on purpose."""

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.headers.append(str(self.headers))
        self.server.keys.append(self.headers["Authorization"])
        reply = self.server.replies.pop(0) if self.server.replies else refusal(418, "one request too many")
        reply = reply() if callable(reply) else reply
        reply = reply if isinstance(reply, Raw) else completion(reply)
        is_page = isinstance(reply.body, str)
        body = (reply.body if is_page else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        kind = "text/html" if is_page else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

"""An OpenAI-compatible server on loopback whose replies a test decides."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from factloom.extract.llm.reply import CONFIDENCE


@dataclass(frozen=True)
class Reply:
    """With status 200, `content` is what the model says; with any other, it is the error's message."""

    status: int = 200
    content: str | None = ""
    finish_reason: str = "stop"
    delay: float = 0
    headers: dict = field(default_factory=dict)
    tokens: int | None = 100
    """What `usage` reports; with None, the response has no `usage`."""
    body: str | None = None
    """The whole response, in place of one made from the fields above."""
    raw: Iterable[bytes] | None = None
    """All that is written to the socket, headers too, with `delay` before each piece. It may be endless."""

    def streamed(self):
        pieces = (self.content[at : at + 7] for at in range(0, len(self.content), 7))
        events = [*(json.dumps({"choices": [{"delta": {"content": piece}}]}) for piece in pieces), "[DONE]"]
        return "".join(f"data: {event}\n\n" for event in events).encode()

    def encoded(self):
        if self.body is not None:
            return self.body.encode()
        if self.status != 200:
            return json.dumps({"error": {"message": self.content}}).encode()
        choice = {"message": {"role": "assistant", "content": self.content}, "finish_reason": self.finish_reason}
        usage = {} if self.tokens is None else {"usage": {"total_tokens": self.tokens}}
        return json.dumps({"object": "chat.completion", "choices": [choice], **usage}).encode()


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


class ScriptedModel:
    """`reply(prompt)` gives a str or a Reply. It is called on the request's own thread, once that is in `requests`."""

    def __init__(self, reply):
        self.reply = reply
        self.requests = []
        self._closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        reply = self.reply(request.prompt)
        reply = Reply(content=reply) if isinstance(reply, str) else reply
        self._closing.wait(reply.delay)
        return reply

    def drip(self, reply, socket):
        for piece in reply.raw:
            socket.write(piece)
            if self._closing.wait(reply.delay):
                return


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.model.answer(Request(self.path, headers, body))
        content = reply.streamed() if body.get("stream") and reply.status == 200 else reply.encoded()
        with suppress(ConnectionError):  # The client may have given up.
            if reply.raw is not None:
                self.server.model.drip(reply, self.wfile)
                return
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(content),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def facts_reply(*candidates):
    """The reply that stands for these candidates. A confidence becomes the nearest that a reply can express."""
    things, passages = [], []
    for candidate in candidates:
        if candidate.predicate == "rdf:type":
            things.append((candidate.subject, candidate.object))
            continue
        things += [(candidate.subject, candidate.subject_type), (candidate.object, candidate.object_type)]
        how = min(
            ("stated", "implied", "hedged", "denied"), key=lambda how: abs(CONFIDENCE[how] - candidate.confidence)
        )
        fact = {"s": candidate.subject, "p": candidate.predicate, "o": candidate.object, "how": how}
        passages.append({"quote": candidate.quote or "", "facts": [fact]})
    typed = [{"name": name, "types": [kind]} for name, kind in dict.fromkeys(things) if kind]
    return json.dumps({"things": typed, "passages": passages}, default=str, ensure_ascii=False)

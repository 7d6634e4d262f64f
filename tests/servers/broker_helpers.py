"""What the tests of workers share."""

import json
import time
from base64 import b64encode
from contextlib import ExitStack

import pulsar

from factloom.bus import messages
from factloom.progress import Progress
from factloom.workers.routes import MESSAGES
from factloom.workers.running import Worker

LOADING = ("read", "extract", "write")
PORTS = {
    "name": "port",
    "fields": [{"name": "name", "type": "string", "primary_key": True}, {"name": "berths", "type": "integer"}],
    "fuzzy_indexes": [["name"]],
}


def with_model(model):
    """Each short paragraph is a chunk."""
    return {"llm_model": "scripted", "llm_url": model.url, "chunk_size": 30, "llm_retries": 0}


def calls(ships, port="Oda"):
    return "\n\n".join(f"Ship{number} calls at {port}." for number in ships)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def working(kb, *stages, **settings):
    """A worker in this process, with the settings of a knowledge base."""
    with ExitStack() as stack:
        stack.enter_context(Worker(kb.home, dict(kb.settings) | settings)).start(stages or LOADING)
        return stack.pop_all()


class Told(Progress):
    def __init__(self):
        self.notes, self.stages = [], {}

    def started(self, stage, steps):
        self.stages[stage] = self._now = [0, steps]

    def advanced(self, source, steps=1):
        self._now[0] += steps

    def note(self, text):
        self.notes.append(text)


class Outsider:
    """Another program, which has only the stock client and the names of the topics."""

    def __init__(self, kb):
        self._broker, self._listeners = kb.stages().broker, {}
        self._kinds = {kind.topic: kind for kind in MESSAGES}
        self._client = pulsar.Client(kb.settings.pulsar_url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.close()

    def send(self, topic, message, **properties):
        self._broker.producer(self._kinds[topic])  # As `factloom topics` does.
        body = message if isinstance(message, bytes) else json.dumps(message).encode()
        self._client.create_producer(self._broker.topic(self._kinds[topic])).send(body, properties)

    def listen(self, topic):
        if topic not in self._listeners:
            self._listeners[topic] = self._client.subscribe(self._broker.topic(self._kinds[topic]), "outsider")
        return self._listeners[topic]

    def next(self, topic):
        return json.loads(self.listen(topic).receive(30_000).data())

    def load(self, topic, *sent):
        self.listen(messages.LoadReport.topic)
        for message in sent:
            self.send(topic, message)
        return self.next(messages.LoadReport.topic)

    def call(self, service, request):
        responses = self.listen(f"{service}-responses")
        self.send(f"{service}-requests", request, id="mine")
        response = responses.receive(30_000)
        assert response.properties() == {"id": "mine"}
        return json.loads(response.data())


def submission(name, content, **more):
    return {"metadata": {"id": name, **more.pop("metadata", {})}, "data": b64encode(content.encode()).decode(), **more}

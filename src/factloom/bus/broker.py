"""The connection to Pulsar."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Lock
from typing import Any, NamedTuple

import pulsar
from _pulsar import SchemaType
from pulsar.schema.schema import Schema

from factloom.bus.messages import Message
from factloom.bus.schemas import avro_record
from factloom.errors import Error, Unavailable
from factloom.settings import Settings
from factloom.stores.record.database import Database
from factloom.stores.record.loads import moment

_WORKERS = "workers"
_REFUSALS = (pulsar.AuthenticationError, pulsar.AuthorizationError, pulsar.IncompatibleSchema, pulsar.TopicNotFound)


class Received(NamedTuple):
    body: bytes
    properties: dict[str, str]
    order: str
    """Sorts messages by when they were first sent, and then by their place in the topic."""
    receipt: Any

    @property
    def reply_to(self) -> dict[str, str]:
        return {"id": self.properties.get("id", "")}

    def count(self, name: str) -> int:
        """The number in one of its properties, or 0."""
        value = self.properties.get(name, "")[:9]
        return int(value) if value.isdecimal() else 0


class Broker:
    """Threads can share it. It connects on first use."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database
        self._producers: dict[str, Any] = {}
        self._creating = Lock()
        token, authorities = settings.pulsar_token, settings.pulsar_ca_file
        try:
            self._client = pulsar.Client(
                settings.pulsar_url,
                authentication=pulsar.AuthenticationToken(token.get_secret_value()) if token else None,
                tls_trust_certs_file_path=str(authorities.expanduser()) if authorities else None,
                tls_validate_hostname=True,
                operation_timeout_seconds=settings.pulsar_timeout,
                connection_timeout_ms=settings.pulsar_timeout * 1000,
                # It would write to standard output, where results go.
                logger=pulsar.FileLogger(pulsar.LoggerLevel.Error, os.devnull),
            )
        except ValueError as error:
            raise Error(f"pulsar_url is not valid: {error}. Write it as pulsar://HOST:6650.") from None

    def topic(self, kind: type[Message]) -> str:
        """The full name of a kind's topic. It has the record's identity, so two knowledge bases never share one."""
        domain = "non-persistent" if kind.delivery == "notice" else "persistent"
        return f"{domain}://{self._settings.pulsar_namespace}/factloom-{self._database.identity[:12]}-{kind.topic}"

    def send(self, message: Message, properties: Mapping[str, str] | None = None) -> None:
        self.send_body(type(message), message.encoded(), properties)

    def send_body(
        self, kind: type[Message], body: bytes, properties: Mapping[str, str] | None = None, delay: float = 0
    ) -> None:
        """Send a message that is already encoded, and return once the broker has stored it."""
        producer = self.producer(kind)
        with self.explained():
            producer.send(body, dict(properties or {}), deliver_after=timedelta(seconds=delay) if delay else None)

    def producer(self, kind: type[Message]) -> Any:
        """Registers the schema. A queue gets its subscription first, as the broker drops what nobody waits for."""
        with self._creating, self.explained():
            if kind.topic not in self._producers:
                if kind.delivery == "queue":
                    self._consumer(kind, ahead=0).close()
                self._producers[kind.topic] = self._client.create_producer(
                    self.topic(kind), schema=_Registered(kind), send_timeout_millis=self._settings.pulsar_timeout * 1000
                )
            return self._producers[kind.topic]

    def subscribe(self, kind: type[Message]) -> "Subscription":
        """Workers share a queue, and each takes only one message ahead, so none is idle while another has work."""
        with self.explained():
            return Subscription(self, self._consumer(kind, ahead=1 if kind.delivery == "queue" else 1000))

    def close(self) -> None:
        try:
            self._client.close()
        except pulsar.PulsarException:
            self._client.shutdown()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn Pulsar's exceptions in this block into Errors."""
        try:
            yield
        except pulsar.MessageTooBig:
            raise Error("The message is larger than the broker allows. Ask for less at a time.") from None
        except _REFUSALS as error:
            advice = "Check pulsar_token and pulsar_namespace, and that all workers have this version of factloom"
            raise Error(f"Pulsar refuses this ({type(error).__name__}). {advice}.") from error
        except pulsar.PulsarException as error:
            raise Unavailable(
                f"Pulsar at {self._settings.pulsar_url} cannot be reached ({type(error).__name__}). "
                "Nothing stored is lost. Check pulsar_url, and any pulsar_token and pulsar_ca_file, and try again."
            ) from error

    def _consumer(self, kind: type[Message], ahead: int) -> Any:
        return self._client.subscribe(
            self.topic(kind),
            _WORKERS if kind.delivery == "queue" else f"listener-{secrets.token_hex(8)}",
            pulsar.ConsumerType.Shared,
            receiver_queue_size=ahead,
            initial_position=pulsar.InitialPosition.Earliest,
            negative_ack_redelivery_delay_ms=2000,
        )


class Subscription:
    def __init__(self, broker: Broker, consumer: Any) -> None:
        self._broker, self._consumer = broker, consumer

    def receive(self, seconds: float) -> Received | None:
        """While the broker is away nothing comes, and the client connects again by itself."""
        try:
            message = self._consumer.receive(round(seconds * 1000))
        except pulsar.Timeout:
            return None
        id, properties = message.message_id(), message.properties()
        place = (f"{max(number, 0):019}" for number in (id.ledger_id(), id.entry_id(), id.batch_index()))
        order = properties.get("order") or ".".join([moment(message.publish_timestamp()), *place])
        return Received(message.data(), properties, order, message)

    def acknowledge(self, received: Received) -> None:
        with self._broker.explained():
            self._consumer.acknowledge(received.receipt)

    def give_back(self, received: Received) -> None:
        self._consumer.negative_acknowledge(received.receipt)

    def is_connected(self) -> bool:
        return bool(self._consumer.is_connected())

    def close(self) -> None:
        with suppress(pulsar.PulsarException):
            self._consumer.close()


class _Registered(Schema):  # type: ignore[misc]
    """Bodies pass as they are, as a message that is tried again must keep the fields that we do not know."""

    def __init__(self, kind: type[Message]) -> None:
        super().__init__(bytes, SchemaType.JSON, avro_record(kind, set()), kind.__name__)

    def encode(self, body: bytes) -> bytes:
        return body

    decode = encode

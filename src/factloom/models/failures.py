"""The ways in which a request to an endpoint fails."""

from dataclasses import dataclass

_SHOWN_CHARACTERS = 300


class EndpointFailure(Exception):
    """The caller words it for the user, since it knows which settings would mend it."""


@dataclass
class Refused(EndpointFailure):
    status: int
    body: str
    pause: float
    """The seconds that the endpoint asks us to wait."""


class TooSlow(EndpointFailure):
    """The reply was not whole within the time limit."""


class Broken(EndpointFailure):
    """The message says what the endpoint did, and follows its name in a sentence."""


class Unreachable(EndpointFailure):
    """No connection was made."""


def excerpt(said: str, key: str) -> str:
    """The start of what an endpoint said, on one line. Some repeat the key that they were sent."""
    text = " ".join((said.replace(key, "[key]") if key else said).split(maxsplit=_SHOWN_CHARACTERS))
    return repr(text[:_SHOWN_CHARACTERS] + "…" if len(text) > _SHOWN_CHARACTERS else text)

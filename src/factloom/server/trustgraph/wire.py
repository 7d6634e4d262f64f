"""What all of TrustGraph's messages share."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from factloom.errors import Denied, Error

Reply = dict[str, Any]
Name = Annotated[str, Field(min_length=1, max_length=500)]


class Message(BaseModel):
    """Clients spell keys with hyphens or underscores, send null for what is not set, and add keys of their own."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _respelt(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {key.replace("-", "_"): value for key, value in data.items() if value is not None}


class InCollection(Message):
    collection: str = "default"


class Envelope(Message):
    """A request, whichever way it came."""

    workspace: str | None = None
    flow: str | None = None
    service: str
    request: dict[str, Any] = Field(default_factory=dict)


class Unknown(Denied):
    """A service or an operation that is not served."""


M = TypeVar("M", bound=Message)


def parse(kind: type[M], data: object, what: str = "The request") -> M:
    """From JSON text, or from what was read of it."""
    try:
        return kind.model_validate_json(data) if isinstance(data, str | bytes) else kind.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f", at {'.'.join(map(str, fault['loc']))}" if fault["loc"] else ""
        raise Error(f"{what} is not valid{where}: {fault['msg']}.") from None


def failure(error: Error) -> Reply:
    kind = "denied" if isinstance(error, Denied) else "request-error"
    return {"error": {"type": "unknown-service" if isinstance(error, Unknown) else kind, "message": str(error)}}

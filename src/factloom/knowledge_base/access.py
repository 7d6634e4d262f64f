"""The methods for a workspace's tokens, audit log and settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

from factloom.errors import Error, NotFound, Unavailable
from factloom.knowledge_base.core import Core
from factloom.settings import CHOOSABLE, Configuration, Settings, check_choice, load_settings
from factloom.stores.record.access import AuditEntry, NewToken, Role, Token, Tokens, latest_audit
from factloom.stores.record.choices import choose_settings, chosen_settings

_MOST_ENTRIES = 100_000


class AccessMethods(Core):
    def create_token(self, name: str, role: Role = "read") -> NewToken:
        """Make a token that opens this workspace on any server of this home.

        The `role` is read, write or admin. Only a hash of the token is stored, so its `secret` is returned just this
        once.
        """
        if role not in get_args(Role):
            raise Error(f"{role!r} is not a role. The roles are: {', '.join(get_args(Role))}.")
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise Error("A token needs a name, of at most 100 printable characters.")
        return Tokens(self._database).create(self.workspace, name, role)

    def tokens(self) -> list[Token]:
        """List this workspace's tokens, revoked ones included, without their secrets."""
        return Tokens(self._database).of(self.workspace)

    def revoke_token(self, token: str) -> Token:
        """Revoke a token, by its id or its name, and return it. It stops working at once."""
        ids = [each.id for each in self.tokens() if token == each.id or (token == each.name and not each.revoked)]
        if not ids:
            raise NotFound("This workspace has no token with that id or name. `factloom token list` shows them.")
        if len(ids) > 1:
            raise Error(f"Several tokens have that name. Give one's id: {', '.join(ids)}.")
        Tokens(self._database).revoke(ids[0])
        return next(each for each in self.tokens() if each.id == ids[0])

    def audit_log(self, limit: int = 100) -> list[AuditEntry]:
        """List the requests that servers have had for this workspace, the latest first."""
        if not 0 < limit <= _MOST_ENTRIES:
            raise Error(f"The limit must be from 1 to {_MOST_ENTRIES:,}.")
        return latest_audit(self._database, self.workspace, limit)

    def configuration(self) -> Configuration:
        """Return the settings that a workspace may choose, with their values. None is a key, a URL or a path."""
        with self._database.reading():
            chosen = chosen_settings(self._database, self.workspace)
        settings = self._settings_with(chosen)
        values = dict.fromkeys(CHOOSABLE) | settings.model_dump(include=set(CHOOSABLE) - {"llm_prompt"}) | chosen
        return Configuration(values, sorted(chosen), sorted(settings.endpoints))

    def configure(self, changes: Mapping[str, Any]) -> Configuration:
        """Choose settings for this workspace, and return the new configuration. None takes a choice back.

        If any is not valid, nothing is changed. A server follows at once, and a program when it next opens the
        knowledge base.
        """
        with self._database.reading():
            merged = {**chosen_settings(self._database, self.workspace), **changes}
        chosen = {name: value for name, value in merged.items() if value is not None}
        check_choice(merged, self._settings_with({}))
        settings = load_settings(self.home, self.collection, self._arguments, chosen, served=True)
        # Outside the transaction, where a slow template would hold up every workspace's writes.
        check_prompt(settings)
        with self._database.writing():
            typed = settings.model_dump(include=set(chosen) - {"llm_prompt"})
            choose_settings(self._database, self.workspace, chosen | typed)
        if broker := self._engines.broker:
            from factloom.bus.messages import ConfigChange, Metadata

            with suppress(Unavailable):  # A worker also looks at the record before each message.
                about = Metadata(workspace=self.workspace, collection=self.collection)
                broker.send(ConfigChange(metadata=about, changes=sorted(changes)))
        return self.configuration()


def check_prompt(settings: Settings) -> None:
    """Raise an Error if the settings name a prompt that cannot be used."""
    if settings.llm_prompt:
        from factloom.extract.llm.prompt import Prompt

        Prompt(settings.llm_prompt).check()

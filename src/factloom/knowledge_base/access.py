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
        """A token for this workspace, on any server of this home."""
        if role not in get_args(Role):
            raise Error(f"{role!r} is not a role. The roles are: {', '.join(get_args(Role))}.")
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise Error("A token needs a name, of at most 100 printable characters.")
        return Tokens(self._database).create(self.workspace, name, role)

    def tokens(self) -> list[Token]:
        return Tokens(self._database).of(self.workspace)

    def revoke_token(self, token: str) -> Token:
        """Revoke a token, by its id or its name. It stops working at once."""
        found = [one for one in self.tokens() if token == one.id or (token == one.name and not one.revoked)]
        if not found:
            raise NotFound("This workspace has no token with that id or name. `factloom token list` shows them.")
        if len(found) > 1:
            raise Error(f"Several tokens have that name. Give one's id: {', '.join(one.id for one in found)}.")
        Tokens(self._database).revoke(found[0].id)
        return next(one for one in self.tokens() if one.id == found[0].id)

    def audit_log(self, limit: int = 100) -> list[AuditEntry]:
        """The requests that servers have had for this workspace, the latest first."""
        if not 0 < limit <= _MOST_ENTRIES:
            raise Error(f"The limit must be from 1 to {_MOST_ENTRIES:,}.")
        return latest_audit(self._database, self.workspace, limit)

    def configuration(self) -> Configuration:
        """The settings that a workspace may choose, with their values. It holds no key, URL or path."""
        with self._database.reading():
            chosen = chosen_settings(self._database, self.workspace)
        settings = self._settings_with(chosen)
        values = dict.fromkeys(CHOOSABLE) | settings.model_dump(include=set(CHOOSABLE) - {"llm_prompt"}) | chosen
        return Configuration(values, sorted(chosen), sorted(settings.endpoints))

    def configure(self, changes: Mapping[str, Any]) -> Configuration:
        """Choose settings for this workspace, or with None take a choice back. They are checked first.

        A server follows at once; a knowledge base that a program has open does when it is opened again.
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
    if settings.llm_prompt:
        from factloom.extract.llm.prompt import Prompt

        Prompt(settings.llm_prompt).check()

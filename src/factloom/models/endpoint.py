"""An `openai` client that tells a server nothing meant for another."""

import openai

_PLAIN_HEADERS = {"accept", "content-type", "user-agent"}


def connect(url: str, key: str, timeout: float, retries: int = 2) -> openai.OpenAI:
    # Given no key, the library would send OPENAI_API_KEY to whatever the URL is.
    limits = openai.Timeout(timeout, connect=5)
    return openai.OpenAI(base_url=url, api_key=key or "none", timeout=limits, max_retries=retries)


def own_headers(client: openai.OpenAI) -> dict[str, str | openai.Omit]:
    """Headers that cancel those which the library adds from OPENAI_* variables."""
    ambient = [name for name in client.default_headers if name.lower() not in _PLAIN_HEADERS]
    return {**dict.fromkeys(ambient, openai.omit), "Authorization": f"Bearer {client.api_key}"}

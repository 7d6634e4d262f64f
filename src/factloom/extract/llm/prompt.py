"""The prompt: our Jinja2 template or the user's, filled with fenced data."""

import traceback
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.decoding import unicode_text
from factloom.documents.chunks import Chunk
from factloom.errors import Error

if TYPE_CHECKING:
    import jinja2

BUNDLED = Path(__file__).with_name("prompt.jinja")


def fenced(content: str, name: str = "data") -> str:
    """The content between tags that carry its own hash, so that it cannot hold the tag that ends it."""
    # Servers turn the likes of <|im_end|> into the token that ends a message.
    content = str(content).strip().replace("<|", "< |").encode(errors="replace").decode()
    tag = f"{name}-{sha256(content.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{content}\n</{tag}>"


def environment() -> "jinja2.Environment":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    sandbox = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    sandbox.filters["fenced"] = fenced
    return sandbox


class Prompt:
    def __init__(self, path: Path | None) -> None:
        self._path = path or BUNDLED
        try:
            self.source = unicode_text(self._path.read_bytes())
        except OSError as error:
            raise Error(f"The prompt {self._path} cannot be read: {error.strerror}. Check llm_prompt.") from None
        except Error:
            raise Error(f"The prompt {self._path} is not UTF-8 text. Save it as UTF-8.") from None

    def check(self) -> None:
        """Fill it in once, to find its faults before a job does."""
        shown = dict.fromkeys(("classes", "properties", "individuals", "examples"), ())
        self.render(Chunk(0, "A text.", (), ""), free=False, **shown)

    def render(self, chunk: Chunk, **shown: object) -> str:
        from jinja2 import TemplateError

        text = fenced(chunk.text, "text")
        heading = fenced(chunk.heading, "heading") if chunk.heading else ""
        variables = {"text": text, "heading": heading, "header": chunk.header, **shown}
        try:
            prompt = self._template.render(variables)
        except (TemplateError, TypeError, ValueError, LookupError, ArithmeticError, RecursionError) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename in ("<template>", "<unknown>")]
            raise Error(
                f"The prompt {self._path}{lines[-1] if lines else ''} cannot be filled in: {str(error).rstrip('.')}. "
                f"Its variables are {', '.join(variables)}; {BUNDLED} is an example."
            ) from None
        if text not in prompt:
            raise Error(f"The prompt {self._path} leaves out the text to read. Put {{{{ text }}}} in it.")
        return prompt

    @cached_property
    def _template(self) -> "jinja2.Template":
        return environment().from_string(self.source)

"""How a long job tells its caller where it is."""

import logging


class Progress:
    """Shows nothing, and logs notes. Subclass it to show more."""

    def started(self, stage: str, steps: int) -> None:
        """A stage, such as "Reading", begins."""

    def advanced(self, source: str, steps: int = 1) -> None:
        """The stage has come this much further."""

    def estimated(self, chunks: int, seconds: float, tokens: int) -> None:
        """What extraction is about to cost, at most: chunks that were done before cost nothing."""

    def note(self, text: str) -> None:
        """Something that the user should know, though it is no error."""
        logging.getLogger("factloom").warning(text)

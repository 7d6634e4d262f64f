"""Where a model's files are: in a folder of the user's, or in the model hub's cache."""

from collections.abc import Sequence
from pathlib import Path

from factloom.errors import Error


def model_files(model: str, names: Sequence[str]) -> Path:
    """The folder that holds these files. `model` is a folder, or a name on the hub, whose files are fetched once."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _cached(model, names) or _download(model, names)
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise Error(f"The model {model} has no {' or '.join(missing)}. Name a model that has {', '.join(names)}.")
    return folder


def _cached(model: str, names: Sequence[str]) -> Path | None:
    # The cache's layout is documented, and reading it saves the third of a second that importing the client takes.
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, "--".join(["models", *model.split("/")]))
    try:
        folder = repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except OSError:
        return None
    return folder if all((folder / name).is_file() for name in names) else None


def _download(model: str, names: Sequence[str]) -> Path:
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    try:
        return Path(snapshot_download(model, allow_patterns=list(names)))
    except HFValidationError:
        raise Error(f"The model {model} is neither a folder nor a name on the model hub. Check its spelling.") from None
    except (OSError, HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Error(
            f"The model {model} could not be fetched from the model hub ({cause}). Check its name and the connection, "
            f"or name a folder that holds {', '.join(names)}."
        ) from error

"""Where an encoder's files are: in a folder, or in Hugging Face's cache under `name@revision`."""

from pathlib import Path

from auxtag.exceptions import AuxtagError
from auxtag.formats.paths import user_path

_PATIENCE_SECONDS = 10


def absolute(name: str) -> str:
    """Give a folder's whole path, or the name of a model on the hub as it is."""
    path = user_path(name)
    is_local = path.exists() or path.is_absolute() or name.startswith(".")
    return str(path.resolve()) if is_local else name


def on_disk(name: str) -> Path | None:
    """Find the folder of an `absolute` name without the network. A cached one may lack files."""
    folder = Path(name)
    if folder.is_absolute():
        if not folder.is_dir():
            raise AuxtagError(f"{name}: is no folder; give an encoder's folder, or its name")
        return folder
    from huggingface_hub import try_to_load_from_cache

    repository, revision = split(name)
    config = try_to_load_from_cache(repository, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def split(name: str) -> tuple[str, str]:
    """Split a name into its repository, and its branch, tag or commit."""
    repository, _, revision = name.partition("@")
    return repository, revision or "main"


def pinned(name: str, folder: Path) -> str:
    """Replace a name's revision with the commit of the `folder` that `on_disk` found."""
    if Path(name).is_absolute():
        return name
    repository, _ = split(name)
    return f"{repository}@{folder.name}"


def check_on_hub(name: str, *, file: str = "config.json") -> None:
    """Check with one request that the hub has a model's file.

    A download that cannot connect would retry for minutes.
    """
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    repository, revision = split(name)
    address = hf_hub_url(repository, file, revision=revision)
    try:
        get_hf_file_metadata(address, timeout=_PATIENCE_SECONDS)
    except errors.OfflineModeIsEnabled:
        raise AuxtagError(
            f"{name}: is not in Hugging Face's cache, and HF_HUB_OFFLINE is set; unset that to "
            "download it, or give a folder"
        ) from None
    except errors.HfHubHTTPError as error:
        raise AuxtagError(
            f"{name}: is no folder, and Hugging Face answers {error.response.status_code} for it; "
            "check the name and the revision, and for a private or gated model run `hf auth login`"
        ) from None
    except Exception as error:  # whose classes are those of the HTTP client that the hub picks
        raise AuxtagError(
            f"{name}: is not in Hugging Face's cache, and the hub cannot be reached ({error}); "
            "connect once to download it, or give a folder"
        ) from None


def read_card(name: str) -> str:
    """Read an encoder's `README.md`, and download it if need be."""
    folder = on_disk(name)
    if not Path(name).is_absolute() and not (folder and (folder / "README.md").exists()):
        from huggingface_hub import hf_hub_download

        check_on_hub(name, file="README.md")
        repository, revision = split(name)
        folder = Path(hf_hub_download(repository, "README.md", revision=revision)).parent
    return Path(folder or name, "README.md").read_text(encoding="utf-8", errors="replace")

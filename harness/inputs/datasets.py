"""Third-party data sets: kept in data/, outside the package, and downloaded from the publisher when absent."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import httpx

from harness.console import say
from harness.providers.addresses import is_loopback
from recompute.errors import InputError
from recompute.format.resources import file_hash

MAX_DOWNLOAD_BYTES = 1 << 29


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    """The credit that the package gives."""
    homepage: str
    licence: str
    base_url: str
    files: Mapping[str, str | None]
    """Each file's name under `base_url`, with the SHA-256 that a download must have, where it is known."""

    @property
    def source(self) -> dict[str, str]:
        return {"title": self.title, "path": self.homepage}

    def copies(self, folder: Path) -> dict[str, Path]:
        """For `Draft.data`: the files of the user's own copy."""
        if absent := [name for name in self.files if not (folder / name).is_file()]:
            raise InputError(f"{folder} is not a copy of {self.name}: it lacks {', '.join(absent)}.")
        return {f"{self.name}/{name}": folder / name for name in self.files}

    def fetch(self, root: Path, file: str) -> Path:
        """The file's path in the study's folder, downloading it first if it is not there."""
        path = root / "data" / self.name / file
        if not path.exists():
            _download(f"{self.base_url}/{file}", path, self.files[file])
        return path


def _download(url: str, path: Path, sha256: str | None) -> None:
    say(f"Downloading {url}")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".part")
    advice = f"Put your own copy at {path}."
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=60, trust_env=not is_loopback(url)) as response,
            partial.open("wb") as file,
        ):
            if response.status_code != 200:
                raise InputError(f"{url} answered HTTP {response.status_code}. {advice}")
            for chunk in response.iter_bytes():
                if file.tell() + len(chunk) > MAX_DOWNLOAD_BYTES:
                    raise InputError(f"{url} is over {MAX_DOWNLOAD_BYTES:,} bytes. {advice}")
                file.write(chunk)
        if sha256 is not None and file_hash(partial) != f"sha256:{sha256}":
            raise InputError(f"{url} is not the file that was published: its SHA-256 differs. {advice}")
        partial.replace(path)
    except httpx.HTTPError as error:
        raise InputError(f"{url} cannot be downloaded ({error}). {advice}") from None
    finally:
        partial.unlink(missing_ok=True)

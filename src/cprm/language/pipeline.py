"""Find, fetch and load the spaCy pipeline that parses English."""

import os
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import spacy
from platformdirs import user_cache_path
from spacy.language import Language

from cprm.errors import Error, warn
from cprm.language import tokenizer

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_BY_HAND = f"Install it with `python -m spacy download {MODEL}`, or set CPRM_PARSER to a pipeline's folder."


def locate() -> str:
    """The pipeline that CPRM_PARSER names; else the installed model; else a copy fetched once."""
    if named := os.environ.get("CPRM_PARSER"):
        return named
    if find_spec(MODEL):
        return MODEL
    home = Path(os.environ.get("CPRM_CACHE") or user_cache_path("cprm")) / f"{MODEL}-{VERSION}"
    try:
        if not home.is_dir():
            home.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
                warn(f"fetching the English parser {MODEL} {VERSION} into {home}.")
                _fetch(home, Path(scratch))
    except OSError as error:
        cause = f"cannot keep the English parser in {home.parent} ({error.strerror})"
        raise Error(cause, "Set CPRM_CACHE to a writable folder, or CPRM_PARSER to a pipeline's.") from None
    return str(home)


@cache
def load() -> Language:
    name = locate()
    try:
        return spacy.load(name, exclude=["senter", "tokenizer"], config=tokenizer.CONFIG)
    except (OSError, ValueError) as error:
        raise Error(f"cannot load the parser {name!r} ({str(error).rstrip('.')})", _BY_HAND) from None


def _fetch(home: Path, scratch: Path) -> None:
    """Unpack beside `home` and rename, so that an interrupted fetch leaves nothing half-written."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        with ThreadPoolExecutor(1) as thread:  # A notebook already runs an event loop on this one.
            thread.submit(asyncio.run, _download(scratch)).result()
        (scratch / "package" / "site-packages" / MODEL / home.name).rename(home)
    except Exception as error:  # py-rattler's errors share no base class.
        if not home.is_dir():  # Another process may have finished first.
            raise Error(f"cannot fetch the parser {MODEL} ({error})", _BY_HAND) from None


async def _download(scratch: Path) -> None:
    from rattler import Gateway, package_streaming
    from rattler.networking import Client

    wanted = [f"spacy-model-{MODEL} =={VERSION}"]
    (records,) = await Gateway(scratch / "index").query(["conda-forge"], ["noarch"], wanted, recursive=False)
    digest = bytes.fromhex(SHA256)
    urls = [record.url for record in records if record.sha256 == digest]
    if not urls:
        raise LookupError("conda-forge lists no package with the pinned checksum")
    await package_streaming.download_and_extract(Client(), urls[0], scratch / "package", digest)

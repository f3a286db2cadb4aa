"""S3 through s3fs, with patience for outages, and with errors that are plain and hold no secret."""

import asyncio
import contextlib
import errno
import functools
import logging
import os
import re
import time
from typing import Any

from botocore import exceptions as boto
from fsspec.asyn import sync_wrapper
from s3fs.core import S3_RETRYABLE_ERRORS, S3FileSystem

#: How long a request is repeated when a service that has answered before stops doing so.
PATIENCE_SECONDS = 300
_LONGEST_PAUSE = 10
_DELETES_A_REQUEST = 1000
_SECRETS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
_CREDENTIALS = (
    "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (or AWS_PROFILE), and the bucket's policy"
)

_log = logging.getLogger("langvar")


class _Received:
    """A response's body that has arrived in full. s3fs reads it once, whole."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    async def read(self) -> bytes:
        return self._content

    def close(self) -> None:
        """There is no connection left to close."""


class _S3(S3FileSystem):
    cachable = False
    #: botocore retries for some seconds by itself. That is enough for a wrong address.
    _has_answered = False

    async def _call_s3(self, method: str, *args: Any, **kwargs: Any) -> Any:
        """Every request of s3fs passes through here."""
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.5
        while True:
            try:
                response = await super()._call_s3(method, *args, **kwargs)
                if method == "get_object":  # The connection can fail in the body too.
                    with contextlib.closing(response["Body"]) as body:
                        response["Body"] = _Received(await body.read())
            except Exception as error:  # botocore and aiohttp have classes of their own.
                if not _may_pass(error):
                    raise _explained(error, kwargs.get("Bucket")) from None
                if not self._has_answered or time.monotonic() > deadline:
                    self._has_answered = False  # Tidying up must not wait all over again.
                    raise _explained(error, kwargs.get("Bucket")) from None
                if pause < 1:
                    _log.warning("S3 does not answer. Trying again for %d s.", PATIENCE_SECONDS)
            else:
                self._has_answered = True
                return response
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    call_s3 = sync_wrapper(_call_s3)

    def delete_files(self, paths: list[str]) -> None:
        """Delete objects of one bucket. Unlike `rm`, it takes no character for a wildcard."""
        for start in range(0, len(paths), _DELETES_A_REQUEST):
            batch = [self.split_path(path) for path in paths[start : start + _DELETES_A_REQUEST]]
            keys = {"Objects": [{"Key": key} for _, key, _ in batch], "Quiet": True}
            answer = self.call_s3("delete_objects", Bucket=batch[0][0], Delete=keys)
            for refusal in answer.get("Errors", ()):
                raise OSError(errno.EIO, f"S3 kept {refusal['Key']}: {refusal.get('Message')}")


def filesystem(anonymous: bool) -> Any:
    """One connection pool a process, renewed when the AWS variables change."""
    variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    return _filesystem(anonymous, os.getpid(), variables)


@functools.lru_cache(maxsize=4)
def _filesystem(anonymous: bool, *_: object) -> _S3:
    # A cached listing would hide what other workers wrote. Without concurrency, reading an
    # object takes one request, not a second for its size.
    options = {"anon": True} if anonymous else {}
    return _S3(use_listings_cache=False, max_concurrency=1, **options)


def _may_pass(error: Exception) -> bool:
    if isinstance(error, (boto.ConnectionError, boto.IncompleteReadError, *S3_RETRYABLE_ERRORS)):
        return True
    response = getattr(error.__cause__, "response", None) or {}
    status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return status in (408, 429, 500, 502, 503, 504)


def _explained(error: Exception, bucket: str | None) -> OSError:
    """The same failure with a remedy, and with a number: readers take one without for damage."""
    said = _redacted(getattr(error, "strerror", None) or str(error)).rstrip(". ")
    if isinstance(error, FileNotFoundError):
        return FileNotFoundError(errno.ENOENT, f"s3://{bucket}: {said}")
    if isinstance(error, PermissionError | boto.NoCredentialsError | boto.PartialCredentialsError):
        return PermissionError(errno.EACCES, f"No access to s3://{bucket} ({said}). {_CREDENTIALS}")
    if _may_pass(error):
        return OSError(
            errno.EIO, f"S3 does not answer ({said}). Check the network and AWS_ENDPOINT_URL"
        )
    return OSError(errno.EIO, f"S3 failed at s3://{bucket} ({said}). Check the AWS settings")


def _redacted(message: str) -> str:
    for name in _SECRETS:
        if len(secret := os.environ.get(name, "").strip()) >= 8:
            message = message.replace(secret, f"<{name}>")
    return re.sub(r"://[^/\s]*@", "://", message)

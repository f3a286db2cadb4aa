"""S3 through s3fs, which retries during an outage. Errors are plain and hold no secret."""

import errno
import functools
import os
import re
from typing import Any

from botocore import exceptions as boto
from fsspec.asyn import mirror_sync_methods
from s3fs.core import S3_RETRYABLE_ERRORS, S3FileSystem, set_custom_error_handler

#: How often s3fs tries a request once S3 has answered, and before: the address may be wrong.
ATTEMPTS, FIRST_ATTEMPTS = 12, 2
_DELETES_A_REQUEST = 1000
#: The methods through which langvar, Dask and s3fs's uploads reach S3.
_METHODS = ("abort_mpu", "call_s3", "cat_file", "exists", "find", "info", "ls", "makedirs", "touch")


class _S3(S3FileSystem):
    cachable = False
    retries = FIRST_ATTEMPTS

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        set_custom_error_handler(_is_transient)
        mirror_sync_methods(self)  # fsspec would add these methods only after `__init__`.
        for name in _METHODS:
            setattr(self, name, functools.partial(self._call, getattr(self, name), None))

    def open(self, *args: Any, **kwargs: Any) -> Any:
        stream = super().open(*args, **kwargs)
        stream.read = functools.partial(self._call, stream.read, stream.bucket)
        return stream

    def _call(self, method: Any, bucket: str | None, *args: Any, **kwargs: Any) -> Any:
        try:
            result = method(*args, **kwargs)
        except Exception as error:  # botocore and aiohttp have classes of their own.
            if away := _is_transient(error) or _is_transient(error.__cause__):
                self.retries = FIRST_ATTEMPTS  # Tidying up must not wait all over again.
            bucket = bucket or kwargs.get("Bucket") or self.split_path(args[0])[0]
            raise _explained(error, bucket, away) from None
        self.retries = ATTEMPTS
        return result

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
    # object takes one request, not a second for its size. Cloudflare R2 needs parts of one size.
    options = {"anon": True} if anonymous else {}
    return _S3(use_listings_cache=False, max_concurrency=1, fixed_upload_size=True, **options)


def _is_transient(error: BaseException | None) -> bool:
    if isinstance(error, boto.ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        return status in (408, 429, 500, 502, 503, 504)
    return isinstance(error, (boto.ConnectionError, boto.IncompleteReadError, *S3_RETRYABLE_ERRORS))


def _explained(error: Exception, bucket: str, away: bool) -> OSError:
    """The failure with a remedy, and with an errno: readers take an OSError without for damage."""
    said = getattr(error, "strerror", None) or str(error)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        if len(secret := os.environ.get(name, "").strip()) >= 8:
            said = said.replace(secret, f"<{name}>")
    said = re.sub(r"://[^/\s]*@", "://", said).rstrip(". ")
    if isinstance(error, FileNotFoundError):
        return FileNotFoundError(errno.ENOENT, f"s3://{bucket}: {said}")
    if isinstance(error, PermissionError | boto.NoCredentialsError | boto.PartialCredentialsError):
        keys = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (or AWS_PROFILE)"
        remedy = f"Check {keys}, and the bucket's policy"
        return PermissionError(errno.EACCES, f"No access to s3://{bucket} ({said}). {remedy}")
    if away:
        remedy = "Check the network and AWS_ENDPOINT_URL"
        return OSError(errno.EIO, f"S3 does not answer ({said}). {remedy}")
    return OSError(errno.EIO, f"S3 failed at s3://{bucket} ({said}). Check the AWS settings")

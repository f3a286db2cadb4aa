"""S3 through s3fs, with patience during an outage. Errors are plain and hold no secret."""

import errno
import functools
import os
import re
import time
from typing import Any

from botocore import exceptions as boto
from fsspec.asyn import mirror_sync_methods
from s3fs.core import S3_RETRYABLE_ERRORS, S3FileSystem

#: How often a call is tried once S3 has answered, and before: the address may be wrong.
ATTEMPTS, FIRST_ATTEMPTS = 12, 2
_LONGEST_PAUSE = 15
#: The methods through which langvar, Dask and s3fs's uploads reach S3, apart from `find`.
_METHODS = "abort_mpu call_s3 cat_file exists info ls makedirs rm_file touch"
#: How the names of S3 Express's directory buckets end.
_EXPRESS = "--x-s3"


class _S3(S3FileSystem):
    cachable = False
    #: s3fs's own retries pass over server errors, and in most of its versions over listings.
    retries = 1
    _attempts = FIRST_ATTEMPTS

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        mirror_sync_methods(self)  # fsspec would add these methods only after `__init__`.
        for name in _METHODS.split():
            setattr(self, name, functools.partial(self._call, getattr(self, name), None))

    def open(self, *args: Any, **kwargs: Any) -> Any:
        stream = super().open(*args, **kwargs)
        stream.read = functools.partial(self._call, stream.read, stream.bucket)
        return stream

    def find(self, path: str, prefix: str = "", detail: bool = False, **options: Any) -> Any:
        """The objects under a path, or the one at it, which needs no right to list."""
        bucket, key, _ = self.split_path(path)
        # S3 Express lists only whole folders.
        asked = "" if bucket.endswith(_EXPRESS) else prefix
        try:
            found = self._call(super().find, bucket, path, prefix=asked, detail=True, **options)
        except PermissionError:
            if prefix or not key or not self.isfile(path):
                raise
            found = {path: self.info(path)}
        if asked != prefix:
            found = {name: found[name] for name in found if name.startswith(f"{path}/{prefix}")}
        return found if detail else list(found)

    def _call(self, method: Any, bucket: str | None, *args: Any, **kwargs: Any) -> Any:
        failures = 0
        while True:
            try:
                result = method(*args, **kwargs)
            except Exception as error:  # botocore and aiohttp have classes of their own.
                failures += 1
                if away := _is_transient(error) or _is_transient(error.__cause__):
                    if failures < self._attempts:
                        time.sleep(min(0.1 * 1.7**failures, _LONGEST_PAUSE))
                        continue
                    self._attempts = FIRST_ATTEMPTS  # Tidying up must not wait all over again.
                bucket = bucket or kwargs.get("Bucket") or self.split_path(args[0])[0]
                raise _explained(error, bucket, away) from None
            self._attempts = ATTEMPTS
            return result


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
        is_garbled = error.response.get("Error", {}).get("Code") == "XAmzContentSHA256Mismatch"
        return is_garbled or status in (408, 429, 500, 502, 503, 504)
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
        remedy = _remedy_for_refusal(error.__cause__)
        return PermissionError(errno.EACCES, f"No access to s3://{bucket} ({said}). {remedy}")
    if away:
        remedy = "Check the network and AWS_ENDPOINT_URL"
        return OSError(errno.EIO, f"S3 does not answer ({said}). {remedy}")
    return OSError(errno.EIO, f"S3 failed at s3://{bucket} ({said}). Check the AWS settings")


def _remedy_for_refusal(cause: BaseException | None) -> str:
    """S3 gives one answer to a missing right and to a requester who has not agreed to pay."""
    remedy = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (or AWS_PROFILE)"
    if not isinstance(cause, boto.ClientError):
        return remedy
    if cause.response["Error"].get("Code") not in ("AccessDenied", "403"):
        return remedy
    if cause.operation_name == "CreateSession":
        return f"{remedy}. S3 Express needs the right s3express:CreateSession"
    remedy += ", and the bucket's policy"
    if cause.operation_name == "ListObjectsV2":
        remedy += (
            ". If the bucket allows no listing (s3:ListBucket), name each input file in full, "
            "and give --out another place"
        )
    return f"{remedy}. If its requester pays, agree with FSSPEC_S3_REQUESTER_PAYS=true"

"""What a file's name says: its suffixes, and the slice that it stands for."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

_TAR = "tar|tgz|tbz2?|txz|tzst"
_COMPRESSED = re.compile(rf"(\.(gz|gzip|bz2|xz|zst|zstd|zip|{_TAR}))+$", re.IGNORECASE)
_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|_SUCCESS|_metadata|_common_metadata|Thumbs\.db)$")
_NOTES = re.compile(
    r"(\d*_?readme([-_].*)?|licen[cs]e|copying|citation|changelog|metadata|(md5|sha\d+)sums?)"
    r"(\.(txt|md|rst|pdf|docx|html?|xml))?"
    r"|(.*[-_ ])?(codebook|documentation)([-_ ].*)?\.(pdf|docx|html?|xlsx?)"
    r"|dataset_(info|infos|dict)\.json",
    re.IGNORECASE,
)
_OF_DATASETS = re.compile(r"cache-[0-9a-f]{16}\w*\.arrow")
_OF_X = re.compile(r"(^|/)(Your archive\.html$|assets/(js|fonts|images)/)")
_OF_LEIPZIG = re.compile(
    r".*\d[KM]-(words(_pos_base)?|sources|inv_(w|so)|co_[ns]|sentences_tagged|meta)\.txt"
)
_OF_SPARK = re.compile(r"(^|/)(_temporary/|_spark_metadata/|_(committed|started)_\w+$)")
_FOREIGN = re.compile(
    r"\.(doc|pptx?|od[tp]|rtf|epub|png|jpe?g|gif|svg|tiff?|mp[34]|wav|7z|rar|py|ipynb|r|sh|sql"
    r"|css|dtd|xsd|xslt?|rng|toml|ya?ml|ini|pkl|np[yz]|torrent|crdownload|part)"
)

#: The format that each suffix stands for.
SUFFIXES = {
    **dict.fromkeys([".txt", ".text", ".md"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", ".tab", ".psv"], "csv"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".conllu": "conllu",
    **dict.fromkeys([".arrow", ".arrows", ".feather", ".ipc"], "arrow"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "spreadsheet"),
    **dict.fromkeys([".vrt", ".vert"], "vertical"),
    **dict.fromkeys([".xml", ".tei"], "xml"),
    **dict.fromkeys([".vtt", ".srt", ".sbv"], "captions"),
    ".docx": "word",
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".pdf": "pdf",
}
#: Formats that a folder often holds beside the corpus, or that the corpus was converted from.
_OFTEN_BESIDE = ("arrow", "spreadsheet", "vertical", "xml", "captions", "word", "html", "pdf")


@lru_cache(maxsize=64)  # Every format asks about every file.
def suffix(path: str) -> str:
    """The last suffix before those of compression, in lower case."""
    return posixpath.splitext(uncompressed(path))[1].lower()


def claimed(path: str) -> str | None:
    """The format that a file's suffix stands for."""
    return SUFFIXES.get(suffix(path))


def uncompressed(path: str) -> str:
    return _COMPRESSED.sub("", path)


def is_tar(path: str) -> bool:
    return bool(re.search(rf"\.({_TAR})(\.|$)", path[len(uncompressed(path)) :].lower()))


def bare(path: str) -> str:
    """A path without its suffixes of format and compression.

    >>> bare("a/cs.CL.jsonl.zst"), bare("cs.CL")
    ('a/cs.CL', 'cs.CL')
    """
    path = uncompressed(path)
    return posixpath.splitext(path)[0] if suffix(path) in SUFFIXES else path


def stem(path: str) -> str:
    return posixpath.basename(bare(path))


def folder_fields(path: str) -> dict[str, str]:
    """The fields that Spark, Dask and pandas keep in the names of folders.

    >>> folder_fields("/data/party=A%2FB/year=__HIVE_DEFAULT_PARTITION__/x=1.csv")
    {'party': 'A/B', 'year': ''}
    """
    pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder[1:])
    return {unquote(k): unquote(v).replace("__HIVE_DEFAULT_PARTITION__", "") for k, v in pairs}


def hidden(relative: str) -> bool:
    """Whether a path goes through something that a system or a program keeps for itself."""
    return any(_HIDDEN.match(name) for name in relative.split("/") if name not in (".", ".."))


def unwanted(path: str, format: str | None = None) -> str | None:
    """Why a file that a folder or an archive happens to hold is not part of the corpus.

    `format` is the one that the job names.
    """
    name = posixpath.basename(path)
    if _OF_SPARK.search(path):
        return "Spark's working files"
    if "/_delta_log/" in f"/{path}":
        return "a Delta table's log"
    if _NOTES.fullmatch(name):
        return "notes about the corpus"
    if "totalcounts" in name.lower().replace("_", ""):
        return "totals, not n-grams"
    if _OF_X.search(path):
        return "the viewer in an archive of X"
    if _OF_LEIPZIG.fullmatch(uncompressed(name)):
        return "Leipzig's word lists and tables"
    if _OF_DATASETS.fullmatch(name):
        return "Hugging Face's working files"
    if is_foreign(name):
        return "not a format that langvar reads"
    if format not in (None, claimed(name)) and claimed(name) in _OFTEN_BESIDE:
        return f"not {format}, which --format names"
    return None


def is_foreign(path: str) -> bool:
    return bool(_FOREIGN.fullmatch(suffix(path)))


def slice_names(paths: Iterable[str], by: str) -> dict[str, str]:
    """Each path's file or folder name, with as many parent folders as tell namesakes apart.

    >>> list(slice_names(["/a/x.txt", "/b/x.txt", "/b/y.txt"], "file").values())
    ['a/x', 'b/x', 'y']
    """
    full = {path: posixpath.dirname(path) if by == "folder" else bare(path) for path in paths}
    if by == "file":
        uses = Counter(full.values())
        full = {path: name if uses[name] == 1 else path for path, name in full.items()}
    short: dict[str, str] = {}
    waiting, depth = set(full.values()), 1
    while waiting:
        tails = {name: "/".join(name.split("/")[-depth:]) for name in waiting}
        uses = Counter(tails.values())
        short.update({name: tail for name, tail in tails.items() if uses[tail] == 1})
        waiting, depth = waiting - short.keys(), depth + 1
    return {path: short[name] for path, name in full.items()}

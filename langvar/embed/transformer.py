"""A pretrained contextual model, which gives a vector for each use of a word.

Only weights in safetensors are loaded, and only into the architectures that `transformers` has. So
neither a pickle nor a model's own code is ever run.
"""

import threading
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from langvar.embed import DEFAULT_MODEL
from langvar.embed.context_rows import unit_rows
from langvar.errors import LangvarError
from langvar.hashing import digest

_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
#: The layers to average, as shares of the model's depth: 8 to 10 of 12. Later ones are not run.
_FIRST_LAYER, _LAST_LAYER = 2 / 3, 5 / 6
#: The pieces that the model reads on each side of a use, and those in a batch on a CPU and a GPU.
REACH, _BATCH_PIECES = 20, {"cpu": 512, "cuda": 16_384, "mps": 4096}
_one_at_a_time = threading.RLock()

#: The text before a use, the use, and the text after it, with their own spaces.
Line = tuple[str, str, str]


class ModelFiles(NamedTuple):
    name: str
    folder: str
    #: Changes with the files.
    digest: str


class UseVectors(NamedTuple):
    """Each array is (uses, dimensions)."""

    #: The mean of the use's own pieces.
    own: np.ndarray
    #: The mean of all the pieces of its line, and of their squares.
    line: np.ndarray
    line_squares: np.ndarray

    def standardized(self, by_own: bool = False) -> np.ndarray:
        """Of length 1, after each dimension is standardized over all the pieces of the lines.

        `by_own` takes the uses alone for that, which is better if they are of many words.
        """
        means, squares = (self.own, self.own**2) if by_own else (self.line, self.line_squares)
        mean = means.mean(axis=0, dtype=np.float64)
        variance = squares.mean(axis=0, dtype=np.float64) - mean**2
        return unit_rows((self.own - mean) / np.sqrt(variance.clip(1e-12))).astype(np.float32)


def model_files(name: str) -> ModelFiles:
    """For a folder, or for a name on the Hugging Face hub, which is downloaded once."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise LangvarError("A contextual model needs an extra: pip install 'langvar[models]'")
    with _one_at_a_time:
        folder = Path(name) if Path(name).is_dir() else _downloaded(name)
    if not any(folder.glob("*.safetensors")) or not (folder / "config.json").exists():
        raise LangvarError(
            f"The model {name} lacks config.json or weights in safetensors. Other weights are "
            "pickles, which can run code, so they are not loaded. Choose another model, or save "
            "one that you trust with save_pretrained."
        )
    files = {file.name: file.stat() for kind in _FILES for file in folder.glob(kind)}
    stamps = {file: (own.st_size, own.st_mtime_ns) for file, own in files.items()}
    # A download's folder is named after its commit, which is the same on every machine.
    return ModelFiles(name, str(folder), digest(stamps if Path(name).is_dir() else folder.name))


@lru_cache
def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns=["*/*"]))
    except Exception as error:  # The hub's client has errors of many kinds.
        raise LangvarError(
            f"The model {name} is no folder here, and cannot be fetched from the Hugging Face hub "
            f"({_first_line(error)}). Give a name such as {DEFAULT_MODEL}, or a folder that "
            "holds a model."
        ) from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


def use_vectors(files: ModelFiles, lines: Sequence[Line]) -> UseVectors:
    """On one thread, since tasks are the parallelism. They share the loaded model."""
    import torch

    with _one_at_a_time:
        model = _loaded(files)
        pieces = model.pieces(lines)
    threads, found = torch.get_num_threads(), []
    order = np.argsort([len(ids) for ids, _ in pieces], kind="stable")
    batches = sum(len(ids) for ids, _ in pieces) // _BATCH_PIECES[model.device] + 1
    torch.set_num_threads(1)
    try:
        for batch in np.array_split(order, min(batches, len(order))):
            found.append(model.read([pieces[number] for number in batch]))
    finally:
        torch.set_num_threads(threads)
    return UseVectors(*np.hstack(found)[:, np.argsort(order)])


class _Encoder:
    def __init__(self, files: ModelFiles) -> None:
        import torch
        import transformers
        from llvmlite.binding import get_host_cpu_features

        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        self.device = "cpu"
        if torch.cuda.is_available() or torch.backends.mps.is_available():
            self.device = "cuda" if torch.cuda.is_available() else "mps"
        config = transformers.AutoConfig.from_pretrained(files.folder, **safely)
        self._first = max(round(_FIRST_LAYER * config.num_hidden_layers), 1)
        config.num_hidden_layers = max(round(_LAST_LAYER * config.num_hidden_layers), 1)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, **safely)
        # Without instructions of its own, bfloat16 is seven times slower than float32.
        is_quick = self.device == "cpu" and get_host_cpu_features().get("avx512bf16")
        model, loading = transformers.AutoModel.from_pretrained(
            files.folder,
            config=config,
            dtype=torch.bfloat16 if is_quick else torch.float32,
            use_safetensors=True,
            output_loading_info=True,
            **safely,
        )
        if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise ValueError(f"it has no weights for {missing[0]}")
        self._model = (model.get_encoder() if config.is_encoder_decoder else model).to(self.device)

    def pieces(self, lines: Sequence[Line]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each line: its pieces' ids, and 0 for a special piece, 2 for the use's, or else 1."""
        texts, found = ["".join(line) for line in lines], []
        encoded = self._tokenizer(
            texts, return_offsets_mapping=True, return_special_tokens_mask=True, verbose=False
        )
        for number, (left, match, _) in enumerate(lines):
            starts, stops = np.array(encoded["offset_mapping"][number]).T
            kinds = 1 - np.array(encoded["special_tokens_mask"][number])
            kinds *= 1 + ((starts < len(left) + len(match)) & (stops > len(left)))
            distances = np.arange(len(kinds)) - kinds.argmax()
            last = min((kinds == 2).sum(), REACH) + REACH
            kept = (kinds == 0) | ((distances >= -REACH) & (distances < last))
            found.append((np.array(encoded["input_ids"][number])[kept], kinds[kept]))
        return found

    def read(self, pieces: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """The arrays of `UseVectors`, stacked."""
        import torch

        shape = len(pieces), max(len(ids) for ids, _ in pieces)
        padded, kinds = np.full(shape, self._tokenizer.pad_token_id or 0), np.full(shape, -1)
        for row, (ids, own) in enumerate(pieces):
            padded[row, : len(ids)], kinds[row, : len(ids)] = ids, own
        with torch.inference_mode():
            inputs, mask = (torch.from_numpy(one).to(self.device) for one in (padded, kinds >= 0))
            output = self._model(input_ids=inputs, attention_mask=mask, output_hidden_states=True)
            layers = torch.stack(output.hidden_states[self._first :])
            states = layers.float().mean(dim=0).cpu().numpy()

        def mean(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
            return (values * kept[..., None]).sum(axis=1) / kept.sum(axis=1)[:, None].clip(1)

        found = mean(states, kinds == 2), mean(states, kinds > 0), mean(states**2, kinds > 0)
        return np.array(found, np.float32)


@lru_cache(1)
def _loaded(files: ModelFiles) -> Any:
    from transformers.utils import logging

    level, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()  # It would list the layers that are left out.
    logging.disable_progress_bar()
    try:
        return _Encoder(files)
    except Exception as error:  # Each library that reads a file has errors of its own.
        raise LangvarError(
            f"Cannot load the model {files.name}: {_first_line(error)}. It must be a text model "
            "that transformers has built in, since a model's own code is never run."
        ) from None
    finally:
        logging.set_verbosity(level)
        if has_bars:
            logging.enable_progress_bar()

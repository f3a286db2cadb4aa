"""Every command that reads a damaged run gives the sound answer, or fails with the remedy."""

import os
import shutil

import pytest

COMMANDS = [
    ("study", "the"),
    ("explain", "of the"),
    ("explain", "the"),
    ("keyness", "2000", "2001"),
    ("shifts",),
    ("shifts", "2000", "2001"),
    ("words",),
    ("words", "2000", "2001"),
    ("report",),
]


@pytest.fixture(scope="module")
def sound():
    """The answers before any damage, which the first test enters."""
    return []


@pytest.mark.parametrize(
    "pattern",
    [
        "summary.json",
        "catalog.json",
        "tables/*.parquet",
        "tokens/slices/*/*/shard-0.parquet",
        "tokens/parts/*/*/documents-0.parquet",
        "work/*/*/centres.parquet",
        "embeddings.zarr/*/*/vectors/c/0/0",
    ],
)
def test_no_command_passes_over_damage(finished, sound, tmp_path_factory, command, pattern):
    out = tmp_path_factory.getbasetemp() / "damaged"  # The answers name it, so it is always one.
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(finished, out)

    def answers():
        return [command(name, out, *rest) for name, *rest in COMMANDS]

    sound[:] = sound or answers()
    assert not any(one.returncode for one in sound)
    for file in out.glob(pattern):
        os.remove(file)
    damaged = answers()
    assert any(one.returncode for one in damaged)
    for before, after in zip(sound, damaged, strict=True):
        if after.returncode:
            assert after.returncode == 1 and f"langvar run {out}/job.toml" in after.stderr
        else:
            assert after.stdout == before.stdout
    assert command("run", out / "job.toml").returncode == 0
    assert [one.stdout for one in answers()] == [one.stdout for one in sound]

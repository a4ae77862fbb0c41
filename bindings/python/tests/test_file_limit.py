"""A file is measured before it is read."""

import os

import pytest

import warpsmith


@pytest.mark.parametrize("read", [warpsmith.load, warpsmith.parse, warpsmith.check])
def test_an_oversized_file_is_refused(tmp_path, read):
    path = tmp_path / "huge.ptx"
    path.touch()
    os.truncate(path, 1 << 43)
    with pytest.raises(warpsmith.InputError, match=r"huge\.ptx.*\[limit\]"):
        read(path)

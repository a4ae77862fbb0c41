import re
import runpy
import subprocess
import sys

import pytest
import torch

from samples import BUILD, ROOT


@pytest.mark.parametrize("target", ["sm_90a", "gfx942"])
def test_a_kernel_goes_from_cpp_to_pytorch(target, tmp_path, monkeypatch, capsys):
    bundle = tmp_path / "rotary.wsb"
    subprocess.run([BUILD / "bin/example-rotary", target, bundle], check=True)
    monkeypatch.setattr(sys, "argv", ["from_pytorch.py", str(bundle)])
    torch.compiler.reset()
    runpy.run_path(str(ROOT / "examples/rotary/from_pytorch.py"))
    assert capsys.readouterr().out.count("are right") == 4


def test_the_manuals_first_program_runs():
    page = (ROOT / "docs/python.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL).group(1), names)
    assert names["c"].shape == (8, 8)

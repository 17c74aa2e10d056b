import os
import subprocess
import sys

MODULE = """
import logging
from actionvote.runtime.kernels import kernel

logging.basicConfig(format="%(message)s")
logging.getLogger("actionvote").setLevel("INFO")

@kernel
def double(x):
    return 2 * x

@kernel
def triple(x):
    return 3 * x

print(double(2), triple(2))
"""


def test_a_read_only_install_without_a_home_compiles_once_and_says_so(tmp_path):
    (tmp_path / "actionvote_sample.py").write_text(MODULE)
    # A file where a folder is wanted stops every user from writing, root too.
    (blocked := tmp_path / "__pycache__").touch()
    (temporary := tmp_path / "tmp").mkdir()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "ACTIONVOTE_CACHE"], str(blocked))
    environment = os.environ | homes | {"TMPDIR": str(temporary), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", "import actionvote_sample"]
    first, second = (
        subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.stdout == second.stdout == "4 6\n"
    assert first.stderr.count("compiling") == 1
    assert second.stderr == ""
    assert [folder.stat().st_mode & 0o777 for folder in temporary.iterdir()] == [0o700]


def test_a_kernel_is_compiled_again_when_a_neighbouring_file_changes(tmp_path):
    (tmp_path / "scaling.py").write_text(
        "from actionvote.runtime.kernels import kernel\n"
        "from factor import FACTOR\n"
        "print(kernel(lambda x: FACTOR * x)(2))\n"
    )
    printed = []
    for factor in (3, 50):
        (tmp_path / "factor.py").write_text(f"FACTOR = {factor}\n")
        printed += subprocess.check_output([sys.executable, "scaling.py"], cwd=tmp_path).split()
    assert printed == [b"6", b"100"]

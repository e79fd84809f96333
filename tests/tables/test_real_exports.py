import subprocess
import sys


def test_real_exports_read_rightly(reference_data):
    check = subprocess.run([sys.executable, reference_data / "tools" / "exports.py"], capture_output=True, text=True)
    assert check.returncode == 0, check.stdout

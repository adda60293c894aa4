# RUN: %python %s
"""The tools still have each flag, value, pass, pipeline and option that has been promised."""

import re
import subprocess
from pathlib import Path


def list_flags(tool):
    """Lines such as `vox-compile --emit`, `vox-compile --emit=obj` and `vox-opt --vox-NAME cpu`."""
    is_opt = tool == "vox-opt"
    text = subprocess.check_output([tool, "--help-hidden" if is_opt else "--help"], text=True)
    flag, flag_indent = "", 0
    for indent, prefix, name in re.findall(r"^( +)(--?|=)([\w-]+)", text, re.M):
        # vox-opt lists its passes six columns in, and their options further.
        is_option = is_opt and flag_indent == 6 and len(indent) > flag_indent
        if is_option:
            line = f"{flag} {name}"
        elif prefix == "=":
            line = f"{flag}={name}"
        else:
            line = flag = prefix + name
            flag_indent = len(indent)
        if not is_opt or "vox" in flag:
            yield f"{tool} {line}"


if __name__ == "__main__":
    promised = (Path(__file__).parent / "Inputs/next/flags.txt").read_text().splitlines()
    found = {line for tool in ("vox-compile", "vox-opt", "vox-run") for line in list_flags(tool)}
    missing = [line for line in promised if line not in found]
    assert promised and not missing, f"these are gone: {missing}"

"""Checks what interface.c printed, on standard input, against the command in WUG."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from numpy.testing import assert_allclose

SPACE = Path(__file__).parents[3] / "tests/files/space-v1.wug"
SENTENCES = ["The cat and Zorp, dog!", "a ___ of fox and café"]


def learn(method: str) -> Any:
    command = [os.environ["WUG"], "learn", "zorp", *SENTENCES, "--space", SPACE, "--json"]
    return json.loads(subprocess.check_output([*command, "--method", method]))


printed = {name: list(map(float, values)) for name, *values in map(str.split, sys.stdin)}
sentence = learn("sum-cwi")["sentences"][0]
expected = [sentence["ci"], *(word["cwi"] for word in sentence["context"])]
assert_allclose(printed.pop("informativeness"), expected, atol=1e-6)
expected = [guess["probability"] for guess in learn("wug")["guesses"][:3]]
assert_allclose(printed.pop("guesses"), expected, rtol=1e-3)
assert len(printed) == 6
for method, vector in printed.items():
    assert_allclose(vector, learn(method)["vector"], rtol=1e-3, atol=1e-4, err_msg=method)

#!/usr/bin/env python3
"""Copies a recording, with each digest that stands for a file's content padded to about the size of such a file."""

import base64
import gzip
import json
import shutil
import sys
from pathlib import Path
from urllib.parse import quote

KIB_BY_NAME = {"user_data": 8, "nodeupconfig": 4, "addons": 48, "": 8}  # the first that a file's name holds

source, target = Path(sys.argv[1]), Path(sys.argv[2])
shutil.copytree(source / "tf", target / "tf", copy_function=shutil.copyfile)

padded: dict[bytes, bytes] = {}
for file in sorted((target / "tf" / "data").iterdir()):
    digest = file.read_bytes()
    if digest.startswith(b"# content omitted"):
        size = 1024 * next(kib for part, kib in KIB_BY_NAME.items() if part in file.name)
        file.write_bytes(padded.setdefault(digest, digest * (size // len(digest))))


def as_user_data(content: bytes) -> bytes:
    return b"UserData=" + quote(base64.b64encode(content), safe="").encode()


with gzip.open(source / "calls.jsonl.gz", "rt") as calls, gzip.open(target / "calls.jsonl.gz", "wt") as copy:
    for call in map(json.loads, calls):
        body = base64.b64decode(call["body"])
        body = padded.get(body, body)
        if b"UserData=" in body:
            for digest, content in padded.items():
                body = body.replace(as_user_data(digest), as_user_data(content))
        print(json.dumps(call | {"body": base64.b64encode(body).decode()}), file=copy)

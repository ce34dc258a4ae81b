"""Which of git's blobs are the start of a file. As a program it takes and gives JSON, and loads nothing of ours."""

import hashlib
import json
import os
import sys


def strangers(files: dict[str, list[tuple[str, int]]]) -> list[str]:
    """Given each path's blobs and their sizes, those that are not some of its first whole lines."""
    found = []
    for path, blobs in files.items():
        held = b""
        if os.path.isfile(path) and not os.path.islink(path):
            with open(path, "rb") as file:
                held = file.read(max(size for _, size in blobs))
        for blob, size in blobs:
            hash = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % size)
            hash.update(memoryview(held)[:size])
            if hash.hexdigest() != blob or held[size - 1 : size] != b"\n":
                found.append(blob)
    return found


if __name__ == "__main__":
    json.dump(strangers(json.load(sys.stdin)), sys.stdout)

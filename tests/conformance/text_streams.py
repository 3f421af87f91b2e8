"""Answers every request through Python's text streams.

    text_streams.py escapes|prints|measures [STDIN [STDOUT]]

STDIN and STDOUT are as in PYTHONIOENCODING. Without them, the system's choice stands.
"""

import json
import sys

manner = sys.argv[1]
for stream, setting in zip((sys.stdin, sys.stdout), sys.argv[2:], strict=False):
    encoding, _, errors = setting.partition(":")
    stream.reconfigure(encoding=encoding, errors=errors or "surrogateescape")

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    error = {"code": -32601, "message": f"no method {request['method']}"}
    response = {"jsonrpc": "2.0", "id": request["id"], "error": error}
    answer = json.dumps(response, ensure_ascii=manner == "escapes")
    if manner == "measures":
        print(len(answer.encode()), "bytes", file=sys.stderr)
    print(answer, flush=True)

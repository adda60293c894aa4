# RUN: %python %s
"""The language server knows the dialect, and reports its diagnostics."""

import json
import subprocess

TEXT = """func.func @f(%x: tensor<4xf32>) {
  %0 = vox.matrix_diag_part %x : tensor<4xf32> -> tensor<f32>
  return
}"""
DOCUMENT = {"uri": "file:///a.mlir", "languageId": "mlir", "version": 1, "text": TEXT}

session = ""
for message in (
    {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
    {"method": "textDocument/didOpen", "params": {"textDocument": DOCUMENT}},
    {"id": 1, "method": "shutdown"},
    {"method": "exit"},
):
    body = json.dumps({"jsonrpc": "2.0", **message})
    session += f"Content-Length: {len(body)}\r\n\r\n{body}"
replies = subprocess.check_output(["vox-lsp-server"], input=session, text=True)
assert "input must have rank 2 or more, but has rank 1" in replies, replies

"""A stand-in for llama-server, for faults and for absent GPUs. Its speeds are synthetic.

tests/engine/test_stand_in.py holds its replies to the real server's and to real captures.
Variables steer it:

  STAND_IN_TPS    decode speed (1000)
  STAND_IN_FAULT  one of the faults named below
  STAND_IN_SLIDE  what each request multiplies the speed by
  STAND_IN_ANSWERS  a JSON object of prompts and their replies
  STAND_IN_DIPS   a file of speed factors, one line for each start; 1 once they run out
"""

import hashlib
import json
import os
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HELP = """\
-h,    --help, --usage                  print usage and exit
-m,    --model FNAME                    model path
-t,    --threads N                      number of threads
-c,    --ctx-size N                     size of the prompt context
-np,   --parallel N                     number of slots
-ctk,  --cache-type-k TYPE              KV cache data type for K
-dev,  --device <dev1,dev2,..>          devices to use for offloading
-ngl,  --gpu-layers, --n-gpu-layers N   layers to store in VRAM
-md,   --spec-draft-model FNAME         draft model
--spec-draft-n-max N                    tokens to draft
--spec-type none,draft-simple,ngram-mod
--host HOST                             address to listen on
--port PORT                             port to listen on
"""
FAULT = os.environ.get("STAND_IN_FAULT", "")
MODEL_BUFFER = "load_tensors: {} model buffer size =     0.50 MiB"


def install(folder):
    """Make `folder` a `bin` source."""
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / "llama-server"
    program.write_text(f"#!{sys.executable} -IS\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    return folder


def option(name, default=None):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else default


def log(line):
    print(line, flush=True)


def next_dip():
    file = os.environ.get("STAND_IN_DIPS")
    if not file:
        return 1.0
    factors = Path(file).read_text().split()
    Path(file).write_text("\n".join(factors[1:]))
    return float(factors[0]) if factors else 1.0


def final_event(body, tps):
    tokens = 1 if FAULT == "stops_short" else body["n_predict"]
    # A tenth of a percent of noise, the same for the same request to the same config.
    key = repr((body["prompt"], os.environ.get("STAND_IN_NAME"), tps)).encode()
    noise = 1 + (hashlib.sha256(key).digest()[0] - 128) / 128_000
    decode_ms = (tokens - 1) * 1000 / tps * noise
    timings = {
        "cache_n": 5 if FAULT == "cache_hit" else 0,
        "prompt_n": 20,
        "prompt_ms": 0.5,
        "predicted_n": tokens,
        "predicted_ms": decode_ms,
    }
    if option("--spec-draft-model") and FAULT != "never_drafts":
        timings |= {"draft_n": tokens, "draft_n_accepted": tokens // 2}
    event = {"content": "", "tokens": [], "stop": True, "stop_type": "limit", "truncated": False}
    return event | {"tokens_evaluated": 20, "timings": timings}


class Handler(BaseHTTPRequestHandler):
    tps = 1000.0

    def log_message(self, *_):
        pass

    def answer(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def event(self, body):
        self.wfile.write(b"data: " + json.dumps(body).encode() + b"\n\n")

    def do_GET(self):
        if self.path == "/health":
            self.answer({"status": "ok"})
        elif self.path == "/props":
            self.answer({"default_generation_settings": {"n_ctx": int(option("--ctx-size"))}})
        else:
            self.answer({"error": {"code": 501, "message": "not supported"}}, 501)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/apply-template":
            return self.answer({"prompt": body["messages"][0]["content"]})
        self.send_response(200)
        self.end_headers()
        return self.complete(body)

    def complete(self, body):
        if FAULT == "out_of_memory_after_health":
            log("CUDA error: out of memory")
            os.abort()
        while FAULT in ("hang", "hang_with_keep_alives"):
            self.wfile.write(b":\n\n" if FAULT == "hang_with_keep_alives" else b"")
            time.sleep(0.05)
        if FAULT == "error_under_200":
            return self.event({"error": {"code": 500, "message": "synthetic decode failure"}})
        Handler.tps *= float(os.environ.get("STAND_IN_SLIDE", 1))
        last = final_event(body, self.tps)
        time.sleep(0.0005)
        self.event({"content": reply_to(body["prompt"]), "tokens": [7], "stop": False})
        if FAULT == "segfault":
            os.kill(os.getpid(), 11)
        time.sleep(last["timings"]["predicted_ms"] / 1000)
        if FAULT == "slow_clock":
            last["timings"]["predicted_ms"] /= 10
        self.event({"content": "", "tokens": [8], "stop": False})
        return None if FAULT == "cut_off" else self.event(last)


def reply_to(prompt):
    answers = json.loads(os.environ.get("STAND_IN_ANSWERS", "{}"))
    return answers.get(prompt, "~")


def main():
    if "--help" in sys.argv:
        return print(HELP)
    if FAULT == "never_loads":
        time.sleep(600)
    if FAULT == "config_file":
        log("using config file: /etc/llama.cpp/config.ini")
    devices = option("--device", "none")
    if devices != "none" and FAULT != "runs_on_cpu":
        log("load_tensors: offloaded 3/3 layers to GPU")
        for device in devices.split(","):
            log(MODEL_BUFFER.format(device))
    else:
        log(MODEL_BUFFER.format("CPU_Mapped"))
    Handler.tps = float(os.environ.get("STAND_IN_TPS", 1000)) * next_dip()
    server = ThreadingHTTPServer((option("--host"), 0), Handler)
    log(f"listening on http://127.0.0.1:{server.server_port}")
    return server.serve_forever()


if __name__ == "__main__":
    main()

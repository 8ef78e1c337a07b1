"""A stand-in for llama-server, for faults and for absent GPUs. Its speeds are synthetic.

tests/agents/engine/test_stand_in.py holds its replies to the real server's and to real captures.
Variables steer it:

  STAND_IN_TPS    decode speed (1000)
  STAND_IN_FAULT  one of the faults named below
  STAND_IN_SLIDE  what each request multiplies the speed by
  STAND_IN_ANSWERS  a JSON object of prompts, or parts of them, and their replies
  STAND_IN_DIPS   a file of speed factors, one for each start; 1 once they run out. "hang" or
                  "killed" in place of one is the fault of that start alone
  STAND_IN_TPS_FOR  a JSON object of parts of prompts, and what they multiply the speed by
  STAND_IN_HALF_AT  the depth at which decode and prefill run at half speed
  STAND_IN_CROWDING  what each further slot adds to a token's time, as a share (0)
  STAND_IN_ACCEPT  the share of a reply that is accepted drafts (0.5)
  STAND_IN_LOOPS  a part of the prompts whose replies loop
  STAND_IN_DIVERGES  INDEX or INDEX:PART: there, for those prompts, it takes the runner-up
  STAND_IN_GAP    the gap to the runner-up that it reports, in nats (0.01)
  STAND_IN_WRONG_ON  a part of the prompts on which its probabilities are wrong

A token is a character. Installed as llama-bench, it runs one test at STAND_IN_TPS.
"""

import hashlib
import json
import os
import sys
import threading
import time
from itertools import takewhile
from socketserver import StreamRequestHandler, ThreadingTCPServer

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
BENCH_HELP = """\
  -d, --n-depth <n>                                 (default: 0)
  -t, --threads <n>                                 (default: 2)
  -ctk, --cache-type-k <t>                          (default: f16)
  -ngl, --n-gpu-layers <n>                          (default: -1)
  -dev, --device <dev0/dev1/...>                    (default: auto)
"""
FAULT = os.environ.get("STAND_IN_FAULT", "")
MODEL_BUFFER = "load_tensors: {} model buffer size =     0.50 MiB"


def install(folder):
    """Make `folder` a `bin` source."""
    from pathlib import Path  # Importing it would add a sixth to the cost of every start.

    folder.mkdir(parents=True, exist_ok=True)
    for program in (folder / "llama-server", folder / "llama-bench"):
        program.write_text(f"#!{sys.executable} -IS\n{Path(__file__).read_text()}")
        program.chmod(0o755)
    return folder


def option(name, default=None):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else default


def log(line):
    print(line, flush=True)


def next_dip():
    global FAULT
    file = os.environ.get("STAND_IN_DIPS")
    if not file:
        return 1.0
    with open(file, "r+") as words:  # noqa: PTH123
        word, *later = words.read().split() or ["1"]
        words.seek(0)
        words.write("\n".join(later))
        words.truncate()
    if word == "killed":
        os.kill(os.getpid(), 9)
    if word == "hang":
        FAULT, word = word, "1"
    return float(word)


def steer(name, default):
    return float(os.environ.get(f"STAND_IN_{name}", default))


def entry_for(prompt, variable):
    entries = json.loads(os.environ.get(variable, "{}"))
    return entries.get(prompt, next((v for part, v in entries.items() if part in prompt), None))


def text_of(prompt):
    return prompt if isinstance(prompt, str) else "".join(map(chr, prompt))


def continuation(prompt, count, seed):
    """Each token follows from the text so far, so any part of a reply can be asked for again."""
    so_far, tokens = hashlib.sha256(f"{seed}/{prompt}".encode(errors="replace")), []
    for _ in range(count):
        tokens.append(97 + so_far.digest()[0] % 25)
        so_far.update(bytes(tokens[-1:]))
    return tokens


def reply_to(body):
    """Its text, its tokens, and why it stopped."""
    prompt, count = text_of(body["prompt"]), 1 if FAULT == "stops_short" else body["n_predict"]
    answer = entry_for(prompt, "STAND_IN_ANSWERS")
    tokens = continuation(prompt, count, body.get("seed") if body.get("temperature") else None)
    if os.environ.get("STAND_IN_LOOPS", "\0") in prompt and body.get("stream"):
        return "loop " * (count // 5), [ord("loop "[at % 5]) for at in range(count)], "limit"
    if answer is not None and not body.get("ignore_eos"):
        return answer, [*map(ord, answer), 2][:count], "eos" if len(answer) < count else "limit"
    tokens = [*map(ord, answer or ""), *tokens][:count]
    index, _, part = os.environ.get("STAND_IN_DIVERGES", "").partition(":")
    if index and part in prompt and count > 1:
        tokens[int(index) :] = [token + 1 for token in tokens[int(index) :]]
    return answer or "~", tokens, "limit"


def whole_reply(body):
    _, tokens, _ = reply_to(body)
    reply = {"content": text_of(tokens), "tokens": tokens}
    if body.get("n_probs") and FAULT != "no_probabilities":
        rival = {"logprob": -1.0 - steer("GAP", 0.01)}
        wrong = os.environ.get("STAND_IN_WRONG_ON", "\0") in text_of(body["prompt"])
        reply["completion_probabilities"] = [
            chosen | {"top_logprobs": [chosen, rival | {"id": chosen["id"] + 1}]}
            for chosen in ({"id": token, "logprob": -1.0 - wrong} for token in tokens)
        ]
    return reply


def slowdown_at(depth):
    return 1 + depth / steer("HALF_AT", "inf")


def final_event(body, tps, tokens, stop_type, cached):
    tps *= entry_for(text_of(body["prompt"]), "STAND_IN_TPS_FOR") or 1
    tps /= slowdown_at(cached) * (1 + steer("CROWDING", 0) * (int(option("--parallel", 1)) - 1))
    computed = 20 if isinstance(body["prompt"], str) else len(body["prompt"]) - cached
    # A tenth of a percent of noise, the same for the same request to the same config.
    key = repr((body["prompt"], os.environ.get("STAND_IN_NAME"), tps)).encode()
    noise = 1 + (hashlib.sha256(key).digest()[0] - 128) / 128_000
    decode_ms = (tokens - 1) * 1000 / tps * noise
    timings = {
        "cache_n": 5 if FAULT == "cache_hit" else cached,
        "prompt_n": computed - (FAULT == "drops_a_prompt_token"),
        "prompt_ms": 0.5 * slowdown_at(cached),
        "predicted_n": tokens,
        "predicted_ms": decode_ms,
    }
    if option("--spec-draft-model") and FAULT != "never_drafts":
        timings |= {"draft_n": tokens, "draft_n_accepted": int(tokens * steer("ACCEPT", 0.5))}
    event = {"content": "", "tokens": [], "stop": True, "stop_type": stop_type, "truncated": False}
    return event | {"tokens_evaluated": computed + cached, "timings": timings}


class Handler(StreamRequestHandler):
    """Speaks HTTP/1.0 itself: importing http.server would double the cost of every trial."""

    tps = 1000.0
    cache = ""
    slots = None

    def handle(self):
        head = list(takewhile(bytes.strip, self.rfile))
        if head:
            method, self.path, _ = head[0].decode().split()
            headers = dict(line.lower().split(b":", 1) for line in head[1:])
            content = self.rfile.read(int(headers.get(b"content-length", 0)))
            self.post(json.loads(content)) if method == "POST" else self.get()

    def begin(self, status):
        self.wfile.write(b"HTTP/1.0 %d Stand-in\r\n\r\n" % status)

    def answer(self, body, status=200):
        self.begin(status)
        self.wfile.write(json.dumps(body).encode())

    def event(self, body):
        self.wfile.write(b"data: " + json.dumps(body).encode() + b"\n\n")

    def get(self):
        if self.path == "/health":
            self.answer({"status": "ok"})
        elif self.path == "/props":
            self.answer({"default_generation_settings": {"n_ctx": int(option("--ctx-size"))}})
        else:
            self.answer({"error": {"code": 501, "message": "not supported"}}, 501)

    def post(self, body):
        if self.path == "/apply-template":
            return self.answer({"prompt": body["messages"][0]["content"]})
        if self.path == "/tokenize":
            return self.answer({"tokens": list(map(ord, body["content"]))})
        if FAULT == "splits_characters" and body["n_predict"] == 1 and len(body["prompt"]) % 8 == 0:
            return self.answer(
                {"error": {"message": "Failed to parse input at pos 0: \ufffd"}}, 500
            )
        if not body.get("stream"):
            return self.answer(whole_reply(body))
        self.begin(200)
        with self.slots:
            return self.complete(body)

    def cached_tokens(self, body):
        prompt = text_of(body["prompt"])
        held, Handler.cache = Handler.cache, prompt
        reuses = body.get("cache_prompt") and FAULT != "forgets_its_cache"
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(held, prompt[:-1], strict=False))
        return len(list(shared)) if reuses else 0

    def complete(self, body):
        if FAULT == "out_of_memory_after_health":
            log("CUDA error: out of memory")
            os.abort()
        while FAULT in ("hang", "hang_with_keep_alives"):
            self.wfile.write(b":\n\n" if FAULT == "hang_with_keep_alives" else b"")
            time.sleep(0.05)
        while FAULT == "endless_reply":
            self.event({"content": "x" * 100_000, "tokens": [7], "stop": False})
        while FAULT == "endless_log":
            log("synthetic noise " * 1000)
            time.sleep(0.001)
        if FAULT == "error_under_200":
            return self.event({"error": {"code": 500, "message": "synthetic decode failure"}})
        Handler.tps *= float(os.environ.get("STAND_IN_SLIDE", 1))
        text, tokens, stop_type = reply_to(body)
        last = final_event(body, self.tps, len(tokens), stop_type, self.cached_tokens(body))
        time.sleep(last["timings"]["prompt_ms"] / 1000)
        self.event({"content": text, "tokens": tokens[:1], "stop": False})
        if FAULT == "segfault":
            os.kill(os.getpid(), 11)
        time.sleep(last["timings"]["predicted_ms"] / 1000)
        if FAULT == "slow_clock":
            last["timings"]["predicted_ms"] /= 10
        self.event({"content": "", "tokens": tokens[1:], "stop": False})
        return None if FAULT == "cut_off" else self.event(last)


class Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


def bench(tps):
    counts = {f"n_{name}": int(option(f"--n-{name}", 0)) for name in ("prompt", "gen", "depth")}
    ns = round((counts["n_prompt"] + counts["n_gen"]) * 1e9 / tps * slowdown_at(counts["n_depth"]))
    log("llama-bench: benchmark 1/1: warmup prompt run")
    if FAULT == "segfault":
        os.kill(os.getpid(), 11)
    # Long enough for the guards to see it on a synthetic card.
    time.sleep(600 if FAULT == "hang" else 0.2)
    repetitions = int(option("--repetitions"))
    log(json.dumps({"build_commit": "synthetic", **counts, "samples_ns": [ns] * repetitions}))


def main():
    is_bench = sys.argv[0].endswith("llama-bench")
    if "--help" in sys.argv:
        return print(BENCH_HELP if is_bench else HELP)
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
    for name in os.environ.get("STAND_IN_ECHOES", "").split():
        log(f"was given {os.environ.get(name)}, of {len(os.environ.get(name, ''))} characters")
    Handler.tps = float(os.environ.get("STAND_IN_TPS", 1000)) * next_dip()
    if is_bench:
        return bench(Handler.tps)
    Handler.slots = threading.Semaphore(int(option("--parallel", 1)))
    server = Listener((option("--host"), 0), Handler)
    log(f"listening on http://127.0.0.1:{server.server_address[1]}")
    return server.serve_forever()


if __name__ == "__main__":
    main()

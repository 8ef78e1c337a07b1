"""The stand-in server with the ways of ik_llama.cpp. Its text and its speeds are synthetic.

Its help is indented and ends in failure, its log hides its port, its /completion gives no token
ids, and its `ignore_eos` bans one of two end tokens. Its probabilities count the unlisted
tokens twice. Its llama-bench has -gp and no JSONL.
"""

import json
import math
import sys
import threading
import time
from pathlib import Path

from tests.support import stand_in_server as plain
from tests.support.stand_in_server import log, option, text_of

HELP = f"""\
usage: stand-in [options]

general:

  -h,    --help, --usage          show this text
         --version                show the version
  -m,    --model FNAME            the weights
  -md,   --model-draft FNAME      the drafter's weights
  -t,    --threads N              threads (default: 2)
  -c,    --ctx-size N             tokens of context
  -np,   --parallel N             slots
  -ctx-ckpt N, --ctx-checkpoints N
{"":34}checkpoints in a slot
  -no-fa, --no-flash-attn         without flash attention
  -fa,   --flash-attn (auto|on|off|0|1)
{"":34}flash attention (default: on)
  -ser,  --smart-expert-reduction use fewer experts (default: -1,0)
  -mla,  --mla-use                the kind of latent attention (default: 3)
  -rtr,  --run-time-repack        repack while loading
  -ot,   --override-tensor NAME   where tensors go
  -draft, --draft-params          more flags for the drafter
  -rea,  --reasoning              [on|off|auto]Whether to think
         --jinja                  run the model's template
  -ngl,  --gpu-layers N           layers on the card
  -dev,  --device dev1,dev2       cards to use
  --spec-type SPEC[:k=v,...]      one stage; repeat it for two.
{"":34}types: none, draft, mtp, ngram-mod, suffix
{"":34}for example:
{"":44}--spec-type mtp:n_max=1

server:

         --host HOST              where to listen
         --port PORT              the port
         --webui NAME             which pages to serve:
{"":34}- none: disable them
         --no-slots               hide the slots

another program:

  -m,    --model                  listed again
"""
BENCH_HELP = """\
usage: stand-in [options]
  -gp <pp,tg>                         (default: )
  -t, --threads <n>                   (default: 2)
  -ngl, --n-gpu-layers <n>            (default: 999)
  -rtr, --run-time-repack <0|1>       (default: 0)
  -ot, --override-tensor pattern      (default: none)
  -o, --output <csv|json|md|sql>      (default: md)
"""
END_OF_TEXT, END_OF_TURN = 2, 3


def install(folder):
    """Make `folder` a `bin` source."""
    folder.mkdir(parents=True, exist_ok=True)
    root = str(Path(__file__).parents[2])
    for program in (folder / "llama-server", folder / "llama-bench"):
        program.write_text(
            f"#!{sys.executable} -IS\nimport sys\nsys.path.insert(0, {root!r})\n"
            f"from {__name__} import main\nsys.exit(main())\n"
        )
        program.chmod(0o755)
    return folder


class Handler(plain.Handler):
    def get(self):
        if self.path != "/props":
            return super().get()
        settings = {"n_ctx": int(option("--ctx-size")), "ignore_eos": False, "logit_bias": []}
        return self.answer({"default_generation_settings": settings})

    def post(self, body):
        if body.get("ignore_eos") and [END_OF_TURN, False] not in body.get("logit_bias", ()):
            body["n_predict"] = min(body["n_predict"], 3)
        if self.path == "/completion" and plain.FAULT == "splits_characters":
            self.begin(200)
            self.event(plain.final_event(body, self.tps, 1, "limit", 0))
            # It never closes a stream whose first event is its last.
            return self.rfile.read()
        if self.path == "/v1/completions":
            self.begin(200)
            return [plain.Handler.event(self, each) for each in text_completion(body)]
        if self.path == "/completion" and not body.get("stream"):
            return self.answer({"content": plain.whole_reply(body)["content"]})
        return super().post(body)

    def event(self, body):
        tokens = body.pop("tokens")
        if body["stop"]:
            body[f"stopped_{body.pop('stop_type')}"] = True
            body["generation_settings"] = {"logit_bias": [[END_OF_TEXT, None]]}
            del body["timings"]["cache_n"]
            if option("--model-draft") and option("--spec-type", "").startswith("draft"):
                body["timings"] |= {"draft_n": 4, "draft_n_accepted": 2}
            return super().event(body)
        for token in tokens:
            super().event(body | {"content": text_of([token])})
        return None


def text_completion(body):
    for number, each in enumerate(plain.whole_reply(body)["completion_probabilities"], start=1):
        top = each["top_logprobs"][: body["n_probs"]]
        total = math.log(2 - sum(math.exp(token["logprob"]) for token in top))
        each["top_logprobs"] = [token | {"logprob": token["logprob"] - total} for token in top]
        listed = {"content": [each | {"bytes": [each["id"]]}]}
        choice = {"text": text_of([each["id"]]), "logprobs": listed}
        yield {"choices": [choice], "timings": {"predicted_n": number}}
    yield {"choices": [{"text": "", "finish_reason": "length"}]}


def complaint():
    if not option("-rtr", "-").startswith("-"):
        return f"error: unknown argument: {option('-rtr')}"
    return None if option("-mla", "0").isdecimal() else "stoi"


def bench(tps):
    depth, _, after = option("-gp", "").partition(",")
    prompt, tokens = int(depth or option("--n-prompt")), int(after or option("--n-gen"))
    ns = [round((tokens or prompt) * 1e9 / tps)] * int(option("--repetitions"))
    # Nothing has warmed its first prompt.
    ns[0] *= 1 if tokens else 3
    log("llama_init_from_model: graph splits = 1")
    # Long enough for the guards to see it on a synthetic card.
    time.sleep(0.2)
    test = f"tg{tokens}@pp{prompt}" if depth else f"tg{tokens}" if tokens else f"pp{prompt}"
    row = {"build_commit": "synthetic", "n_prompt": prompt, "n_gen": tokens, "test": test}
    row |= {"samples_ns": ns, "samples_ts": [tps] * len(ns)}
    fields = ",\n".join(f'    "{name}": {json.dumps(value)}' for name, value in row.items())
    log(f"[\n  {{\n{fields}\n  }}\n]")


def main():
    is_bench = sys.argv[0].endswith("llama-bench")
    if "--help" in sys.argv:
        print(BENCH_HELP if is_bench else HELP)
        return int(not is_bench)
    if said := complaint():
        print(f"{said}\n{HELP}")
        return 1
    if "--version" in sys.argv:
        return 0
    for token in (END_OF_TEXT, END_OF_TURN):
        log(f"print_info: EOG token = {token} '<end>'")
    device = option("--device", "none")
    place = "CPU" if device == "none" or plain.FAULT == "runs_on_cpu" else device
    log(f"{place}: using device {place} - 1000 MiB free")
    if device != "none":
        log("llm_load_tensors: offloaded 3/3 layers to GPU")
    log(f"llm_load_tensors: {place:>10} buffer size =     0.50 MiB")
    Handler.tps = plain.Handler.tps = plain.steer("TPS", 1000)
    if is_bench:
        return bench(Handler.tps)
    Handler.slots = threading.Semaphore(int(option("--parallel", 1)))
    server = plain.Listener((option("--host"), 0), Handler)
    log('INFO [main] HTTP server listening | port="0"')
    return server.serve_forever()

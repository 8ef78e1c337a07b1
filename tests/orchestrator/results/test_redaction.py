import pytest

from agents.protocol.attempt import Setting
from agents.protocol.devices import Device
from orchestrator.results.differences import Difference
from orchestrator.results.redaction import redacted

HUB_TOKEN = "hf_" + "a1B2" * 8


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("-m /home/ada/models/a.gguf", "-m ~/models/a.gguf"),
        ("PATH=/usr/bin:/home/ada/bin:/root/bin", "PATH=/usr/bin:~/bin:~/bin"),
        ("-I/home/ada/include", "-I~/include"),
        ("'/Users/ada.l/x' /nfs/home/bo/y ~cy/z", "'~/x' ~/y ~/z"),
        (r"C:\Users\ada\a.gguf", r"~\a.gguf"),
        ("/srv/people/ada/.cache/paddock/b", "~/.cache/paddock/b"),
        (
            "/home/ada/a /mnt/ada/b /tmp/of-ada/c /data/ada",
            "~/a /mnt/USER/b /tmp/of-USER/c /data/USER",
        ),
        ("/home/ada/a ada@hardware:llama.cpp", "~/a USER@hardware:llama.cpp"),
        ("env DB_PASSWORD=hunter2222 run", "env DB_PASSWORD=REDACTED run"),
        ("Authorization: Basic YWRhOnB3ZA==", "Authorization: Basic REDACTED"),
        ("USER=ada", "USER=USER"),
        ("Authorization: Bearer abc12345", "Authorization: Bearer REDACTED"),
        ("postgresql://ada:pw@db/x", "postgresql://REDACTED@db/x"),
        ("https://x.example/a?sig=abc&n=1", "https://x.example/a?sig=REDACTED&n=1"),
        (f"using {HUB_TOKEN}.", "using REDACTED."),
    ],
)
def test_private_text_is_left_out(private, public):
    assert redacted(private) == public
    assert redacted(public) == public


@pytest.mark.parametrize(
    "text",
    [
        "mixed: {suite: mixed, tokens: 256}",
        "print_info: EOS token             = 2 '<|im_end|>'",
        "--override-kv tokenizer.ggml.add_bos_token=bool:false --cache-type-k q8_0",
        "GGML_SECOND_PASS=1",
        "load: control token: 151660 '<|fim_middle|>' is not marked as EOG",
        "two-pass: sorted(rows, sort_key=length)",
        "first-token: 46.9 t/s; the secret: a larger batch",
        "The key: a token is a word.",
        "ssh://git@example.org/llama.cpp /opt/rocm/lib /rootfs/a ~/.cache/paddock ~5 t/s",
    ],
)
def test_what_a_reader_needs_is_kept(text):
    assert redacted(text) == text


def test_a_user_called_max_does_not_rename_a_flag_or_a_public_fork():
    text = "dflash/spec-draft-n-max=2 --spec-draft-n-max 2 https://example.org/max/llama.cpp"
    assert redacted(text, "/home/max/a.gguf") == text


def test_what_one_field_reveals_is_left_out_of_the_others():
    card = Device(id="cpu-ada-desktop", host="ada-desktop", model="M", backend="cpu", arch="x")
    setting = Setting(
        devices=(card,),
        command=("/home/ada/llama-server", "-m", "/mnt/ada/a.gguf"),
        env={"HUB_SECRET": "open sesame", "THREADS": "2"},
    )
    public, log = redacted((setting, "sent open sesame from ada-desktop"))
    assert public.command == ("~/llama-server", "-m", "/mnt/USER/a.gguf")
    assert public.env == {"HUB_SECRET": "REDACTED", "THREADS": "2"}
    assert (public.devices[0].id, log) == ("cpu-USER-desktop", "sent REDACTED from USER-desktop")


def test_this_home_is_left_out_wherever_it_is(monkeypatch):
    monkeypatch.setenv("HOME", "/srv/lab7")
    assert redacted("/srv/lab7/a /srv/lab70/a") == "~/a /srv/lab70/a"


def test_a_secret_that_only_a_beaten_config_had_is_left_out():
    change = Difference(part="environment", name="env TOKEN", before="abc", after=None)
    assert redacted(change).words == "env TOKEN: REDACTED → unset"

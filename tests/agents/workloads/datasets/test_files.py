"""Every row here is synthetic, in the shape of the set that the test names."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.system.errors import InputError
from agents.workloads.datasets.reading import SAMPLE_SETS, Reading, read_dataset
from agents.workloads.scoring.score import is_correct
from tests.agents.workloads.scoring.test_sandbox import confinement, needs_confinement  # noqa: F401


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def parquet(rows):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), sink, row_group_size=3)
    return sink.getvalue()


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


CONTAINERS = {
    "set.json": lambda rows: json.dumps(rows, indent=2).encode(),
    "wrapped.json": lambda rows: json.dumps({"version": 1, "data": rows}).encode(),
    "set.jsonl.gz": lambda rows: gzip.compress(jsonl(rows), mtime=0),
    "set.parquet": parquet,
    "no-ending": jsonl,
}


@pytest.fixture
def read(tmp_path):
    def problems_in(name, content, **reading):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(tmp_path / name, Reading(**reading)).problems

    return problems_in


def rows_of(sample):
    return [json.loads(line) for line in SAMPLE_SETS[sample].read_text().splitlines()]


@pytest.mark.parametrize("sample", SAMPLE_SETS)
def test_a_set_reads_the_same_from_every_container(read, sample):
    rows = rows_of(sample)
    expected = read_dataset(SAMPLE_SETS[sample], Reading()).problems
    assert len(expected) == len(rows)
    for name, write in CONTAINERS.items():
        assert read(name, write(rows)) == expected, name


def test_gsm8k_keeps_only_the_final_number(read):
    rows = [{"question": "How many?", "answer": "2*540=<<2*540=1080>>1080\n#### 1,080"}]
    [problem] = read("test.jsonl", jsonl(rows))
    assert (problem.scorer, problem.answer, problem.prompt_class) == ("number", "1,080", "math")
    assert problem.prompt.startswith("How many?\n") and "1080" not in problem.prompt


def test_math_500_asks_for_a_box(read):
    rows = [{"problem": "Half?", "solution": "s", "answer": r"\frac{1}{2}", "unique_id": "test/1"}]
    [problem] = read("test.jsonl", jsonl(rows))
    assert (problem.id, problem.scorer, problem.answer) == ("test/1", "math", r"\frac{1}{2}")
    assert r"\boxed" in problem.prompt


def test_of_all_mbpp_only_the_test_split_is_used(read):
    rows = [{"task_id": n, "text": f"Task {n}", "test_list": ["assert f()"]} for n in range(1, 975)]
    problems = read("mbpp.jsonl", jsonl(rows))
    assert [problem.id for problem in problems] == [str(n) for n in range(11, 511)]
    assert "assert f()" in problems[0].prompt
    assert len(read("train.jsonl", jsonl(rows[600:]))) == 374


def test_mt_bench_gives_its_first_turn_in_both_of_its_shapes(read):
    original = [{"question_id": 81, "category": "writing", "turns": ["First", "Second"]}]
    on_hub = [{"prompt_id": 81, "category": "writing", "prompt": ["First", "Second"]}]
    [problem] = read("question.jsonl", jsonl(original))
    assert (problem.prompt, problem.prompt_class, problem.scorer) == ("First", "writing", None)
    assert read("train.parquet", parquet(on_hub)) == (problem,)


@needs_confinement
@pytest.mark.parametrize(
    ("sample", "column"),
    [
        ("sample-math", "answer"),
        ("sample-code", "code"),
        ("sample-functions", "canonical_solution"),
    ],
)
def test_the_samples_own_solutions_are_right_and_a_neighbours_is_not(sample, column):
    problems = read_dataset(SAMPLE_SETS[sample], Reading()).problems
    solutions = [row[column] for row in rows_of(sample)]
    assert all(map(is_correct, problems, solutions))
    assert not is_correct(problems[0], solutions[1])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.csv", 'Category,Prompt\r\nChat.,"Café, please"\r\n,\r\ncode,Sort\r\n'),
        ("p.csv", "My prompts;\n;\n prompt ;class;\nCafé, please;chat;\nSort;code;\n"),
        ("p.csv", "\ufeffsep=;\nprompt;class\nCafé, please;chat\nprompt;class\nSort;code"),
        ("p.csv", "prompt;class\nCafé, please;chat\nSort;code".encode("cp1252")),
        ("p.txt", "prompt\tclass\r\nCafé, please\tchat\r\nSort\tcode\r\n".encode("utf-16")),
        ("p.jsonl", '{"text": "Café, please", "class": "chat"}\n\n{"text":"Sort","class":"code"}'),
        (
            "p.json",
            '[{"messages": [{"role": "system", "content": "Be brief"}, {"role": "user", "content":'
            ' "Caf\\u00e9, please"}], "class": "chat"},'
            '{"messages": [{"from": "human", "value": "Sort"}], "class": "code"}]',
        ),
    ],
)
def test_prompts_as_people_save_them(read, name, content):
    found = [(problem.prompt, problem.prompt_class) for problem in read(name, content)]
    assert found == [("Café, please", "chat"), ("Sort", "code")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.txt", "Hello, you\n\nBye\n"),
        ("p.csv", "prompt\nHello, you\nBye\n"),
        ("p.csv", "```csv\nprompt\nHello, you\nBye\n```\n"),
        ("p.json", '["Hello, you", "Bye"]'),
        ("p.json", '{"prompts": ["Hello, you", "Bye"]}'),
    ],
)
def test_bare_prompts(read, name, content):
    assert [problem.prompt for problem in read(name, content)] == ["Hello, you", "Bye"]


def test_own_answers_are_scored_as_numbers_or_only_when_asked(read):
    assert read("a.csv", "q,answer\n2+2?,4\n", column="Q")[0].scorer == "number"
    assert read("a.csv", "prompt,answer\nCapital?,Paris\n")[0].scorer is None
    assert read("a.csv", "prompt,answer\nCapital?,Paris\n", score=True)[0].scorer == "math"


def test_a_decimal_comma_is_read_where_semicolons_part_the_cells(read):
    half, text = read("a.csv", "prompt;answer\nHalf of -9?;-4,5\n1,5;7\n")
    assert (half.answer, text.prompt) == ("-4.5", "1,5")
    assert read("a.csv", 'prompt,answer\nMany?,"1,500"\n')[0].answer == "1,500"
    with pytest.raises(InputError, match=r"a\.csv:2: .* Write it as 1500 or 1\.500"):
        read("a.csv", "prompt;answer\nMany?;1,500\n")


def test_an_instruction_keeps_the_text_that_it_is_about(read):
    [problem] = read("a.json", '[{"instruction": "Translate", "input": "Hello", "output": "x"}]')
    assert problem.prompt == "Translate\n\nHello"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.jsonl", '{"prompt": "a"}\n{"prompt": "b', "p.jsonl:2: not valid JSON"),
        ("p.jsonl", '{"prompt": "a"}\n\n{"prompt": " "}', 'p.jsonl:3: "prompt" is empty'),
        ("p.jsonl", '{"prompt": "a"}\n{"promt": "b"}', 'p.jsonl:2: has no "prompt", only: promt'),
        ("p.jsonl", '{"prompt": "a", "prompt": "b"}', "same key twice"),
        ("p.jsonl", '{"prompt": "\\ud800"}', "not a character"),
        ("p.jsonl", '{"prompt": ["a", "b"]}', "one piece of text"),
        ("p.jsonl", '{"title": "a"}', "its columns are title"),
        ("p.json", "[]", "holds no prompts"),
        ("p.csv", "", "holds no prompts"),
        ("p.json", '[\n"a",\n]', "Remove the comma"),
        (
            "p.csv",
            "prompt;answer\na;1\nb;12 kg\n",
            'p.csv:3: the answer "12 kg" is no plain number',
        ),
        ("p.csv", "Tell a joke\nTell another\n", 'it begins "Tell a joke"'),
        ("p.csv", "class,prompt\nchat,Hello, you\n", "p.csv:2: has 3 cells"),
        ("p.csv", 'class,prompt\na,b\nchat,"Hello\ncode,Sort\n', "p.csv:3: its quotes do not pair"),
        ("p.jsonl.gz", gzip.compress(b'{"prompt": "a"}', mtime=0)[:-6], "cut-off gzip"),
        ("p.parquet", parquet([{"prompt": "a"}])[:-9], "can't be read as Parquet"),
        ("p.parquet", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("p.jsonl", '{"prompt": "f", "test_list": []}', "any code would pass"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(read, name, content, message):
    with pytest.raises(InputError) as error:
        read(name, content)
    assert message in str(error.value)


REUSES_ITS_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
PROMPT = st.text(st.sampled_from("ab é日\"',;|\t\n\\{}#\u2028"), max_size=12).map(
    lambda t: f"<{t}>"
)


@REUSES_ITS_FOLDER
@given(st.lists(PROMPT, min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_prompt_comes_back_as_it_was_written(read, prompts, delimiter):
    rows = [{"class": "c", "prompt": prompt} for prompt in prompts]
    for name, content in (("p.csv", as_csv(rows, delimiter=delimiter)), ("p.jsonl", jsonl(rows))):
        assert [problem.prompt for problem in read(name, content)] == prompts


FILES = [("p.csv", as_csv(rows_of("sample-math")[:2]))]
FILES += [(name, w(rows_of(s)[:2])) for name, w in CONTAINERS.items() for s in SAMPLE_SETS]


@settings(REUSES_ITS_FOLDER, max_examples=300)
@given(st.sampled_from(FILES), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(read, file, share, cut, inserted):
    name, content = file
    at = int(share * len(content))
    try:
        problems = read(name, content[:at] + inserted + content[at + cut :])
    except InputError as error:
        assert name in str(error)
    else:
        assert all(problem.prompt.strip() and problem.id for problem in problems)

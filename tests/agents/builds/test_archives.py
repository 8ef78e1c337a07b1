import hashlib
import shutil
import stat
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from agents.builds.checkouts import check_out, fetch_source, source_is_cached
from agents.builds.pinning import pin_archive, pin_pypi
from agents.builds.unpacking import unpack
from agents.protocol.builds import BuildRequest, CherryPick, GitSource, Patch, source_identity
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, build, run, write

COMMIT = "c0ffee" + "0" * 34


def sdist(tmp_path, kind="gztar"):
    """Synthetic, laid out as llama-cpp-python is."""
    top = write(tmp_path / "packed/tiny-1.0", {"CMakeLists.txt": "", ".git/sub/HEAD": COMMIT})
    write(top / "vendor/llama.cpp", FILES | {".git": "gitdir: ../../.git/sub\n"})
    path = Path(shutil.make_archive(str(tmp_path / "site/tiny-1.0"), kind, top.parent))
    return path, hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def index(tmp_path, monkeypatch):
    path, sha256 = sdist(tmp_path)
    page = f'<a href="../../{path.name}#sha256={sha256}">{path.name}</a>'
    write(path.parent, {"simple/tiny/index.html": page})
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=path.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:s3cret@{address}/simple/")
        yield f"http://{address}/{path.name}", sha256, asked
        server.shutdown()


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar", "zip"])
def test_llama_cpp_is_found_inside_an_archive(tmp_path, kind):
    path, sha256 = sdist(tmp_path, kind)
    source = pin_archive(str(path), sha256)
    path.unlink()

    assert check_out(BuildRequest(source=source), tmp_path / "out", Progress()) == COMMIT
    assert {p.name for p in (tmp_path / "out").iterdir()} == {n.split("/")[0] for n in FILES}


def test_an_archive_with_another_checksum_is_refused(tmp_path):
    path, sha256 = sdist(tmp_path)

    with pytest.raises(InputError, match=f"has sha256 {sha256}"):
        pin_archive(str(path), "0" * 64)


def test_a_release_is_looked_up_once_and_shares_its_build_with_the_same_archive(index):
    url, sha256, asked = index
    source = pin_pypi("tiny", "1.0", None, Progress())
    assert (source.sha256, source_is_cached(source)) == (sha256, False)
    built = build(source)
    asked.clear()

    assert run(built) == ["one"]
    assert pin_pypi("tiny", "1.0", None, Progress()) == source
    assert build(pin_archive(url, sha256)) == built
    assert asked == []


def test_an_archive_is_downloaded_only_when_it_is_needed(index):
    url, sha256, asked = index
    source = pin_archive(url, sha256)
    assert asked == []

    fetch_source(source, Progress())
    assert source_is_cached(source)


@pytest.mark.parametrize(
    ("release", "complaint"),
    [
        (("tinny", "1.0", None), "no project"),
        (("tiny", "2.0", None), "last listed: 1.0"),
        (("tiny", "1.0", "0" * 64), "Check the version and the checksum"),
    ],
)
def test_a_wrong_release_is_explained_without_the_indexs_password(index, release, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        fetch_source(pin_pypi(*release, Progress()), Progress())

    assert "s3cret" not in str(refusal.value)


LEADING_OUTSIDE = pytest.mark.parametrize(
    "members",
    [
        {"../escaped": None},
        {"{tmp}/escaped": None},
        {"up": ".."},
        {"up": "..", "up/escaped": "anything"},
        {"a": "b/..", "b": "."},
    ],
)


@LEADING_OUTSIDE
def test_a_tar_cannot_reach_outside_its_folder(tmp_path, members):
    with tarfile.open(tmp_path / "bad.tar", "w") as tar:
        for name, target in members.items():
            member = tarfile.TarInfo(name.format(tmp=tmp_path))
            if target:
                member.type, member.linkname = tarfile.SYMTYPE, target
            tar.addfile(member)

    with pytest.raises(InputError, match="outside the archive"):
        unpack(tmp_path / "bad.tar", tmp_path / "out", "bad.tar", Progress())
    assert {path.name for path in tmp_path.iterdir()} == {"bad.tar", "out"}


@LEADING_OUTSIDE
def test_a_zip_cannot_reach_outside_its_folder(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as zipped:
        for name, target in members.items():
            member = zipfile.ZipInfo(name.format(tmp=tmp_path))
            member.external_attr = (stat.S_IFLNK if target else stat.S_IFREG) << 16
            zipped.writestr(member, target or "")

    with pytest.raises(InputError, match="outside the archive"):
        unpack(tmp_path / "bad.zip", tmp_path / "out", "bad.zip", Progress())
    assert {path.name for path in tmp_path.iterdir()} == {"bad.zip", "out"}


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE], ids=["soft", "hard"])
@pytest.mark.parametrize(
    ("target", "written"), [("../mine", "link"), ("{tmp}/mine", "link"), ("..", "link/mine")]
)
def test_no_file_is_written_through_a_link(tmp_path, kind, target, written):
    (tmp_path / "mine").write_text("untouched")
    with tarfile.open(tmp_path / "bad.tar", "w") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = kind, target.format(tmp=tmp_path)
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo(written))

    with pytest.raises(PaddockError, match=r"bad\.tar"):
        unpack(tmp_path / "bad.tar", tmp_path / "out", "bad.tar", Progress())
    assert (tmp_path / "mine").read_text() == "untouched"
    assert {path.name for path in tmp_path.iterdir()} == {"bad.tar", "out", "mine"}


def test_a_web_page_saved_as_an_archive_is_called_what_it_is(tmp_path):
    page = write(tmp_path, {"page.tar.gz": "<html>Sign in</html>"}) / "page.tar.gz"

    with pytest.raises(InputError, match="not a tar"):
        unpack(page, tmp_path / "out", page.name, Progress())


def test_a_sources_identity_is_its_content_in_the_form_that_fingerprints_hold():
    picks = (CherryPick(url="elsewhere", commit="b" * 40),)
    source = GitSource(url="somewhere", ref="master", commit="a" * 40, cherry_picks=picks)

    assert source_identity(BuildRequest(source=source, patches=(Patch(name="x", text="abc"),))) == {
        "commit": "a" * 40,
        "cherry_picks": ["b" * 40],
        "patches": ["ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
    }

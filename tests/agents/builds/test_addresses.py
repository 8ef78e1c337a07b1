import pytest

from agents.builds.addresses import archive_address, git_address
from agents.system.errors import InputError


@pytest.mark.parametrize(
    "url", ["https://example.invalid/a", "git@example.invalid:a/b", "ssh://git@example.invalid/a"]
)
def test_ordinary_git_addresses_are_kept(url):
    assert git_address(url) == url


@pytest.mark.parametrize("url", ["--upload-pack=true", "ext::true", "ssh://-oOption/a", ""])
def test_what_git_would_read_as_an_option_or_command_is_refused(url):
    with pytest.raises(InputError, match="neither a git URL"):
        git_address(url)


@pytest.mark.parametrize("check", [git_address, archive_address])
@pytest.mark.parametrize("url", ["me:s3cret@h.invalid/a", "s3cret@h.invalid/a", "h/a?token=s3cret"])
def test_credentials_are_refused_without_being_repeated(check, url):
    with pytest.raises(InputError, match="password or token") as refusal:
        check(f"https://{url}")

    assert "s3cret" not in str(refusal.value)

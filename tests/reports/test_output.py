"""A file is replaced whole or not at all."""

import errno

import pytest

from crawler.errors import CrawlError, UsageError
from crawler.reports.output import output


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "products.csv").write_text("old")
    return path


def test_the_old_file_stands_until_the_new_one_is_whole(old):
    old.chmod(0o640)
    with output(str(old)) as file:
        file.write(b"new")
        file.flush()
        assert old.read_text() == "old"
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o640)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space left on device"), CrawlError)],
)
def test_a_fault_leaves_the_old_file_and_no_draft(old, fault, raised):
    with pytest.raises(raised), output(str(old)) as file:
        file.write(b"half")
        raise fault
    assert [(path, path.read_text()) for path in old.parent.iterdir()] == [(old, "old")]


def test_a_link_is_written_through(old):
    (link := old.with_name("latest.csv")).symlink_to(old)
    with output(str(link)) as file:
        file.write(b"new")
    assert link.is_symlink() and old.read_text() == "new"


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "it is a folder"), ("no/a.csv", "does not exist"), ("products.csv/a", "Not a directory")]
)
def test_an_unwritable_file_is_refused_with_the_cause(old, name, cause):
    with pytest.raises(UsageError, match=cause), output(str(old.parent / name)):
        pass

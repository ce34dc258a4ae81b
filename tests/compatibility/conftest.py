import pytest

from tests.support.release import running_release, unpack_release


@pytest.fixture(scope="session")
def release_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    if not unpack_release(folder):
        pytest.skip("this clone lacks the release's commit")
    return folder


@pytest.fixture
def release(release_folder):
    with running_release(release_folder) as attempt:
        yield attempt

import signal

import pytest

# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def audited():
    from boundkit.papers.audit import audit

    return audit()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process takes every test of the audit, so that the audit runs once."""
    for item in items:
        if "audited" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("audit"))

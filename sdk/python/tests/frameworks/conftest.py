import pytest
import vouchgate


@pytest.fixture
def guard(policy):
    with vouchgate.Guard(policy=policy) as guard:
        yield guard

import pytest

from .kit import BUILDERS


@pytest.fixture(params=BUILDERS, ids=lambda builder: builder.__name__)
def build(request):
    """Each of the four components in turn."""
    return request.param

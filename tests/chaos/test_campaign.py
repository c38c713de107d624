import pytest

from tests.chaos.campaign import run_campaign


@pytest.mark.timeout(400)
@pytest.mark.long
def test_one_fault_of_each_kind_loses_and_doubles_nothing(tmp_path):
    audited = run_campaign(tmp_path, faults=7, readings=10_000, tags=20, seed=1)

    assert (audited["kill_gateway"], audited["readings"], audited["sos"]) == (1, 10_000, 10)

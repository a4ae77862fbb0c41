"""Allowing and denying findings, and writing them as SARIF."""

import json
import pickle

import numpy as np
import pytest

import warpsmith

TWO_TYPOS = ".entry first() {\n  rett;\n}\n.entry second() {\n  rett;\n}\n"
RACY = """
.version 8.0
.target sm_90a
.address_size 64
.entry racy(.param .u64 p) {
  .shared .u32 cell;
  .reg .b32 t;
  .reg .b64 out;
  mov.u32 t, %tid.x;
  st.shared.u32 [cell], t;
  ld.param.u64 out, [p];
  st.global.u32 [out], 7;
}
"""
RACY_SIGNATURE = {
    "kernel": "racy",
    "tensors": [{"name": "out", "direction": "output", "dtype": "s32", "shape": [1]}],
    "parameters": [{"pointer": "out"}],
    "grid": [1],
    "block": [64, 1, 1],
}


@pytest.fixture(autouse=True)
def no_rules_afterwards():
    yield
    warpsmith.set_finding_rules()


def kernels_with_findings(**rules):
    return [found.kernel for found in warpsmith.check(TWO_TYPOS, target="sm_80", **rules)]


def test_check_drops_the_findings_that_are_allowed():
    assert kernels_with_findings() == ["first", "second"]
    assert kernels_with_findings(allow="opcode") == []
    assert kernels_with_findings(allow=["opcode:first", "race"]) == ["second"]


def test_an_unknown_kind_is_refused_with_a_hint():
    with pytest.raises(warpsmith.InputError, match="did you mean 'race'"):
        warpsmith.set_finding_rules(allow="rac")


def test_a_denied_warning_is_an_error():
    text = "v_mul_f32 v0, 2, v0\ns_endpgm\n"
    assert [found.severity for found in warpsmith.check(text, target="gfx942")] == ["warning"]
    assert warpsmith.check(text, target="gfx942", deny="operand")[0].severity == "error"


def test_a_fault_has_its_findings_and_can_be_allowed():
    racy = warpsmith.load(RACY, RACY_SIGNATURE)
    out = np.zeros(1, np.int32)
    with pytest.raises(warpsmith.KernelFault) as raised:
        racy(out=out)
    (finding,) = pickle.loads(pickle.dumps(raised.value)).findings
    assert (finding.kind, finding.kernel, finding.line) == ("race", "racy", 10)

    (result,) = json.loads(warpsmith.to_sarif([finding]))["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("race", "error")
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 10

    out[0] = 0
    warpsmith.set_finding_rules(allow="race:racy")
    racy(out=out)
    assert out[0] == 7


def test_a_load_follows_the_rules_of_the_process():
    faulty = RACY.replace("}", "  bra done;\n  rett;\ndone:\n  ret;\n}")
    with pytest.raises(warpsmith.InputError) as raised:
        warpsmith.load(faulty, RACY_SIGNATURE)
    assert [finding.kind for finding in raised.value.findings] == ["opcode"]
    warpsmith.set_finding_rules(allow="opcode")
    assert isinstance(warpsmith.load(faulty, RACY_SIGNATURE), warpsmith.Kernel)

"""The table that `./dev gpu-table` writes into docs/performance.md."""

import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from gpu_check.machine import ROOT
from gpu_check.report import CheckError, Outcome, Problem, Report, Setup, Status
from gpu_check.table import targets_table, write_into_page

SETUP = Setup("Some <GPU> | 2", "sm_90a", "CUDA 13.0", "13.1.0", "abc123", "0", is_small=False)
PAGE = (ROOT / "docs/performance.md").read_text()


def result(kernel, shape, time_us, baseline_us, problem_set="suite"):
    problem = {"kernel": kernel, "dtype": "bf16", "shape": shape, "set": problem_set}
    return {**problem, "time_us": time_us, "baseline_us": baseline_us, "verified": bool(time_us)}


def report_of(results, unmeasured=(), **data):
    problems = [Problem.of(entry) for entry in [*results, *unmeasured]]
    outcome = Outcome(Status.PASSED, data={"results": results, **data})
    return Report(SETUP, problems, {"all": outcome})


def cell(report, work):
    row = next(line for line in targets_table(report).splitlines() if line.startswith(f"| {work}"))
    return row.split(" | ")[2].removesuffix(" |")


class TableTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.page = Path(folder.name, "performance.md")
        self.page.write_text(PAGE)
        self.gemms = [result("gemm", [1, 1, 1], 10, 9), result("gemm", [2, 2, 2], 10, 16)]

    def test_the_suite_has_a_mean_that_other_shapes_do_not_change(self):
        report = report_of([*self.gemms, result("gemm", [3, 3, 3], 10, 5, "prefill")])
        self.assertEqual(
            cell(report, "`gemm`, the suite"),
            "a geometric mean of 1.20; lowest 0.90, for gemm bf16 1x1x1",
        )
        self.assertEqual(cell(report, "`gemm`, prefill"), "0.50")
        self.assertEqual(cell(report, "`gemm`, decode"), "**not measured**")

    def test_missing_and_wrong_results_are_shown(self):
        wrong, missing = (result("gemm", [size] * 3, None, None) for size in (4, 5))
        text = cell(report_of([*self.gemms, wrong], [missing]), "`gemm`, the suite")
        self.assertIn("**only 2 of 4 problems measured**; **1 with a wrong result**", text)

    def test_row_kernels_count_from_64_mb_and_only_if_they_agree_with_pytorch(self):
        rows = [result("rms_norm", [32, 4096], 1, 2), result("rms_norm", [4096, 4096], 20, 19)]
        pytorch = [{**rows[1], "pytorch_us": 25}]
        self.assertEqual(cell(report_of(rows), "`rms_norm`"), "0.95")
        self.assertEqual(cell(report_of(rows, pytorch=pytorch), "all row kernels"), "1.25")
        differing = report_of(rows, pytorch=pytorch, differs=rows[1:])
        self.assertEqual(cell(differing, "all row kernels"), "**1 with a wrong result**")

    def test_decoding_counts_from_32_mb_of_cache(self):
        report = report_of(
            [
                result("attention_decode", [1, 32, 8, 1, 4096, 128], 10, 1),
                result("attention_decode", [1, 32, 8, 1, 8192, 128], 10, 10),
                result("attention_paged", [8, 32, 8, 1, 8192, 64, 16], 100, 81),
            ]
        )
        self.assertEqual(
            cell(report, "`attention_decode`"),
            "a geometric mean of 0.90; lowest 0.81, for attention_paged bf16 8x32x8x1x8192x64x16",
        )

    def test_tuning_and_launches_are_ratios_within_one_process(self):
        tuned = [{**self.gemms[0], "winner": 1, "trials": [{"time_us": 12}, {"time_us": 8}]}]
        report = report_of(self.gemms[:1], tuned=tuned, launch={"bare_us": 2, "checked_us": 2.2})
        self.assertEqual(cell(report, "the same after"), "1.35")
        self.assertEqual(cell(report, "the host's time for `Kernel"), "1.10 (2.2 us)")

    def test_only_the_table_changes_and_it_names_the_machine(self):
        for newline in ("\n", "\r\n"):
            self.page.write_bytes(PAGE.replace("\n", newline).encode())
            report = report_of(self.gemms)
            write_into_page(report, self.page)
            write_into_page(report, self.page)
            text = self.page.read_bytes().decode()
            self.assertEqual(text.count("\n"), PAGE.count("\n"))
            self.assertEqual(text.count(newline), PAGE.count("\n"))
            self.assertIn(r"Some \<GPU\> \| 2 (sm_90a), driver for CUDA 13.0, cuBLAS 13.1.0", text)
            self.assertIn("commit abc123", text)

    def test_figures_that_are_not_a_real_gpus_are_refused(self):
        for setup, reason in (
            (replace(SETUP, device="Stand-in GPU"), "stand-in"),
            (replace(SETUP, is_small=True), "--small"),
        ):
            with self.assertRaisesRegex(CheckError, reason):
                write_into_page(replace(report_of(self.gemms), setup=setup), self.page)
        with self.assertRaisesRegex(CheckError, "no result"):
            write_into_page(report_of([]), self.page)
        self.assertEqual(self.page.read_text(), PAGE)

    def test_the_page_has_a_row_for_each_target(self):
        for row in targets_table(None).splitlines()[2:]:
            self.assertIn(row.removesuffix("**not measured** |"), PAGE)

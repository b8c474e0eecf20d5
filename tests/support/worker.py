"""Usage: python3 -m support.worker RESULTS TEST...

Runs unittest tests for the runner, and writes each one's outcome and its reason to RESULTS as JSON.
"""

import json
import sys
import unittest


def outcomes(names):
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromNames(names).run(result)
    found = {name: ("ok", "") for name in names}
    surprises = [(test, "it was expected to fail") for test in result.unexpectedSuccesses]
    for outcome, cases in (
        ("skip", result.skipped + result.expectedFailures),
        ("FAIL", result.failures + result.errors + surprises),
    ):
        for test, reason in cases:
            # A subtest speaks for its test, and a class's or module's fixture for all of them.
            name = getattr(test, "test_case", test).id()
            for affected in [name] if name in found else names:
                earlier = found[affected][1] if found[affected][0] == outcome else ""
                found[affected] = outcome, reason if outcome == "skip" else f"{earlier}{test}\n{reason}"
    return found


if __name__ == "__main__":
    with open(sys.argv[1], "w") as results:
        json.dump(outcomes(sys.argv[2:]), results)

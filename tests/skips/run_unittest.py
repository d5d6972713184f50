"""Run unittest with these arguments, and add its skips to the file that VARVE_SKIPS names."""

import os
import sys
import unittest

if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    result = unittest.main(module=None, exit=False, verbosity=2).result
    with open(os.environ["VARVE_SKIPS"], "a") as skips:
        skips.writelines(f"{test.id()}: {' '.join(reason.split())}\n" for test, reason in result.skipped)
    sys.exit(0 if result.wasSuccessful() and (result.testsRun or result.skipped) else 1)

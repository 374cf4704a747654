import subprocess
import sys

PROGRAM = """
import threading
import weakref
from service.collector import tune_collector

class Batch: ...

tune_collector()
batch, freed = Batch(), threading.Event()
batch.cycle = batch
weakref.finalize(batch, freed.set)
del batch
assert freed.wait(60)
"""


def test_a_cycle_is_freed_though_few_objects_are_made():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)

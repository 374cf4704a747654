"""Faults on real servers, with every bucket compared with an independent count. Start at `rig.py`."""

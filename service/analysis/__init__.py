"""What the stored counts say: intervals, changes and fitting ranges."""

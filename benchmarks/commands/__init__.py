"""Every command that ends, as a whole process, at three sizes."""

"""The shipped English model, and the recipe that builds it: `python -m models.shipped --data FOLDER`."""

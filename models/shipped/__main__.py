"""Rebuilds the shipped model. Needs the extra `encoders`."""

import argparse
import logging
from pathlib import Path

from platformdirs import user_cache_path

from models.errors import MoodwireError
from models.model_file import SHIPPED, save_model
from models.shipped.recipe import build


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.shipped", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--out", type=Path, default=SHIPPED, help="by default, the shipped model's own file")
    parser.add_argument(
        "--cache",
        type=Path,
        default=user_cache_path("moodwire") / "vectors",
        help="a folder for word vectors",
    )
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("models").setLevel(logging.INFO)
    try:
        model = build(arguments.data, arguments.cache)
        save_model(model, arguments.out)
    except (MoodwireError, OSError) as error:
        parser.exit(1, f"{error}\n")
    print(f"{arguments.out}: version {model.version}, {arguments.out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

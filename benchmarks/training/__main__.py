"""Fits the models to the labelled pages in a folder, writes their weights and prints their accuracy."""

import argparse
import json
import pickle
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from benchmarks.training import corpus, judging, made_up, models
from benchmarks.training.examples import Example, describe
from crawler.products.fitted import Models

_ROOT = Path(__file__).parents[2]
_WEIGHTS = _ROOT / "crawler/products/weights.json"
_CACHE = _ROOT / "build/training"
_MADE_UP_PAGES = 3000


def main() -> None:
    parser = argparse.ArgumentParser(prog="make train", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled pages that docs/accuracy.md describes")
    try:
        pages = corpus.load(parser.parse_args().data)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; docs/accuracy.md says what the folder must hold")
    examples = _described(pages + made_up.pages(_MADE_UP_PAGES))
    folds = models.cross_validated(examples)
    answers = [models.answer(example, fitted) for fitted, held_out in folds for example in held_out]
    final = models.fit_all(examples)
    for each in (final, *(fitted for fitted, _ in folds)):
        judging.set_thresholds(each, answers)
    _write(final)
    print(*judging.report(folds, pages), sep="\n")


def _described(pages: list[corpus.Page]) -> list[Example]:
    """Returns the pages' features, from the cache while neither the pages nor the code that reads them has changed."""
    digest = sha256(repr(pages).encode())
    for file in sorted([*(_ROOT / "crawler/products").rglob("*"), Path(__file__).with_name("examples.py")]):
        if file.suffix in (".py", ".toml"):
            digest.update(file.read_bytes())
    cached = _CACHE / f"{digest.hexdigest()[:16]}.pickle"
    if not cached.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(pickle.dumps([describe(page) for page in pages]))
    examples: list[Example] = pickle.loads(cached.read_bytes())
    return examples


def _write(fitted: Models) -> None:
    """Gives each weight and each tree a line of its own, so that a change can be read."""
    parts = []
    for name, model in asdict(fitted).items():
        trees = ",".join(f"\n{json.dumps(tree)}" for tree in model.pop("trees"))
        parts.append(f'"{name}": {json.dumps(model, indent=0)[:-2]},\n"trees": [{trees}]}}')
    _WEIGHTS.write_text("{" + ",\n".join(parts) + "}\n", encoding="utf-8")


if __name__ == "__main__":
    main()

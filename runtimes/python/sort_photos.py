"""Copy each photo into a folder named after its label, or into `unsure` if its score is low.

python sort_photos.py run.openvino photos/ sorted/ --min-score 0.6
"""

import argparse
import shutil
import sys
from pathlib import Path

from snf_deploy.data.folder import expand_folders
from snf_deploy.errors import InputError, SnfError
from snf_deploy.runtime import Classifier


def sort(classifier: Classifier, photos: Path, out: Path, min_score: float) -> bool:
    """Whether every photo was readable. Subfolders are kept, so photos with equal names stay apart."""
    files, all_read = expand_folders([photos]), True
    out.mkdir()
    for file, result in zip(files, classifier.predict_each(files), strict=True):
        if isinstance(result, InputError):
            print(result, file=sys.stderr)
            all_read = False
            continue
        folder = out / (result.label if result.score >= min_score else "unsure") / file.relative_to(photos).parent
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, folder)
    return all_read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    parser.add_argument("photos", type=Path)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--min-score", type=float, default=0.5)
    arguments = parser.parse_args()
    try:
        sys.exit(0 if sort(Classifier(arguments.bundle), arguments.photos, arguments.out, arguments.min_score) else 2)
    except (SnfError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()

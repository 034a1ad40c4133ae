"""Read raw RGB frames from a camera or a video, and print a line whenever the label changes.

ffmpeg -i /dev/video0 -s 640x480 -f rawvideo -pix_fmt rgb24 - | python watch_video.py run.openvino 640 480
"""

import argparse
import sys

import numpy as np

from snf_deploy.errors import InputError, SnfError
from snf_deploy.runtime import Classifier


def watch(classifier: Classifier, width: int, height: int) -> None:
    size, number, label = height * width * 3, 0, None
    while frame := sys.stdin.buffer.read(size):
        if len(frame) != size:
            raise InputError(f"Frame {number} has {len(frame)} bytes, not {size}. Check the width and height.")
        # One frame at a time, since a batch would wait for frames that have not been taken yet.
        prediction = classifier.predict(np.frombuffer(frame, np.uint8).reshape(height, width, 3))
        if prediction.label != label:
            print(f"{number}\t{prediction.label}\t{prediction.score:.3f}", flush=True)
        number, label = number + 1, prediction.label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle")
    parser.add_argument("width", type=int)
    parser.add_argument("height", type=int)
    arguments = parser.parse_args()
    if min(arguments.width, arguments.height) < 1:
        parser.error("the width and height must be 1 or more")
    try:
        watch(Classifier(arguments.bundle), arguments.width, arguments.height)
    except SnfError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()

"""Reads or writes a video with imageio: use_imageio.py read|write FILE."""

import json
import sys

import imageio
import numpy


def read(path: str) -> None:
    """Prints the metadata, and the top left pixel of every frame and of a few that need a seek."""
    with imageio.get_reader(path, "ffmpeg") as reader:
        meta = reader.get_meta_data()
        report = {key: meta[key] for key in ("size", "source_size", "fps", "duration", "nframes")}
        report["corners"] = [frame[0, 0].tolist() for frame in reader]
        # Each step back starts ffmpeg again, with -ss.
        report["sought"] = [reader.get_data(index)[0, 0].tolist() for index in (75, 74, 25, 24)]
    print(json.dumps(report))


def write(path: str) -> None:
    """Writes 10 red and 10 blue frames, of a height that imageio has ffmpeg round up."""
    with imageio.get_writer(path, "ffmpeg", fps=10) as writer:
        for color in [(255, 0, 0)] * 10 + [(0, 0, 255)] * 10:
            writer.append_data(numpy.full((180, 320, 3), color, numpy.uint8))


if __name__ == "__main__":
    {"read": read, "write": write}[sys.argv[1]](sys.argv[2])

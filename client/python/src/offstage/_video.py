"""Frames streamed to the ffmpeg program, with the arguments of client/cli/video.cpp."""

import contextlib
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from offstage._files import write_whole
from offstage._frame import Frame
from offstage._job import StrPath
from offstage.errors import FileAccessError, InvalidJobError

_CODECS = {
    "mp4": "-c:v libx264 -crf 18 -movflags +faststart",
    "webm": "-c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4",
    "gif": "-loop 0",
}
_FASTEST_GIF = 50


def _arguments(format: str, rate: float, transparent: bool) -> list[str]:
    has_alpha = transparent and format != "mp4"
    filters = "" if has_alpha else "split[a][b];[a]lutrgb=255:255:255:255[white];[white][b]overlay=format=rgb,"
    codec = _CODECS[format]
    if format == "gif":
        filters = (f"fps={_FASTEST_GIF}," if rate > _FASTEST_GIF else "") + filters
        filters += "split[c][d];[c]palettegen[palette];[d][palette]paletteuse=dither=bayer:bayer_scale=4"
    else:
        if format == "mp4":
            filters += (
                "split[e][f];[e]scale=ceil(iw/2)*2:ceil(ih/2)*2:flags=neighbor[even];[even][f]overlay=format=rgb,"
            )
        filters += "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,"
        filters += "format=yuva444p,format=yuva420p" if has_alpha else "format=yuv444p,format=yuv420p"
        codec += " -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
    source = f"-f image2pipe -c:v png -framerate {rate} -i pipe:0"
    return f"-nostdin -loglevel error -xerror {source} -vf {filters} {codec} -f {format}".split()


def save_video(frames: Iterable[Frame], path: StrPath, frame_rate: float = 25, *, transparent: bool = False) -> None:
    """Writes the frames' colour as a .mp4, .webm or .gif. Readers never see part of a file.

    They are laid over white, unless they are to stay `transparent` and the format has alpha.
    """
    path = Path(path)
    format = path.suffix.lower()[1:]
    if format not in _CODECS:
        raise InvalidJobError(f'"{path}" must end in .mp4, .webm or .gif')
    if not 0 < frame_rate < 1e6:
        raise InvalidJobError(f"frame_rate is {frame_rate}, but must be above 0 and below a million")
    if not (ffmpeg := shutil.which("ffmpeg")):
        raise FileAccessError("a video needs the ffmpeg program, which is not on PATH: install the package ffmpeg")
    with tempfile.TemporaryDirectory(prefix="offstage-") as folder, tempfile.TemporaryFile() as log:
        made = Path(folder, "file")
        command = [ffmpeg, *_arguments(format, float(frame_rate), transparent), f"file:{made}"]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert process.stdin
        count = 0
        try:
            with contextlib.suppress(BrokenPipeError), process.stdin:
                for frame in frames:
                    count += 1
                    process.stdin.write(frame.png)
            status = process.wait()
        finally:
            process.kill()
            process.wait()
        if count == 0:
            raise InvalidJobError("a video needs at least one frame")
        if status != 0:
            log.seek(0)
            raise FileAccessError(f"ffmpeg could not make the video: {log.read(1000).decode(errors='replace')}")
        write_whole(path, made.read_bytes())

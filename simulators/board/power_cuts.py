"""A board's flash chip with real littlefs on it, and every state in which a power cut could leave it."""

import json
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

BLOCK = 4096
FLASH_BYTES = 2 * 1024 * 1024  # the file system of a stock build on a 4 MB chip
IMPORT = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
import littlefs
sys.path.pop()
"""
SURVEYOR = """
import json
while sys.stdin.readline():
    print(json.dumps(littlefs.survey({image!r})))
"""


@dataclass(frozen=True)
class Cut:
    """After so many whole writes, and perhaps half of the next."""

    writes: int
    is_torn: bool = False


class FlashChip:
    def __init__(self, image: Path, size: int = FLASH_BYTES) -> None:
        self.image, self._journal = image.absolute(), image.absolute().with_suffix(".journal")
        self.mount = f"{IMPORT}outside = littlefs.mount({str(self.image)!r}, {str(self._journal)!r})\n"
        image.write_bytes(b"\xff" * size)
        _run(f"{IMPORT}littlefs.make({str(self.image)!r})")
        self.record()

    def run(self, program: str) -> str:
        """With the chip as its file system, as if typed at the board's prompt."""
        return _run(f"{self.mount}sys.modules['machine'] = sys\n{program}")

    def files(self) -> dict[str, str]:
        """The SHA-256 of each."""
        program = f"{IMPORT}import json\nprint(json.dumps(littlefs.survey({str(self.image)!r})[0]))"
        return dict(json.loads(_run(program)))

    def record(self) -> None:
        """From here on."""
        self._before = self.image.read_bytes()
        self._journal.write_bytes(b"")

    def recording(self) -> "Recording":
        journal, writes, at = self._journal.read_bytes(), [], 0
        while at < len(journal):
            address, size = struct.unpack_from("<II", journal, at)
            writes.append((address, journal[at + 8 : at + 8 + size]))
            at += 8 + size
        return Recording(self._before, writes)


@dataclass(frozen=True)
class Recording:
    before: bytes
    writes: list[tuple[int, bytes]]  # where, and what. An erasing writes a block of ones

    def cuts(self) -> list[Cut]:
        return [Cut(count // 2, is_torn=bool(count % 2)) for count in range(2 * len(self.writes) + 1)]

    def image(self, cut: Cut) -> bytes:
        image = bytearray(self.before)
        for step in self.cuts()[1 : 2 * cut.writes + cut.is_torn + 1]:
            address, data = self._last_write(step)
            image[address : address + len(data)] = data
        return bytes(image)

    def outcomes(self, scratch: Path) -> list[Cut]:
        """The first and the last of each run of cuts that leave the same files.

        The first may have a rename half done, and the last has the most unfinished writing.
        """
        scratch.write_bytes(self.before)
        command = ["micropython", "-c", IMPORT + SURVEYOR.format(image=str(scratch))]
        with (
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as surveyor,
            scratch.open("r+b", buffering=0) as image,
        ):
            assert surveyor.stdin and surveyor.stdout
            cuts, files, blocks_read = self.cuts(), None, []
            ends = {0, len(cuts) - 1}
            for index, cut in enumerate(cuts):
                address, data = self._last_write(cut)
                image.seek(address)
                image.write(data)
                # A block that the last survey never read cannot change what it found.
                if files is None or address // BLOCK in blocks_read:
                    print(file=surveyor.stdin, flush=True)
                    answer = surveyor.stdout.readline()
                    if not answer.startswith("["):
                        raise RuntimeError(f"littlefs cannot read the flash after {cut}")
                    found, blocks_read = json.loads(answer)
                    if files not in (None, found):
                        ends |= {index - 1, index}
                    files = found
        return [cuts[index] for index in sorted(ends)]

    def _last_write(self, cut: Cut) -> tuple[int, bytes]:
        if cut.is_torn:
            address, data = self.writes[cut.writes]
            return address, data[: len(data) // 2]
        return self.writes[cut.writes - 1] if cut.writes else (0, b"")


def _run(program: str) -> str:
    result = subprocess.run(["micropython", "-c", program], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stdout + result.stderr)
    return result.stdout

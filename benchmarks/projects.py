"""The pinned projects that the benchmarks run on. None is in the model's corpus.

The scorers and every threshold are fitted on TUNING. HELD_OUT is only ever measured.
"""

import hashlib
import io
import json
import os
import subprocess
import tarfile
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path
from typing import NamedTuple

from pip._internal.models.index import PyPI

CACHE = Path(__file__).resolve().parent.parent / ".cache"


class Project(NamedTuple):
    language: str
    registry: str  # "pypi" for a source distribution, or "npm"
    name: str
    version: str
    sha256: str  # of the archive; npm checks its own
    folder: str = ""  # the project's root within it

    def root(self) -> Path:
        """Downloads the project the first time. Nothing in it is run."""
        target = CACHE / "projects" / f"{self.name.lstrip('@').replace('/', '-')}-{self.version}"
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            archive = self._from_pypi() if self.registry == "pypi" else self._from_npm()
            with (
                tempfile.TemporaryDirectory(dir=target.parent) as scratch,
                tarfile.open(fileobj=io.BytesIO(archive)) as tar,
            ):
                tar.extractall(scratch, filter="data")
                next(Path(scratch).iterdir()).rename(target)
        return target / self.folder

    def _from_pypi(self) -> bytes:
        """Straight from pip's index, since `pip download` would run the project's build script."""
        page = f"{os.environ.get('PIP_INDEX_URL', PyPI.simple_url).rstrip('/')}/{self.name}/"
        request = urllib.request.Request(page, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
        with urllib.request.urlopen(request) as reply:
            url = next(file["url"] for file in json.load(reply)["files"] if file["hashes"].get("sha256") == self.sha256)
        with urllib.request.urlopen(urllib.parse.urljoin(page, url)) as reply:
            archive: bytes = reply.read()
        if hashlib.sha256(archive).hexdigest() != self.sha256:
            raise SystemExit(f"The download of {self.name} {self.version} is damaged.")
        return archive

    def _from_npm(self) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            command = ["npm", "pack", "--silent", "--ignore-scripts", f"{self.name}@{self.version}"]
            subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            return next(Path(scratch).iterdir()).read_bytes()


# fmt: off
TUNING = [
    Project("python", "pypi", "mkdocs", "1.6.1", "7b432f01d928c084353ab39c57282f29f92136665bdd6abf7c1ec8d822ef86f2"),
    Project("python", "pypi", "nltk", "3.9.1", "87d127bd3de4bd89a4f81265e5fa59cb1b199b27440175370f7417d2bc7ae868"),
    Project("python", "pypi", "paramiko", "3.5.0", "ad11e540da4f55cedda52931f1a3f812a8238a7af7f62a60de538cd80bb28124"),
    Project("python", "pypi", "pymongo", "4.9.2", "3e63535946f5df7848307b9031aa921f82bb0cbe45f9b0c3296f2173f9283eb0"),
    Project("c", "pypi", "hiredis", "3.0.0", "fed8581ae26345dea1f1e0d1a96e05041a727a45e7d8d459164583e23c6ac441",
            "vendor/hiredis"),
    Project("c", "pypi", "psycopg2", "2.9.9", "d1454bde93fb1e224166811694d600e746430c006fbb031ea06ecc2ea41bf156"),
    Project("c", "pypi", "uwsgi", "2.0.28", "79ca1891ef2df14508ab0471ee8c0eb94bd2d51d03f32f90c4bbe557ab1e99d0"),
    Project("java", "npm", "cordova-android", "13.0.0", ""),
    Project("java", "npm", "react-native-svg", "15.8.0", ""),
    Project("java", "npm", "react-native-webrtc", "124.0.4", ""),
]
HELD_OUT = [
    Project("python", "pypi", "beets", "2.0.0", "3b1172b5bc3729e33a6ea4689f7d0236682bf828c67196b6a260f0389cb1f8cf"),
    Project("python", "pypi", "pylint", "3.3.1", "9f3dcc87b1203e612b78d91a896407787e708b3f189b5fa0b307712d49ff0c6e"),
    Project("python", "pypi", "tox", "4.23.2", "86075e00e555df6e82e74cfc333917f91ecb47ffbc868dcafbd2672e332f4a2c"),
    Project("c", "pypi", "cmarkgfm", "2024.11.20", "5dd01cf61975a8a57213cdef5ed870e936032f13fe93d60ddf659ffb9cf73c6a",
            "third_party/cmark"),
    Project("c", "pypi", "pygit2", "1.16.0", "7b29a6796baa15fc89d443ac8d51775411d9b1e5b06dc40d458c56c8576b48a2"),
    Project("c", "pypi", "pysam", "0.22.1", "18a0b97be95bd71e584de698441c46651cdff378db1c9a4fb3f541e560253b22",
            "htslib"),
    Project("java", "npm", "@capacitor/android", "6.2.0", ""),
    Project("java", "pypi", "jpype1", "1.5.1", "cbb8ea952bf0a0c6011f21a31a97baed241c4aad0e2499db386edfd5cf2adece"),
    Project("java", "npm", "react-native-navigation", "7.40.1", ""),
]
# fmt: on

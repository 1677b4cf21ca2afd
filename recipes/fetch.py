"""Download the sources of the bundled model, one folder for each row of bundled-sources.tsv.

Needs pip, npm, apt-get (on Debian 12) and python3.13, each only for the rows of its origin. Run it again to retry
the rows that failed.
"""

import argparse
import csv
import shutil
import subprocess
import sys
import tarfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from salstm.training.examples import find_sources, read_text

SOURCES = Path(__file__).with_name("bundled-sources.tsv")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to fill")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="fetch only the rows with these names")
    parser.add_argument("--sources", type=Path, default=SOURCES, help="another list with the same columns")
    arguments = parser.parse_args()
    with arguments.sources.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if unknown := set(arguments.only or ()) - {row["name"] for row in rows}:
        parser.error(f"not in {arguments.sources}: {', '.join(sorted(unknown))}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    failures = 0
    for row in rows:
        folder = arguments.out / "{language}-{name}-{version}".format(**row)
        if folder.exists() or (arguments.only and row["name"] not in arguments.only):
            continue
        try:
            with TemporaryDirectory(prefix=".partial-", dir=arguments.out) as name:
                scratch = Path(name).resolve()
                tree = download(row["origin"], row["name"], row["version"], scratch)
                count = keep(tree, row["language"], int(row["bytes"]), scratch / "kept")
                (scratch / "kept").rename(folder)
            print(f"{folder}: {count} files")
        except (OSError, ValueError, tarfile.TarError) as error:
            print(f"{folder} failed: {error}", file=sys.stderr)
            failures += 1
    return int(failures > 0)


def download(origin: str, name: str, version: str, scratch: Path) -> Path:
    """Returns the unpacked tree."""

    def run(*command: str) -> str:
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise ValueError(f"`{' '.join(command)}` said: {done.stderr.strip()[-300:]}")
        return done.stdout.strip()

    tree = scratch / "tree"
    match origin:
        case "cpython":
            python = f"python{version.rpartition('.')[0]}"
            return Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"))
        case "pypi" | "pypi-sdist":
            form = "--prefer-binary" if origin == "pypi" else f"--no-binary={name}"
            pip = sys.executable, "-m", "pip", "download", "--no-deps", "--ignore-requires-python"
            run(*pip, form, f"{name}=={version}")
        case "npm":
            run("npm", "pack", "--ignore-scripts", f"{name}@{version}")
        case "debian":  # the archive serves only its current revision
            run("apt-get", "download", name)
            run("dpkg-deb", "--extract", str(next(scratch.glob("*.deb"))), "package")
        case _:
            raise ValueError(f"unknown origin {origin!r}")
    for archive in sorted(path for path in scratch.rglob("*") if path.is_file() and not path.is_symlink()):
        if archive.name.endswith((".zip", ".whl")):
            shutil.unpack_archive(archive, tree, "zip")
        elif archive.name.endswith((".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")):
            shutil.unpack_archive(archive, tree, filter="data")
    return tree


def keep(tree: Path, language: str, limit_bytes: int, target: Path) -> int:
    """Copy usable files up to the limit, so that no package swamps the rest: whole folders, in a fixed random order."""
    if not tree.is_dir():
        raise ValueError("the download holds no archive")
    tree, count = tree.resolve(), 0
    sources = [source for source in find_sources([tree]) if source.language == language]
    target.mkdir()
    for source in sorted(sources, key=lambda source: zlib.crc32(bytes(source.path.parent.relative_to(tree)))):
        if limit_bytes > 0 and isinstance(text := read_text(source), bytes):
            copy = target / source.path.relative_to(tree)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.path, copy)
            limit_bytes, count = limit_bytes - len(text), count + 1
    return count


if __name__ == "__main__":
    sys.exit(main())

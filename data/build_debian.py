"""Rebuild debian.csv.gz from a local copy of Debian 12's package index.

python data/build_debian.py Packages.xz     # dists/bookworm/main/binary-amd64/Packages.xz, or unpacked
"""

import lzma
import sys
from collections.abc import Iterator
from email.parser import HeaderParser
from pathlib import Path

import pandas as pd

FACETS = ["role", "interface", "implemented-in", "uitoolkit", "use", "works-with", "scope", "devel", "x11", "suite"]
MIN_FACETS = 3


def tagged_packages(index: str) -> Iterator[dict[str, str | int]]:
    for paragraph in index.strip().split("\n\n"):
        package = HeaderParser().parsestr(paragraph)
        tags = [tag.strip().partition("::") for tag in package.get("Tag", "").split(",")]
        facets = {facet: sorted({value for name, _, value in tags if name == facet} - {"TODO"}) for facet in FACETS}
        if sum(map(bool, facets.values())) >= MIN_FACETS:
            yield {
                "source": package.get("Source", package["Package"]).split()[0],
                "tags": sum(map(len, facets.values())),
                "name": package["Package"],
                "summary": package["Description"].splitlines()[0],
                "section": package["Section"],
                **{facet: "|".join(values) for facet, values in facets.items()},
            }


def main(source: Path) -> None:
    content = source.read_bytes()
    index = (lzma.decompress(content) if source.suffix == ".xz" else content).decode()
    packages = pd.DataFrame(tagged_packages(index)).sort_values(["tags", "name"], ascending=[False, True])
    # Binaries of one source are near copies, which would leak from training into testing.
    records = packages.drop_duplicates("source").drop(columns=["source", "tags"]).sort_values("name")
    target = Path(__file__).with_name("debian.csv.gz")
    records.to_csv(target, index=False, lineterminator="\n", compression={"method": "gzip", "mtime": 0})
    print(f"{len(records):,} records in {target}")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

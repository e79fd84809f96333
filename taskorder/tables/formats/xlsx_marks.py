"""The mark of a workbook that taskorder wrote.

Programs keep a workbook's properties when they edit it. So the mark has the checksum of the sheet that it speaks for.
"""

import io
import re
import shutil
import zipfile
from typing import IO

from taskorder.tables.grid import Mark

_AUTHOR = "taskorder"
_EXPORT_SUBJECT = "Exported records"
_PROPERTIES = "docProps/core.xml"
_SHEET = "xl/worksheets/sheet1.xml"
_CHECKSUM = "Checksum of the sheet: "
_PARTS = {
    *("[Content_Types].xml", "_rels/.rels", "docProps/app.xml", _PROPERTIES, _SHEET),
    *("xl/_rels/workbook.xml.rels", "xl/styles.xml", "xl/theme/theme1.xml", "xl/workbook.xml"),
}
_LONGEST_PROPERTIES = 10_000


def properties_for(mark: Mark) -> dict[str, str]:
    """Return the properties to write a workbook with, for `copy_with_checksum` to complete."""
    return {"author": _AUTHOR, "subject": _EXPORT_SUBJECT if mark is Mark.EXPORT else "", "comments": _CHECKSUM}


def copy_with_checksum(workbook: IO[bytes], packed: IO[bytes]) -> None:
    with zipfile.ZipFile(workbook) as source, zipfile.ZipFile(packed, "w") as target:
        checksum = f"{_CHECKSUM}{source.getinfo(_SHEET).CRC}"
        for part in source.infolist():
            if part.filename == _PROPERTIES:
                target.writestr(part, source.read(part).decode().replace(_CHECKSUM, checksum))
            else:
                with source.open(part) as read, target.open(part, "w") as written:
                    shutil.copyfileobj(read, written)


def mark_of(content: bytes) -> Mark:
    """Earlier releases wrote no checksum. In their workbooks, an edit shows in the parts or in the time of saving."""
    if not content.startswith(b"PK"):
        return Mark.NONE
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if set(archive.namelist()) != _PARTS:
            return Mark.NONE
        with archive.open(_PROPERTIES) as part:
            text = part.read(_LONGEST_PROPERTIES).decode(errors="replace")
        checksum = f"{_CHECKSUM}{archive.getinfo(_SHEET).CRC}"
    stated = dict(re.findall(r"<\w+:(\w+)[^<>]*>([^<>]+)</", text))
    is_untouched = stated.get("description", checksum) == checksum and stated.get("created") == stated.get("modified")
    if stated.get("lastModifiedBy") != _AUTHOR or not is_untouched:
        return Mark.NONE
    return Mark.EXPORT if stated.get("subject") == _EXPORT_SUBJECT else Mark.LITERAL

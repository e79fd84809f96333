"""Photos and scans, with the same methods as a `Pdf`."""

import io

import PIL.Image
from PIL import ImageOps

from taskorder.documents import formats
from taskorder.errors import InputError

PIL.Image.MAX_IMAGE_PIXELS = None  # each page is checked here, with a message of our own


class Scan:
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self._image = PIL.Image.open(io.BytesIO(content), formats=["JPEG", "PNG", "TIFF"])
        # The further frames of a phone's JPEG are previews and depth maps.
        self._pages: int = getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1
        formats.check_pages(self._pages, name)
        for number in range(self._pages):
            self._image.seek(number)
            if self._image.width * self._image.height > formats.MAX_PIXELS:
                raise InputError(
                    f"{name} has more than {formats.MAX_PIXELS // 10**6} million pixels. Save it at a lower resolution."
                )

    def __len__(self) -> int:
        return self._pages

    def close(self) -> None:
        self._image.close()

    def picture(self, number: int, longest_side: int) -> PIL.Image.Image:
        self._image.seek(number)
        self._image.draft("RGB", (longest_side, longest_side))
        picture = _in_full_colour(ImageOps.exif_transpose(self._image))
        across, down = map(float, self._image.info.get("dpi", (1, 1)))
        if self._image.format == "TIFF" and across > 1.5 * down > 0:  # a fax's pixels are twice as tall as wide
            picture = picture.resize((picture.width, picture.height * 2))
        picture.thumbnail((longest_side, longest_side))
        return picture

    def own_words(self, number: int) -> None:
        return None


def _in_full_colour(picture: PIL.Image.Image) -> PIL.Image.Image:
    if picture.mode.startswith("I"):  # 16 bits, which `convert` would clip to white
        picture = picture.convert("I").point(lambda level: level / 257)
    if picture.has_transparency_data:
        picture = PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")

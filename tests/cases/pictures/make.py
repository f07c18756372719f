"""Writes the sample pictures, and beside each a .npy of what Pillow reads from it. Run it in this folder."""

import struct
import zlib

import numpy as np
from PIL import Image, ImageCms

rng = np.random.default_rng(1)
HEIGHT, WIDTH = 19, 21


def noise(*channels: int, top: int = 256, dtype: type = np.uint8) -> np.ndarray:
    return rng.integers(0, top, (HEIGHT, WIDTH, *channels)).astype(dtype)


def record(name: str) -> None:
    # Pillow's true is 255 inside.
    values = np.array(Image.open(name))
    np.save(name.split(".")[0], values.view(np.uint8) != 0 if values.dtype == bool else values)


def save(name: str, image: Image.Image, **options: object) -> None:
    image.save(name, **options)
    record(name)


def write_png(name: str, rows: np.ndarray, depth: int, colour: int) -> None:
    """For the depths that Pillow reads and does not write."""
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, depth, colour, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    with open(name, "wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b""))


def paletted(colours: int) -> Image.Image:
    image = Image.fromarray(noise(top=colours))
    image.putpalette(rng.integers(0, 256, 3 * colours).astype(np.uint8).tobytes())
    return image


turned = Image.Exif()
turned[0x0112] = 6
profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()

save("half_transparent.png", Image.fromarray(noise(4)))
save("profile.png", Image.fromarray(noise(3)), icc_profile=profile)
save("grey.png", Image.fromarray(noise()))
save("grey_alpha.png", Image.fromarray(noise(2)))
save("grey16.png", Image.fromarray(noise(top=65536, dtype=np.uint16)))
save("one_bit.png", Image.fromarray(noise(top=2, dtype=bool)))
save("palette.png", paletted(200))
save("palette4.png", paletted(11))
write_png("grey2.png", noise()[:, :6], 2, 0)
record("grey2.png")
# Pillow drops the low byte of 16-bit colour, so this one is recorded as it was written.
colour16 = noise(3, top=65536, dtype=np.uint16)
write_png("colour16.png", colour16.astype(">u2"), 16, 2)
np.save("colour16", colour16)
save("turned.jpg", Image.fromarray(noise(3)), exif=turned)
save("progressive.jpg", Image.fromarray(noise(3)), progressive=True, subsampling=1)
save("full_chroma.jpg", Image.fromarray(noise(3)), quality=95, subsampling=0)
save("grey_photo.jpg", Image.fromarray(noise()))
save("cmyk.jpg", Image.frombytes("CMYK", (WIDTH, HEIGHT), noise(4).tobytes()))
save("indexed.gif", paletted(60))
save("lossless.webp", Image.fromarray(noise(4)), lossless=True, exact=True)
save("lossy.webp", Image.fromarray(noise(3)))

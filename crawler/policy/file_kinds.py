"""Tells by its name that a link leads to a file, which saves the request that would find that out."""

from crawler.model.links import LinkKind

_EXTENSIONS: dict[LinkKind, str] = {
    "image": "jpg jpeg png gif webp avif svg ico bmp tif tiff",
    "media": "mp3 mp4 m4a m4v webm ogg ogv wav flac avi mov mkv wmv",
    "document": "pdf doc docx xls xlsx ppt pptx odt ods odp rtf csv epub zip gz tgz bz2 xz 7z rar tar exe msi dmg iso"
    " apk deb rpm",
}
_KINDS = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}


def kind_by_name(url: str) -> LinkKind:
    return _KINDS.get(url.partition("?")[0].rpartition(".")[2].lower(), "page")

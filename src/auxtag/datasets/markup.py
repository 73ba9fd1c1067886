"""Finding and parsing the XML files of a native corpus."""

from pathlib import Path
from xml.etree import ElementTree

from auxtag.exceptions import AuxtagError

_OPENINGS = (b"<?xml ", b"<contextfile", b"<fullTextAnnotation")


def xml_files(path: Path) -> list[Path]:
    """List the file if it holds XML, or the `.xml` files anywhere in the folder, by name."""
    if path.is_dir():
        files = (file for file in path.rglob("*.xml") if not file.name.startswith("."))
        return sorted(files, key=lambda file: (file.name, file))
    if not path.is_file():  # A pipe can be read only once.
        return []
    with path.open("rb") as file:
        return [path] if file.read(64).lstrip(b"\xef\xbb\xbf \r\n").startswith(_OPENINGS) else []


def read_xml(path: Path) -> tuple[str, ElementTree.Element]:
    """Parse a file, and give the root element's name without its namespace, and the element."""
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AuxtagError(
            f"{path}: is not well-formed XML ({error}); restore the file, and for SemCor use "
            "NLTK's XML edition"
        ) from None
    return root.tag.rpartition("}")[2], root

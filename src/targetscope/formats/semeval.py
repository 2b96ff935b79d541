"""The XML of SemEval-2014 task 4 (and MAMS) and of SemEval-2015 and 2016."""

from collections.abc import Iterator
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException, sax

from targetscope.errors import TargetscopeError
from targetscope.formats.labels import checked_example, find_term
from targetscope.formats.textfile import open_bytes
from targetscope.types import Annotation, Example


def read_semeval(path: Path) -> Iterator[Example]:
    """As the field does, this drops `conflict` and `NULL` targets."""
    handler = _Sentences(path)
    with open_bytes(path) as file:
        try:
            sax.parse(file, handler)
        except SAXParseException as error:
            raise TargetscopeError(f"{path}:{error.getLineNumber()}: {error.getMessage()}") from error
        except (DefusedXmlException, LookupError) as error:
            raise TargetscopeError(f"{path}: unreadable XML: {error}") from error
    yield from handler.examples


class _Sentences(ContentHandler):
    """Events rather than a tree, because only events know their line."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.examples: list[Example] = []
        self._path = path
        self._start_of_sentence = ""
        self._text: list[str] = []
        self._in_text = False
        self._terms: list[tuple[str, dict[str, str]]] = []

    def setDocumentLocator(self, locator: Locator) -> None:
        self._place = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        origin = f"{self._path}:{self._place.getLineNumber()}"
        self._in_text = name == "text"
        if name == "sentence":
            self._start_of_sentence, self._text, self._terms = origin, [], []
        elif name in ("aspectTerm", "Opinion"):
            self._terms.append((origin, dict(attrs.items())))

    def characters(self, content: str) -> None:
        if self._in_text:
            self._text.append(content)

    def endElement(self, name: str) -> None:
        self._in_text = False
        if name == "sentence" and (text := "".join(self._text)):
            targets = [_annotation(text, origin, term) for origin, term in self._terms]
            self.examples.append(checked_example(text, filter(None, targets), self._start_of_sentence))


def _annotation(text: str, origin: str, attributes: dict[str, str]) -> Annotation | None:
    term = attributes.get("term", attributes.get("target", "NULL"))
    if term in ("NULL", "") or attributes.get("polarity") == "conflict":
        return None
    try:
        start, end = int(attributes["from"]), int(attributes["to"])
    except (KeyError, ValueError) as error:
        raise TargetscopeError(f"{origin}: {term!r} needs whole numbers in 'from' and 'to'") from error
    if text[start:end].lower() != term.lower():
        # Published files have offsets that are a little off; the term itself says what was meant.
        places = find_term(text, term, near=start)
        if not places and not 0 <= start < end <= len(text):
            raise TargetscopeError(f"{origin}: span {start}:{end} is outside its text, and so is {term!r}")
        start, end = places[0] if places else (start, end)
    return Annotation(start, end, attributes.get("polarity"))

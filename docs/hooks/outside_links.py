"""A MkDocs hook: what a page links to outside docs/ is copied into the site, under repository/.

So one relative link works both there and on GitHub, and the site needs no repository's address.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[2]
OUTSIDE = "repository/"
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    linked = [path for page in files.documentation_pages() for path in _targets(page)]
    waiting = ["CONTRIBUTING.md", *linked]
    while waiting:
        path = waiting.pop()
        if path.startswith(("docs/", "../")) or _uri(path) in files.src_uris:
            continue
        # Any other link is left for MkDocs to report.
        if (ROOT / path).is_file():
            file = File.generated(
                config,
                _uri(path),
                abs_src_path=str(ROOT / path),
                inclusion=InclusionLevel.NOT_IN_NAV,
            )
            files.append(file)
            waiting += _targets(file) if file.is_documentation_page() else []
    return files


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    def moved(link: re.Match[str]) -> str:
        uri = _uri(_target(page.file, link[0]))
        if uri not in files.src_uris:
            return link[0]
        return posixpath.relpath(uri, posixpath.dirname(page.file.src_uri) or ".")

    return _LINK.sub(moved, markdown)


def _targets(page: File) -> list[str]:
    return [_target(page, link) for link in _LINK.findall(page.content_string)]


def _target(page: File, link: str) -> str:
    """Its path in the repository."""
    uri = page.src_uri
    source = uri.removeprefix(OUTSIDE) if uri.startswith(OUTSIDE) else f"docs/{uri}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link))


def _uri(path: str) -> str:
    return path.removeprefix("docs/") if path.startswith("docs/") else OUTSIDE + path

"""Selection results as self-contained HTML, for notebooks, the book and files."""

from regnb.pages.explorer.cards import typed_mention
from regnb.pages.explorer.views import Explorer, Selection

__all__ = ["Explorer", "Selection", "typed_mention"]

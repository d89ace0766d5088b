"""Selection results as self-contained HTML, for notebooks, the book and files."""

from regnb.explorer.typed import typed_mention
from regnb.explorer.views import Explorer, Selection

__all__ = ["Explorer", "Selection", "typed_mention"]

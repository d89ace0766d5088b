from ...study.conftest import browser, hostile, page

__all__ = ["browser", "hostile", "page"]

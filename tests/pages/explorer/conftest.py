from ...study.conftest import hostile, page

__all__ = ["hostile", "page"]

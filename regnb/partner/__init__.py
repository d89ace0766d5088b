"""Our own agent, which follows a conversation about pictures from its text, and both hears and says."""

from regnb.partner.hearing.hearer import Reference
from regnb.partner.measures import hear_corpus, span_f1

__all__ = ["Reference", "hear_corpus", "span_f1"]

"""Referring expression generation in dialogue: generate, describe, score and rerank."""

import lazy_loader

# Each name is imported on first use, so that torch loads only for those who run a model.
_HOMES = {
    "corpus": ["Candidate", "Corpus", "Mention", "Picture", "Reply", "load_corpus"],
    "errors": ["RegnbError"],
    "evaluation.building": ["build_adapter", "build_describer", "build_listener", "build_speaker"],
    "evaluation.evaluate": ["evaluate"],
    "evaluation.judges": ["Judge"],
    "evaluation.judges.named": ["build_judge"],
    "evaluation.judges.service": ["OpenAIJudge"],
    "evaluation.scoring": ["score"],
    "evaluation.systems": ["System", "Variant"],
    "games.series": ["play_games"],
    "method.describer": ["Describer", "NoDescriber"],
    "method.describer.local": ["LocalDescriber", "train_describer"],
    "method.describer.service": ["OpenAIDescriber", "train_openai_describer"],
    "method.listener": ["Listener"],
    "method.listener.local": ["LocalListener"],
    "method.listener.open_clip": ["OpenClipListener"],
    "method.pipeline": ["describe", "generate", "human", "listen", "rerank", "select"],
    "method.selection": ["pooled_scores"],
    "method.speaker": ["Speaker"],
    "method.speaker.local": ["LocalSpeaker", "train_speaker"],
    "method.speaker.service": ["OpenAISpeaker"],
    "method.speaker.prompts": ["support_examples"],
    "metrics.comparison": ["comparison"],
    "metrics.intervals": ["intervals"],
    "metrics.summary": ["summarise"],
    "models": ["Recipe"],
    "pages.explorer": ["Explorer", "Selection"],
    "pages.plots": ["show_pictures"],
    "partner.agent": ["Partner"],
    "records.outputs": ["read_output"],
    "records.sheets": ["export_choices"],
    "records.tables": ["read_results", "write_results"],
    "runs.run": ["Run"],
    "settings": ["Settings"],
}
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_HOMES)

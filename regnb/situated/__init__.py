"""The noun-phrase planner of Stoia et al. (2006): the form of a phrase, from the dialogue and the listener's view."""

import lazy_loader

# Each name is imported on first use, so that `regnb fetch mdc` needs neither the tagger nor scikit-learn.
_HOMES = {
    "evaluation": ["compare", "cross_predict", "score_frames"],
    "features": ["HISTORY", "SPACE", "first_mention", "tabulate"],
    "figures": ["draw_scene", "draw_trees"],
    "frames": ["Frame", "frame_of"],
    "log": ["Log"],
    "planner": ["Planner"],
    "realiser": ["Realisation", "realise"],
    "scene": ["Pose", "Scene", "Thing"],
    "sources": ["load_log"],
}
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_HOMES)

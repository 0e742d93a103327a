"""The pipeline that is calling a pipe.

spaCy tells a sourced pipe nothing of its new pipeline, and has no interface for asking. But the
pipe must know it to give its vocab the noun chunks, and to see whether it saves the encoder.
"""

import inspect

from spacy.language import Language


def calling_pipeline(pipe: object) -> Language | None:
    """The innermost pipeline on the call stack that has this pipe."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        caller = frame.f_locals.get("self") if "self" in frame.f_code.co_varnames else None
        if isinstance(caller, Language) and any(pipe is other for _, other in caller.components):
            return caller
    return None

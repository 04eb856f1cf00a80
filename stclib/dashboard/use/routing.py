"""How many texts go through unread, by a target accuracy or by a confidence threshold."""

from dataclasses import dataclass

import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.controls import action, bound, panel
from stclib.dashboard.explanation import calibrated
from stclib.dashboard.text import literal, notice
from stclib.dashboard.use.model import loaded_model, model_in_use, set_thresholds
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.model.confidence.routing import BIASED, Promise
from stclib.model.model import Model
from stclib.views import routing
from stclib.wording import counted, percent

_USUAL_RANGE = (50.0, 99.0)


@dataclass
class _LastTarget:
    value: float = routing.USUAL_TARGET  # to come back to when the switch is turned on again


def target_controls(work: Workspace) -> None:
    """A switch and, only while it is on, the target in force."""
    loaded = loaded_model(work)
    if loaded and not loaded.calibration.is_possible:
        return
    settings = loaded.settings if loaded else work.settings
    target = settings.target_accuracy
    last = work.state(_LastTarget)
    if target is not None:
        last.value = target
    if settings.min_confidence:
        literal(f"A text whose class leads by less than {settings.min_confidence:g} gets no label.", quiet=True)

    def switch(is_on: bool) -> None:
        set_thresholds(work, target_accuracy=last.value if is_on else None)

    def move(percentage: float) -> None:
        set_thresholds(work, target_accuracy=round(percentage / 100, 10))

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.toggle("Leave less sure texts to a person", **bound(work, "routes", target is not None, switch))
        if target is None:
            st.caption("Off, so no accuracy is promised. Turn it on to choose how many labels must be right.")
            return
        shown = round(100 * target, 8)
        limits = min(_USUAL_RANGE[0], shown), max(_USUAL_RANGE[1], shown)
        binding = bound(work, "target_accuracy", shown, move, limits)
        st.slider("Target accuracy", *limits, step=1.0, format="%g%%", width=380, **binding)


def promise_tab(work: Workspace) -> None:
    model = model_in_use(work)
    if not model.calibration.is_possible:
        model.calibration()  # which says why
    if model.settings.target_accuracy is None:
        notice("info", "Every text gets the likeliest label. Turn on the switch above to have an accuracy promised.")
    else:
        _promise(work, model, model.settings.target_accuracy)
    if _is_tested(work):
        panel(work, "Can the probabilities be trusted?", _reliability)
    panel(work, "A confidence threshold, in place of a target", lambda _: _confidence(work, model))


def _reliability(work: Workspace) -> None:
    experiment = work.experiment
    if not calibrated(work, experiment.holdout_model(work.settings), "reliability", is_wanted=True):
        return
    tested = experiment.tested(work.settings)
    literal(routing.reliability_text(tested))
    if experiment.folds:
        literal("Under k-fold, this is one split's test part.", quiet=True)
    display.chart(routing.reliability_chart(tested))


def _promise(work: Workspace, model: Model, target: float) -> None:
    settings = model.settings
    is_tested = _is_tested(work)
    judged = work.experiment.holdout_model(settings) if is_tested else model
    if not calibrated(work, judged, "target", is_wanted=True):
        return
    _show_promise(work, judged.ranked.promise(target))
    if not is_tested:
        literal(
            f"This comes from cross-validation on {counted(len(model.ranked.right), 'training document')}. "
            "There are no test documents to hold it against. The band is a 95% interval.",
            quiet=True,
        )
        display.chart(routing.routing_chart(model.ranked, target))
        return
    routed = work.experiment.routing(settings)
    notice("warning" if routed.falls_short else "info", routed.delivery)
    display.chart(routing.routing_chart(judged.ranked, target, routed.ranked))
    literal(f"The band is the promise's 95% interval. {routing.threshold_source(work.experiment)}", quiet=True)
    if routed.promise.accepted:
        display.table(routing.promise_table(routed), "routing")
        st.subheader("Each class, on the test documents")
        st.caption("The target holds for all labelled texts together, and for finding a rare class's texts.")
        display.table(routing.class_table(routed), "routing-by-class")


def _show_promise(work: Workspace, promise: Promise) -> None:
    notice("success" if promise.accepted and not promise.is_biased else "warning", promise.summary)
    if promise.fallback:
        use = action(work, set_thresholds, work, target_accuracy=promise.fallback.target)
        st.button(f"Use {promise.fallback.target:.0%}", on_click=use)


def _is_tested(work: Workspace) -> bool:
    """Whether the model in use has test documents to be held against."""
    try:
        return not loaded_model(work) and bool(work.experiment.holdout)
    except StclibError:
        return False


def _confidence(work: Workspace, model: Model) -> None:
    threshold = model.settings.min_confidence

    def use(value: float) -> None:
        set_thresholds(work, min_confidence=value)

    st.caption(
        "Confidence is the winner's lead over the runner-up, on the classifier's own scale: choose again if you change "
        "classifier, or use a target accuracy. The curve is from cross-validation on the documents that the model "
        "was fitted on. Click a point to use its threshold."
    )
    binding = bound(work, "min_confidence", threshold, use)
    st.number_input("Confidence threshold", 0.0, step=0.01, format="%.3f", width=220, **binding)
    if not calibrated(work, model, "confidence", is_wanted=True):
        return
    ranked = model.calibration().by_confidence()
    now = ranked.at(threshold)
    rightly = f", and {percent(now.accuracy)} of those rightly" if now.accepted else ""
    literal(f"It labels {percent(now.share)} of texts{rightly}.")
    if ranked.is_biased:
        literal(BIASED, quiet=True)
    display.chart(routing.confidence_chart(ranked, threshold), on_click=lambda point: use(point["threshold"]))

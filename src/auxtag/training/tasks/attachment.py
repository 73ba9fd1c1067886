"""Where an auxiliary task's head sits, and which attachments make no sense."""

from collections.abc import Sequence

from auxtag.exceptions import AuxtagError, Unsuited
from auxtag.spec.config import Task
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.auxiliary import Aux
from auxtag.training.tasks.data import TaskData


def attach(data: TaskData, aux: Aux, recipe: Recipe, *, name: str) -> TaskData:
    """Give a task the layer, head, use and weight that `aux` asks for, or refuse them.

    Args:
        data: The auxiliary task.
        aux: How the user asked for it.
        recipe: The network that it joins.
        name: The name that it takes.
    """
    kind = data.task.traits
    layer = layer_number(aux.layer, recipe, name)
    if kind.direction is not None:
        # Only one direction of the first layer, over inputs that know no context, is blind to it.
        if recipe.encoder:
            raise Unsuited(f"{name}: an encoder has seen the answer; leave out one of the two")
        if aux.layer not in (1, "inner", "outer"):
            raise AuxtagError(f"{name}: layer {layer} has seen the answer; leave out @{layer}")
        layer = 1
    if aux.head == "crf" and not kind.is_sequence:
        raise AuxtagError(f"{name}: has no sequence of tags for a CRF; leave out head=crf")
    if aux.use == "feature" and not kind.has_classes:
        raise AuxtagError(
            f"{name}: cannot be a feature, since it has no labels to embed; leave out use=feature"
        )
    if aux.use == "feature" and recipe.tune_encoder:
        raise Unsuited(
            f"{name}: cannot be a feature, since a fine-tuned encoder takes none; leave out "
            "use=feature"
        )
    crf = aux.head == "crf"
    return data.attached(name=name, layer=layer, crf=crf, use=aux.use, weight=aux.weight)


def check_together(tasks: Sequence[Task]) -> None:
    """Refuse a task that predicts neighbouring words beside a feature, which has read them."""
    feeders = [task.name for task in tasks if task.use == "feature"]
    for task in tasks:
        if feeders and task.traits.direction is not None and task.use != "feature":
            raise Unsuited(
                f"{task.name}: the predictions of {feeders[0]} have seen the answer; leave out "
                "one of the two"
            )


def layer_number(layer: int | str, recipe: Recipe, name: str) -> int:
    """Resolve `inner`, `outer` or a number, and refuse a layer that the recipe lacks.

    The error names the task as `name`.
    """
    number = layer if isinstance(layer, int) else {"inner": 1, "outer": recipe.layers}[layer]
    if number > recipe.layers:
        or_more = "" if recipe.tune_encoder else f", or give --layers {number}"
        raise AuxtagError(
            f"{name}: cannot sit at layer {number} of {recipe.layers}; choose a lower layer"
            f"{or_more}"
        )
    return number

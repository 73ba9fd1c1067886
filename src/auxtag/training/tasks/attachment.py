"""Where an auxiliary task's head sits, and which attachments make no sense."""

from collections.abc import Sequence

from auxtag.exceptions import AuxtagError, Unsuited
from auxtag.spec.config import Task
from auxtag.training.recipe import Recipe
from auxtag.training.tasks.auxiliary import Aux
from auxtag.training.tasks.data import TaskData


def attach(data: TaskData, aux: Aux, recipe: Recipe, *, name: str) -> TaskData:
    kind, layer = data.task.traits, layer_number(aux.layer, recipe, name)
    if kind.direction is not None:
        # Only one direction of the first layer, over inputs that know no context, is blind to it.
        if recipe.encoder:
            raise Unsuited(f"{name}: an encoder has seen the answer; leave out one of the two")
        if aux.layer not in (1, "inner", "outer"):
            raise AuxtagError(f"{name}: layer {layer} has seen the answer; leave out @{layer}")
        layer = 1
    if aux.head == "crf" and not kind.is_sequence:
        raise AuxtagError(f"{name}: has no sequence of tags for a CRF; leave out head=crf")
    if aux.use == "feature" and (not kind.has_classes or recipe.tune_encoder):
        cause = (
            "a fine-tuned encoder takes none" if kind.has_classes else "it has no labels to embed"
        )
        error = Unsuited if kind.has_classes else AuxtagError
        raise error(f"{name}: cannot be a feature, since {cause}; leave out use=feature")
    crf = aux.head == "crf"
    return data.attached(name=name, layer=layer, crf=crf, use=aux.use, weight=aux.weight)


def check_together(tasks: Sequence[Task]) -> None:
    feeders = [task.name for task in tasks if task.use == "feature"]
    for task in tasks:
        if feeders and task.traits.direction is not None and task.use != "feature":
            raise Unsuited(
                f"{task.name}: the predictions of {feeders[0]} have seen the answer; leave out "
                "one of the two"
            )


def layer_number(layer: int | str, recipe: Recipe, name: str) -> int:
    number = layer if isinstance(layer, int) else {"inner": 1, "outer": recipe.layers}[layer]
    if number > recipe.layers:
        raise AuxtagError(
            f"{name}: cannot sit at layer {number} of {recipe.layers}; choose a lower layer"
            + f", or give --layers {number}" * (not recipe.tune_encoder)
        )
    return number

"""What training minimises: a ranking loss on the Gaussians and, on the calendar, a reading loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from temps_rag.model.network import TempsNetwork
from temps_rag.model.outputs import Outputs, gaussians
from temps_rag.train.batches import UNLABELLED, Batch
from temps_rag.train.settings import Settings

_COSENT_SCALE = 20
_LISTWISE_SHARPNESS = 3
_ROLE_WEIGHT = 0.5


def cosent(scores: Tensor, labels: Tensor) -> Tensor:
    """log(1 + Σ exp(20 (s_i - s_j))) over the pairs whose labels have t_i < t_j."""
    margins = _COSENT_SCALE * (scores[:, None] - scores)[labels[:, None] < labels]
    return torch.cat([margins, margins.new_zeros(1)]).logsumexp(0)


def listwise(distances: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy from each question's labels to a softmax over its passages. NaN labels are left out."""
    logits = (-_LISTWISE_SHARPNESS * distances).masked_fill(labels.isnan(), -1e4)
    return functional.cross_entropy(logits, functional.normalize(labels.nan_to_num() ** 2, p=1, dim=1))


def distances(outputs: Outputs[Tensor], batch: Batch, facets: Tensor | None, *, two_way: bool) -> Tensor:
    """log(1 + KL) from each question to each passage: its best window for each facet, averaged."""
    mean, deviation = gaussians(outputs, facets)
    asked, width = deviation[batch.questions, None], deviation[batch.windows]
    if two_way:
        width = torch.maximum(asked, width)
    shift, ratio = (mean[batch.questions, None] - mean[batch.windows]) / width, asked / width
    each = ((ratio**2 + shift**2 - 1) / 2 - ratio.log()).mean(-1).log1p()
    best = each.new_zeros(*batch.labels.shape, each.shape[-1])
    return best.scatter_reduce(
        1, batch.owners[None, :, None].expand_as(each), each, "amin", include_self=False
    ).mean(-1)


def reading(outputs: Outputs[Tensor], batch: Batch) -> Tensor:
    """Minus the log-probability of the form, the role, and any naming of the first and the last day."""
    assert outputs.form is not None and outputs.role is not None and outputs.days is not None
    padding = outputs.days.new_tensor([0.0, -1e4]).expand(*outputs.days.shape[:2], 2)
    classes = torch.cat([outputs.days, padding], dim=-1)
    picked = classes.gather(2, batch.namings.flatten(2).long()).view(batch.namings.shape)
    days = picked.logsumexp(-1).sum(-1).logsumexp(-1) + classes.gather(2, batch.grains[..., None])[..., 0]
    # A day that no frame can name, such as one BC, teaches nothing.
    days = days * ((batch.forms > 0)[:, None] & (days > -1e3))
    roles = functional.cross_entropy(outputs.role, batch.roles, ignore_index=UNLABELLED, reduction="sum")
    return (_ROLE_WEIGHT * roles - days.sum()) / len(days) + functional.cross_entropy(
        outputs.form, batch.forms
    )


def run_network(network: TempsNetwork, batch: Batch) -> Outputs[Tensor]:
    """The outputs for all of a batch's texts."""
    anchors = batch.anchors.split([len(chunk.lengths) for chunk in batch.chunks])
    parts = [
        network(chunk._replace(states=chunk.states.float()), each)
        for chunk, each in zip(batch.chunks, anchors, strict=True)
    ]
    return Outputs(*(torch.cat(values) for values in zip(*parts, strict=True) if values[0] is not None))


class Objective(nn.Module):
    """A batch's loss in one forward call, as distributed training needs."""

    def __init__(self, network: TempsNetwork, settings: Settings) -> None:
        super().__init__()
        self.network = network
        self.settings = settings

    def forward(self, batch: Batch) -> Tensor:
        outputs, on_calendar = run_network(self.network, batch), self.network.config.on_calendar
        # The Gaussians are trained on the teacher's days, so that early misreadings don't widen them.
        far = distances(
            outputs, batch, batch.facets if on_calendar else None, two_way=self.settings.labels != "paper"
        )
        if self.settings.loss == "cosent":
            compared = ~batch.labels.isnan()
            loss = cosent((-far[compared]).exp(), batch.labels[compared])
        else:
            loss = listwise(far, batch.labels)
        return loss + reading(outputs, batch) if on_calendar else loss

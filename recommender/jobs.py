from datetime import date, time
from importlib import import_module
from typing import Any

from library.core.commands import Progress
from library.core.jobs import BULK, job_kind
from recommender.personal.digest import send_due_digests

TRAIN = "train"
EVALUATE = "evaluate"


@job_kind(TRAIN, queue=BULK, daily_at=time(3))
def train(progress: Progress) -> dict[str, int]:
    # By name: the web process imports this module, and must never load torch.
    generation = import_module("recommender.training").train_and_publish(progress)
    return {"generation": generation.pk}


@job_kind("send_digests", queue=BULK, daily_at=time(7))
def send_digests(progress: Progress) -> dict[str, int]:
    return {"sent": send_due_digests()}


@job_kind(EVALUATE, queue=BULK, gives_way=True)
def evaluate(progress: Progress, since: str | None, papers_protocols: bool) -> dict[str, Any]:
    day = date.fromisoformat(since) if since else None
    return import_module("recommender.evaluation.running").evaluate(progress, day, papers_protocols)

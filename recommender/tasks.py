from importlib import import_module

from celery import shared_task


@shared_task
def take_shares(work_id: str) -> None:
    # By name: every worker imports this module, and most never need torch.
    import_module("recommender.sharing.helping").help_with(work_id)

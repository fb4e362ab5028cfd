import uuid

from django.db import models

from recommender.models.lists import Generation


class SharedWork(models.Model):
    """A part of training that several workers may do together. It is deleted when it ends."""

    class Kind(models.TextChoices):
        ENCODING = "encoding"
        RANKING = "ranking"

    # Never used twice, even after a restore, so an old message cannot lead to newer work.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=10, choices=Kind)
    generation = models.ForeignKey(Generation, models.CASCADE, null=True, related_name="+")
    arguments = models.JSONField()  # the coordinator's settings, which hold for every worker


class Share(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        TAKEN = "taken"
        DONE = "done"

    work = models.ForeignKey(SharedWork, models.CASCADE, related_name="shares")
    ids = models.JSONField()  # of titles or of readers
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    claims = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    heard_at = models.DateTimeField(null=True)  # by the database's clock, which all machines share

from django.db import models
from django.utils import timezone

from library.core.models.users import User


class AuditEntry(models.Model):
    at = models.DateTimeField(default=timezone.now)
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    action = models.CharField(max_length=60)
    subject_type = models.CharField(max_length=60, blank=True)
    subject_id = models.BigIntegerField(null=True)
    # A bare id, because readers live in a higher app. Clearing it unlinks the reader.
    reader_id = models.BigIntegerField(null=True, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        # Both leave out loans and looks, which are nearly all of the trail.
        indexes = [
            models.Index(
                fields=["action"], condition=models.Q(reader_id=None), name="audit_of_no_reader"
            ),
            models.Index(
                fields=["subject_id"],
                condition=models.Q(subject_type="core.user"),
                name="audit_of_accounts",
            ),
        ]

from typing import Any

from library.core.commands import BulkCommand, progress_bar
from library.core.jobs import run_now
from recommender.jobs import TRAIN
from recommender.models import Generation


class Command(BulkCommand):
    help = "Run the nightly training job now. Returns when the new lists are live."

    def handle(self, **options: Any) -> None:
        with progress_bar() as progress:
            run_now(TRAIN, progress)
        live = Generation.objects.get(is_live=True)
        if live.text_model_error:
            self.stderr.write(f"Trained without the text model. {live.text_model_error}")
        for work, workers in live.summary["shares"].items():
            if len(workers) > 1:
                counts = ", ".join(f"{name} did {count}" for name, count in workers.items())
                self.stderr.write(f"Shares of the {work}: {counts}.")
        self.stdout.write(
            "New lists are live for {readers:,} readers, from {loans:,} loans.".format(
                **live.summary
            )
        )

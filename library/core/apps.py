from django.apps import AppConfig
from django.db.backends.signals import connection_created

from library.core.durability import wait_for_the_disk
from library.core.planner import advise_the_planner


class CoreConfig(AppConfig):
    name = "library.core"

    def ready(self) -> None:
        connection_created.connect(wait_for_the_disk)
        connection_created.connect(advise_the_planner)

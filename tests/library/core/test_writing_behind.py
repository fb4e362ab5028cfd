from django.utils import timezone, translation

from library.core.tables.writing_behind import writing_behind


def test_the_writer_has_its_callers_language_and_zone(transactional_db):
    seen = []

    def note():
        seen.append((translation.get_language(), timezone.get_current_timezone_name()))

    with translation.override("zh-hans"), timezone.override("Asia/Shanghai"):
        with writing_behind() as start:
            start(note)
        note()
    assert seen == [("zh-hans", "Asia/Shanghai")] * 2

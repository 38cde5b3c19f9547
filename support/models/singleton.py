from typing import Any, Self

from django.db import models

from support.prepared import prepared


class Singleton(models.Model):
    """The table has one row. Until that is saved, the fields' defaults apply."""

    ID = 1

    id = models.PositiveSmallIntegerField(primary_key=True, default=ID, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return _all_rows.first(model=cls) or cls()


@prepared
def _all_rows(*, model: type[Singleton]) -> models.QuerySet[Any]:
    return model._default_manager.all()

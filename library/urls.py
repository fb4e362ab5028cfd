"""Each app lists its own pages and API routes, with their whole paths."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from library.core.addresses import RememberedRoutes
from library.health import healthz

handler404 = "library.not_found.not_found"

_routes = [
    path("", include("library.portal.urls")),
    path("", include("library.staff.urls")),
    path("", include("library.staff.year.urls")),
    path("", include("library.kiosk.urls")),
    path("", include("library.privacy.urls")),
    path("", include("library.accounts.urls")),
    path("", include("catalog.urls")),
    path("", include("readers.urls")),
    path("", include("circulation.urls")),
    path("", include("recommender.urls")),
    path("", include("analytics.urls")),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("healthz", healthz, name="healthz"),
]
urlpatterns = [RememberedRoutes(_routes)]

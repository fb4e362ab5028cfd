"""Django and waitress with nothing of Stackroom's. It takes the web process's arguments."""

import sys

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import re_path

urlpatterns = [re_path("", lambda request: HttpResponse())]

if __name__ == "__main__":
    settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"])
    waitress.serve(get_wsgi_application(), host=sys.argv[2], port=int(sys.argv[3]))

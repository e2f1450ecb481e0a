"""Django's own admin for users, served on loopback from a scratch folder."""

import json
import logging
import sys
import threading
from pathlib import Path

import django
from django.conf import settings
from django.urls import path

urlpatterns = []


def serve(folder: Path, users: list[str]) -> tuple[str, dict[str, str]]:
    """Start it, and return its address and the cookie of a signed-in administrator."""
    contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
    ]
    settings.configure(
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        INSTALLED_APPS=[f"django.contrib.{name}" for name in contrib],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "admin.db"}},
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    django.setup()
    logging.disable()

    # Django allows these only once it is set up.
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.core.wsgi import get_wsgi_application
    from django.test import Client

    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", verbosity=0)
    User.objects.bulk_create(User(username=name) for name in users)
    client = Client()
    client.force_login(User.objects.create_superuser("root"))

    class Handler(WSGIRequestHandler):
        disable_nagle_algorithm = True  # Or each request waits 40 ms, which would flatter the slower side.

    server = ThreadedWSGIServer(("127.0.0.1", 0), Handler)
    server.set_app(StaticFilesHandler(get_wsgi_application()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    return address, {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": address}


if __name__ == "__main__":
    print(json.dumps(serve(Path(sys.argv[1]), sys.argv[2:])), flush=True)
    sys.stdin.read()

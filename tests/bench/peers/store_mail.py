"""django-mailbox at its best: WAL, and an index on the column by which it threads.

Arguments: a folder, and an IMAP URI to fetch from. Without the URI it only makes the database.
"""

import sys

import django
from django.conf import settings

folder, *uri = sys.argv[1:]
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/mail.db"}
settings.configure(
    INSTALLED_APPS=["django_mailbox"], DATABASES={"default": database}, MEDIA_ROOT=folder, USE_TZ=True
)
django.setup()

if uri:
    from django_mailbox.models import Mailbox

    print(sum(1 for _ in Mailbox.objects.create(name="bench", uri=uri[0]).get_new_mail()))
else:
    from django.core.management import call_command
    from django.db import connection

    call_command("migrate", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA journal_mode = WAL")
        cursor.execute("CREATE INDEX by_message_id ON django_mailbox_message (message_id)")

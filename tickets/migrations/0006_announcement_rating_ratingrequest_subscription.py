import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0004_signinpolicy_historicalproduct_ask_for_rating_and_more'),
        ('tickets', '0005_discardedfile_extract_mailbox_attachment_kind_and_more'),
    ]

    operations = [
        migrations.CreateModel(
            name='Announcement',
            fields=[
                ('event', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='announcement', serialize=False, to='tickets.event')),
            ],
        ),
        migrations.CreateModel(
            name='Rating',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating', serialize=False, to='tickets.ticket')),
                ('score', models.CharField(choices=[('good', 'Good'), ('bad', 'Bad')], max_length=10)),
                ('comment', models.TextField(blank=True)),
                ('rated_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='RatingRequest',
            fields=[
                ('ticket', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='rating_request', serialize=False, to='tickets.ticket')),
            ],
        ),
        migrations.CreateModel(
            name='Subscription',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
                ('handoffs', models.BooleanField(default=True, verbose_name='A ticket needs a person')),
                ('assignments', models.BooleanField(default=True, verbose_name='A colleague assigns me a ticket')),
                ('approvals', models.BooleanField(default=True, verbose_name='The AI asks for approval')),
                ('mailed_at', models.DateTimeField(null=True)),
                ('unsent', models.ManyToManyField(related_name='+', to='tickets.event')),
            ],
        ),
    ]

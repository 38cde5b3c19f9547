import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0027_translations'),
        ('tickets', '0029_message_translation'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='TranslationRequest',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='translation_request', serialize=False, to='agents.session')),
                ('language', models.CharField(help_text='It is translated into this.', max_length=35)),
                ('reply', models.TextField(blank=True, help_text='Empty for a thread, whose messages get the translations.')),
                ('translation', models.TextField(blank=True)),
                ('differences', models.JSONField(blank=True, default=list, help_text='Links and figures in only one text.')),
                ('failure', models.TextField(blank=True)),
                ('is_discarded', models.BooleanField(default=False)),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='translation_requests', to='tickets.ticket')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
    ]

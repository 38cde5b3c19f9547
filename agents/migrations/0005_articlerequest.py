import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0004_alter_trial_options_caserun_model_calls_and_more'),
        ('knowledge', '0001_initial'),
        ('tickets', '0004_alter_event_kind'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ArticleRequest',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='article_request', serialize=False, to='agents.session')),
                ('failure', models.TextField(blank=True, help_text='Why there is no article.')),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='asked by')),
                ('article', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='knowledge.article')),
                ('ticket', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='article_requests', to='tickets.ticket')),
            ],
            options={
                'verbose_name': 'drafted article',
                'ordering': ['pk'],
            },
        ),
    ]

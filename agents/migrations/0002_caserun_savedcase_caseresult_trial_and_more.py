import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0001_initial'),
        ('support', '0002_cache_table'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='CaseRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('stopped_because', models.TextField(blank=True, help_text='Empty if it reached its last case.')),
                ('actor', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='case_runs', to='support.product')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='SavedCase',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField(help_text='What the customer writes. Leave out anything that identifies anyone.')),
                ('expected', models.CharField(blank=True, help_text='The key of the article that answers it. Empty when none does.', max_length=200, verbose_name='right article')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='support.category')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='saved_cases', to='support.product')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='CaseResult',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(blank=True, help_text='As a diagnosis names it.', max_length=100)),
                ('confidence', models.FloatField(default=0)),
                ('cited', models.CharField(blank=True, help_text='The key of the first citation.', max_length=200)),
                ('grounded', models.BooleanField(default=False, help_text='Its grounding would have let it proceed.')),
                ('decision', models.CharField(blank=True, help_text='Empty until its turn has come.', max_length=20)),
                ('retrieved', models.JSONField(blank=True, default=list, help_text='Keys of the articles sent, best first.')),
                ('failure', models.TextField(blank=True, help_text='Why it says nothing of how well the AI diagnoses.')),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='agents.caserun')),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='results', to='agents.savedcase')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Trial',
            fields=[
                ('session', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='trial', serialize=False, to='agents.session')),
                ('text', models.TextField()),
                ('signed_in', models.BooleanField(default=True, help_text="Whether the customer's identity is confirmed.")),
                ('findings', models.JSONField(blank=True, default=dict, help_text='What the playground shows.')),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='support.category')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support.product')),
                ('result', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='agents.caseresult')),
                ('run', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='trials', to='agents.caserun')),
            ],
        ),
        migrations.AddConstraint(
            model_name='caserun',
            constraint=models.UniqueConstraint(condition=models.Q(('ended_at', None)), fields=('product',), name='one_active_run'),
        ),
        migrations.AddConstraint(
            model_name='caseresult',
            constraint=models.UniqueConstraint(fields=('run', 'case'), name='one_result_a_case'),
        ),
    ]

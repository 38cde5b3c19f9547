import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('support', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Budget',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('model_calls', models.PositiveIntegerField(default=30, verbose_name='model calls a session')),
                ('tool_calls', models.PositiveIntegerField(default=10, help_text='Those that the model proposes, refused ones included.', verbose_name='tool calls a session')),
                ('tokens', models.PositiveIntegerField(default=200000, help_text="The provider's counts, with cache reads at a tenth.", verbose_name='tokens a session')),
                ('solutions', models.PositiveSmallIntegerField(default=2, verbose_name='solutions a session')),
                ('call_seconds', models.PositiveSmallIntegerField(default=60, validators=[django.core.validators.MinValueValidator(1)], verbose_name='seconds a call')),
                ('turn_seconds', models.PositiveSmallIntegerField(default=180, help_text='Waiting for a customer or for a retry does not count.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='seconds of work a turn')),
                ('daily_sessions', models.PositiveIntegerField(default=20, help_text='In any 24 hours.', verbose_name='sessions a customer a day')),
                ('daily_tokens', models.PositiveBigIntegerField(blank=True, help_text='For the whole installation, in any 24 hours. Optional.', null=True, verbose_name='tokens a day')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='KillSwitch',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('on', models.BooleanField(default=False, help_text='Active sessions end and all tickets go to staff. The desk and portal keep working.', verbose_name='stop the AI')),
                ('reason', models.CharField(blank=True, max_length=300)),
                ('flipped_by', models.CharField(editable=False, max_length=300)),
                ('flipped_at', models.DateTimeField(editable=False, null=True)),
            ],
            options={
                'verbose_name': 'kill switch',
                'verbose_name_plural': 'kill switch',
            },
        ),
        migrations.CreateModel(
            name='ModelSettings',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('model', models.CharField(default='claude-sonnet-5-6', help_text='A model id, such as claude-sonnet-5-6, claude-opus-5-6 or claude-haiku-5-5.', max_length=100)),
                ('effort', models.CharField(blank=True, choices=[('low', 'Low'), ('medium', 'Medium'), ('high', 'High')], default='medium', help_text="How much the model thinks before it answers. Leave empty for the model's own default.", max_length=10)),
                ('max_output_tokens', models.PositiveIntegerField(default=8000, help_text='For one call, thinking included.', validators=[django.core.validators.MinValueValidator(1000)])),
            ],
            options={
                'verbose_name': 'model settings',
                'verbose_name_plural': 'model settings',
            },
        ),
        migrations.CreateModel(
            name='HistoricalBudget',
            fields=[
                ('id', models.PositiveSmallIntegerField(db_index=True, default=1, editable=False)),
                ('model_calls', models.PositiveIntegerField(default=30, verbose_name='model calls a session')),
                ('tool_calls', models.PositiveIntegerField(default=10, help_text='Those that the model proposes, refused ones included.', verbose_name='tool calls a session')),
                ('tokens', models.PositiveIntegerField(default=200000, help_text="The provider's counts, with cache reads at a tenth.", verbose_name='tokens a session')),
                ('solutions', models.PositiveSmallIntegerField(default=2, verbose_name='solutions a session')),
                ('call_seconds', models.PositiveSmallIntegerField(default=60, validators=[django.core.validators.MinValueValidator(1)], verbose_name='seconds a call')),
                ('turn_seconds', models.PositiveSmallIntegerField(default=180, help_text='Waiting for a customer or for a retry does not count.', validators=[django.core.validators.MinValueValidator(1)], verbose_name='seconds of work a turn')),
                ('daily_sessions', models.PositiveIntegerField(default=20, help_text='In any 24 hours.', verbose_name='sessions a customer a day')),
                ('daily_tokens', models.PositiveBigIntegerField(blank=True, help_text='For the whole installation, in any 24 hours. Optional.', null=True, verbose_name='tokens a day')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical budget',
                'verbose_name_plural': 'historical budgets',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalConfidencePolicy',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('high', models.FloatField(default=0.75, help_text='At or above this, the AI proceeds.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)])),
                ('low', models.FloatField(default=0.4, help_text='Below this, staff get the ticket. In between, the AI asks.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)])),
                ('max_questions', models.PositiveSmallIntegerField(default=2, help_text='Clarifying questions before an unclear ticket goes to staff.')),
                ('person_problem_types', models.JSONField(blank=True, default=list, help_text='One on each line.', verbose_name='always a person for these problem types')),
                ('person_severities', models.JSONField(blank=True, default=list, verbose_name='always a person for these severities')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('category', models.ForeignKey(blank=True, db_constraint=False, help_text='Leave empty for the whole product.', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.category')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, help_text='Leave empty for the system default.', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical confidence policy',
                'verbose_name_plural': 'historical confidence policies',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalGrant',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('permission', models.CharField(max_length=100)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical AI permission',
                'verbose_name_plural': 'historical AI permissions',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalKillSwitch',
            fields=[
                ('id', models.PositiveSmallIntegerField(db_index=True, default=1, editable=False)),
                ('on', models.BooleanField(default=False, help_text='Active sessions end and all tickets go to staff. The desk and portal keep working.', verbose_name='stop the AI')),
                ('reason', models.CharField(blank=True, max_length=300)),
                ('flipped_by', models.CharField(editable=False, max_length=300)),
                ('flipped_at', models.DateTimeField(editable=False, null=True)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical kill switch',
                'verbose_name_plural': 'historical kill switch',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalModelSettings',
            fields=[
                ('id', models.PositiveSmallIntegerField(db_index=True, default=1, editable=False)),
                ('model', models.CharField(default='claude-sonnet-5-6', help_text='A model id, such as claude-sonnet-5-6, claude-opus-5-6 or claude-haiku-5-5.', max_length=100)),
                ('effort', models.CharField(blank=True, choices=[('low', 'Low'), ('medium', 'Medium'), ('high', 'High')], default='medium', help_text="How much the model thinks before it answers. Leave empty for the model's own default.", max_length=10)),
                ('max_output_tokens', models.PositiveIntegerField(default=8000, help_text='For one call, thinking included.', validators=[django.core.validators.MinValueValidator(1000)])),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical model settings',
                'verbose_name_plural': 'historical model settings',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='HistoricalTool',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('key', models.SlugField(db_index=False, max_length=100)),
                ('description', models.CharField(help_text='Read by the model, staff and customers.', max_length=500)),
                ('arguments', models.JSONField(blank=True, default=dict, help_text='A JSON Schema. Leave empty for none.')),
                ('permission', models.CharField(blank=True, help_text='The product must grant this to the AI. Leave empty for none.', max_length=100)),
                ('risk', models.CharField(choices=[('low', 'Low: runs at once'), ('medium', 'Medium: the customer consents first'), ('high', 'High: staff approve first')], default='high', max_length=10)),
                ('read_only', models.BooleanField(default=False, help_text='It changes nothing, so it is safe to repeat.')),
                ('enabled', models.BooleanField(default=True)),
                ('all_products', models.BooleanField(default=False)),
                ('method', models.CharField(choices=[('GET', 'GET'), ('POST', 'POST'), ('PUT', 'PUT'), ('PATCH', 'PATCH'), ('DELETE', 'DELETE')], default='GET', max_length=6)),
                ('url', models.CharField(blank=True, max_length=2000, verbose_name='URL')),
                ('query', models.JSONField(blank=True, default=dict)),
                ('body', models.JSONField(blank=True, null=True, verbose_name='JSON body')),
                ('credential', models.CharField(blank=True, help_text='The TOOL_SECRET_… variable to send as a bearer token.', max_length=100)),
                ('timeout', models.PositiveSmallIntegerField(default=10, help_text='Seconds.')),
                ('keep', models.JSONField(blank=True, default=list, help_text='All, if left empty.', verbose_name='result fields to keep')),
                ('verifies', models.JSONField(blank=True, default=list, help_text='The problem types that this is the check for.')),
                ('passes_when', models.CharField(blank=True, help_text='JMESPath on the JSON result.', max_length=500)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical tool',
                'verbose_name_plural': 'historical tools',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Tool',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.SlugField(db_index=False, max_length=100)),
                ('description', models.CharField(help_text='Read by the model, staff and customers.', max_length=500)),
                ('arguments', models.JSONField(blank=True, default=dict, help_text='A JSON Schema. Leave empty for none.')),
                ('permission', models.CharField(blank=True, help_text='The product must grant this to the AI. Leave empty for none.', max_length=100)),
                ('risk', models.CharField(choices=[('low', 'Low: runs at once'), ('medium', 'Medium: the customer consents first'), ('high', 'High: staff approve first')], default='high', max_length=10)),
                ('read_only', models.BooleanField(default=False, help_text='It changes nothing, so it is safe to repeat.')),
                ('enabled', models.BooleanField(default=True)),
                ('all_products', models.BooleanField(default=False)),
                ('method', models.CharField(choices=[('GET', 'GET'), ('POST', 'POST'), ('PUT', 'PUT'), ('PATCH', 'PATCH'), ('DELETE', 'DELETE')], default='GET', max_length=6)),
                ('url', models.CharField(blank=True, max_length=2000, verbose_name='URL')),
                ('query', models.JSONField(blank=True, default=dict)),
                ('body', models.JSONField(blank=True, null=True, verbose_name='JSON body')),
                ('credential', models.CharField(blank=True, help_text='The TOOL_SECRET_… variable to send as a bearer token.', max_length=100)),
                ('timeout', models.PositiveSmallIntegerField(default=10, help_text='Seconds.')),
                ('keep', models.JSONField(blank=True, default=list, help_text='All, if left empty.', verbose_name='result fields to keep')),
                ('verifies', models.JSONField(blank=True, default=list, help_text='The problem types that this is the check for.')),
                ('passes_when', models.CharField(blank=True, help_text='JMESPath on the JSON result.', max_length=500)),
                ('product', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='tools', to='support.product')),
                ('products', models.ManyToManyField(blank=True, related_name='+', to='support.product')),
            ],
            options={
                'ordering': ['key', 'id'],
            },
        ),
        migrations.CreateModel(
            name='HistoricalTool_products',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('m2m_history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, to='policies.historicaltool')),
                ('product', models.ForeignKey(blank=True, db_constraint=False, db_tablespace='', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
                ('tool', models.ForeignKey(blank=True, db_constraint=False, db_tablespace='', null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='policies.tool')),
            ],
            options={
                'verbose_name': 'HistoricalTool_products',
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='ConfidencePolicy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('high', models.FloatField(default=0.75, help_text='At or above this, the AI proceeds.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)])),
                ('low', models.FloatField(default=0.4, help_text='Below this, staff get the ticket. In between, the AI asks.', validators=[django.core.validators.MinValueValidator(0.0), django.core.validators.MaxValueValidator(1.0)])),
                ('max_questions', models.PositiveSmallIntegerField(default=2, help_text='Clarifying questions before an unclear ticket goes to staff.')),
                ('person_problem_types', models.JSONField(blank=True, default=list, help_text='One on each line.', verbose_name='always a person for these problem types')),
                ('person_severities', models.JSONField(blank=True, default=list, verbose_name='always a person for these severities')),
                ('category', models.ForeignKey(blank=True, help_text='Leave empty for the whole product.', null=True, on_delete=django.db.models.deletion.CASCADE, to='support.category')),
                ('product', models.ForeignKey(blank=True, help_text='Leave empty for the system default.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='policies', to='support.product')),
            ],
            options={
                'verbose_name_plural': 'confidence policies',
                'constraints': [models.CheckConstraint(condition=models.Q(('low__lte', models.F('high'))), name='policy_low_not_above_high', violation_error_message='Low must not be above high.'), models.CheckConstraint(condition=models.Q(('category', None), ('product__isnull', False), _connector='OR'), name='policy_category_needs_product', violation_error_message="A policy for a category needs that category's product."), models.UniqueConstraint(django.db.models.functions.comparison.Coalesce('product', 0, output_field=models.BigIntegerField()), django.db.models.functions.comparison.Coalesce('category', 0, output_field=models.BigIntegerField()), name='one_policy_for_each_scope', violation_error_message='There is already a policy for this product and category.')],
            },
        ),
        migrations.CreateModel(
            name='Grant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('permission', models.CharField(max_length=100)),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='grants', to='support.product')),
            ],
            options={
                'verbose_name': 'AI permission',
                'ordering': ['product', 'permission'],
                'constraints': [models.UniqueConstraint(fields=('product', 'permission'), name='granted_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='tool',
            constraint=models.UniqueConstraint(fields=('product', 'key'), name='tool_key_unique_in_product', violation_error_message='This product already has a tool with that key.'),
        ),
        migrations.AddConstraint(
            model_name='tool',
            constraint=models.UniqueConstraint(condition=models.Q(('product', None)), fields=('key',), name='built_in_key_unique'),
        ),
    ]

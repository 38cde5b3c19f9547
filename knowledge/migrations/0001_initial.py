import django.db.models.deletion
import knowledge.models.imports
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('support', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Article',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(blank=True, help_text='Made from the title if left empty.', max_length=200)),
                ('title', models.CharField(max_length=500)),
                ('body', models.TextField(blank=True, help_text='Markdown.')),
                ('examples', models.JSONField(blank=True, default=list, help_text='How customers put it, one on each line.')),
                ('problem_type', models.CharField(blank=True, help_text='The key, if left empty.', max_length=200)),
                ('feature', models.CharField(blank=True, max_length=200)),
                ('audience', models.CharField(choices=[('public', 'Public: the AI may quote it to customers'), ('staff', 'Staff only')], default='public', max_length=10)),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('validated', 'Validated'), ('outdated', 'Outdated')], default='validated', help_text='Only validated articles are used.', max_length=10)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to='support.category')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='articles', to='support.product')),
            ],
            options={
                'ordering': ['product_id', 'key'],
                'constraints': [models.UniqueConstraint(fields=('product', 'key'), name='article_key_unique_in_product', violation_error_message='This product already has an article with that key.')],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('product', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='support.product')),
                ('token', models.UUIDField()),
            ],
        ),
        migrations.CreateModel(
            name='Embedding',
            fields=[
                ('article', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='knowledge.article')),
                ('digest', models.CharField(max_length=64)),
                ('vectors', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='HistoricalArticle',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('key', models.CharField(blank=True, help_text='Made from the title if left empty.', max_length=200)),
                ('title', models.CharField(max_length=500)),
                ('body', models.TextField(blank=True, help_text='Markdown.')),
                ('examples', models.JSONField(blank=True, default=list, help_text='How customers put it, one on each line.')),
                ('problem_type', models.CharField(blank=True, help_text='The key, if left empty.', max_length=200)),
                ('feature', models.CharField(blank=True, max_length=200)),
                ('audience', models.CharField(choices=[('public', 'Public: the AI may quote it to customers'), ('staff', 'Staff only')], default='public', max_length=10)),
                ('status', models.CharField(choices=[('draft', 'Draft'), ('validated', 'Validated'), ('outdated', 'Outdated')], default='validated', help_text='Only validated articles are used.', max_length=10)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('category', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.category')),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('product', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='support.product')),
            ],
            options={
                'verbose_name': 'historical article',
                'verbose_name_plural': 'historical articles',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file_names', models.JSONField(default=list)),
                ('default_audience', models.CharField(choices=[('public', 'Public: the AI may quote it to customers'), ('staff', 'Staff only')], default='public', max_length=10)),
                ('default_status', models.CharField(choices=[('draft', 'Draft'), ('validated', 'Validated'), ('outdated', 'Outdated')], default='validated', max_length=10)),
                ('status', models.CharField(choices=[('reading', 'Reading'), ('ready', 'Waiting for confirmation'), ('saving', 'Importing'), ('done', 'Done'), ('cancelled', 'Cancelled'), ('failed', 'Failed')], default='reading', max_length=10)),
                ('layouts', models.JSONField(default=dict)),
                ('notes', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True, verbose_name='uploaded')),
                ('due_at', models.DateTimeField(db_index=True, null=True)),
                ('version', models.PositiveIntegerField(default=0)),
                ('tries', models.PositiveSmallIntegerField(default=0)),
                ('actor', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL, verbose_name='by')),
                ('product', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='support.product')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='ImportFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('content', models.FileField(upload_to=knowledge.models.imports._stored_name)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='files', to='knowledge.import')),
            ],
        ),
        migrations.CreateModel(
            name='ImportRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('outcome', models.CharField(choices=[('refused', 'Refused'), ('changed', 'Changed'), ('added', 'Added'), ('unchanged', 'Unchanged')], max_length=10)),
                ('place', models.TextField()),
                ('key', models.CharField(blank=True, max_length=200)),
                ('title', models.CharField(blank=True, max_length=500)),
                ('detail', models.TextField(blank=True)),
                ('publishes', models.BooleanField(default=False)),
                ('fields', models.JSONField(default=dict)),
                ('seen_at', models.DateTimeField(null=True)),
                ('is_pending', models.BooleanField(default=False)),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='knowledge.import')),
            ],
            options={
                'indexes': [models.Index(fields=['job', 'is_pending', 'outcome'], name='knowledge_i_job_id_84a74a_idx')],
            },
        ),
    ]

import django.db.models.deletion
import knowledge.models.imports
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('knowledge', '0001_initial'),
        ('support', '0002_cache_table'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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

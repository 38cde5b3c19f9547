import django.core.validators
import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('policies', '0003_built_in_tools'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='HistoricalModelPrice',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('model', models.CharField(help_text='Its id, exactly as Insights names it.', max_length=100)),
                ('input', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='input')),
                ('output', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='output')),
                ('cache_write', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache write')),
                ('cache_read', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache read')),
                ('starts_at', models.DateTimeField(blank=True, help_text="Leave empty for a model's first price. When the provider changes it, add another price that starts then, and earlier calls keep what they cost.", null=True)),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical model price',
                'verbose_name_plural': 'historical model prices',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='ModelPrice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(help_text='Its id, exactly as Insights names it.', max_length=100)),
                ('input', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='input')),
                ('output', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='output')),
                ('cache_write', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache write')),
                ('cache_read', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='cache read')),
                ('starts_at', models.DateTimeField(blank=True, help_text="Leave empty for a model's first price. When the provider changes it, add another price that starts then, and earlier calls keep what they cost.", null=True)),
            ],
            options={
                'ordering': ['model', models.OrderBy(models.F('starts_at'), descending=True, nulls_last=True)],
                'constraints': [models.UniqueConstraint(fields=('model', 'starts_at'), name='one_price_at_a_time'), models.UniqueConstraint(condition=models.Q(('starts_at', None)), fields=('model',), name='one_first_price', violation_error_message='This model has a price. Edit it, or say when this one starts.')],
            },
        ),
    ]

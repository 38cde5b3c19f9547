import django.core.validators
import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0003_alter_historicalproduct_mode_alter_product_mode'),
    ]

    operations = [
        migrations.CreateModel(
            name='SignInPolicy',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('require_two_factor', models.BooleanField(default=False, help_text='Staff and admins without an authenticator app, you included, must set one up to go on.', verbose_name='require two-factor sign-in of the team')),
            ],
            options={
                'verbose_name': 'sign-in policy',
                'verbose_name_plural': 'sign-in policy',
            },
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='ask_for_rating',
            field=models.BooleanField(default=True, help_text='Mails the customer for a rating an hour after staff resolve their ticket.'),
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='close_after_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Closes the ticket this long after the reminder. Leave empty to remind only.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)]),
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='remind_after_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Reminds a customer who has not answered for this long. Leave empty to wait without limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)]),
        ),
        migrations.AddField(
            model_name='historicaluser',
            name='two_factor_resets',
            field=models.PositiveIntegerField(default=0, editable=False, verbose_name='two-factor resets'),
        ),
        migrations.AddField(
            model_name='product',
            name='ask_for_rating',
            field=models.BooleanField(default=True, help_text='Mails the customer for a rating an hour after staff resolve their ticket.'),
        ),
        migrations.AddField(
            model_name='product',
            name='close_after_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Closes the ticket this long after the reminder. Leave empty to remind only.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)]),
        ),
        migrations.AddField(
            model_name='product',
            name='remind_after_days',
            field=models.PositiveSmallIntegerField(blank=True, help_text='Reminds a customer who has not answered for this long. Leave empty to wait without limit.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(365)]),
        ),
        migrations.AddField(
            model_name='user',
            name='two_factor_resets',
            field=models.PositiveIntegerField(default=0, editable=False, verbose_name='two-factor resets'),
        ),
        migrations.CreateModel(
            name='HistoricalSignInPolicy',
            fields=[
                ('id', models.PositiveSmallIntegerField(db_index=True, default=1, editable=False)),
                ('require_two_factor', models.BooleanField(default=False, help_text='Staff and admins without an authenticator app, you included, must set one up to go on.', verbose_name='require two-factor sign-in of the team')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical sign-in policy',
                'verbose_name_plural': 'historical sign-in policy',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
    ]

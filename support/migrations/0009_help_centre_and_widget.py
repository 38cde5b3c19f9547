import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0008_new_powers_start_off'),
    ]

    operations = [
        migrations.AddField(
            model_name='historicalproduct',
            name='colour',
            field=models.CharField(blank=True, help_text='Of the help centre and the widget, such as #1f6feb.', max_length=7, validators=[django.core.validators.RegexValidator('\\A#[0-9a-fA-F]{6}\\Z', 'Write a colour as #1f6feb.')]),
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='help_centre',
            field=models.CharField(choices=[('signed_in', 'Only for those who have signed in'), ('public', 'Public: anyone may read it, and search engines too')], default='signed_in', max_length=10),
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='widget_origins',
            field=models.JSONField(blank=True, default=list, help_text='The sites that may show the widget, one on each line, such as https://app.example.com. With none, the widget is off.'),
        ),
        migrations.AddField(
            model_name='historicalproduct',
            name='widget_secret',
            field=models.CharField(blank=True, help_text='The environment variable that holds the key with which your app signs identities. With none, every visitor is a stranger.', max_length=100, validators=[django.core.validators.RegexValidator('\\AWIDGET_SECRET_[A-Za-z0-9_]+\\Z', 'A credential is the name of an environment variable that starts with WIDGET_SECRET_.')]),
        ),
        migrations.AddField(
            model_name='product',
            name='colour',
            field=models.CharField(blank=True, help_text='Of the help centre and the widget, such as #1f6feb.', max_length=7, validators=[django.core.validators.RegexValidator('\\A#[0-9a-fA-F]{6}\\Z', 'Write a colour as #1f6feb.')]),
        ),
        migrations.AddField(
            model_name='product',
            name='help_centre',
            field=models.CharField(choices=[('signed_in', 'Only for those who have signed in'), ('public', 'Public: anyone may read it, and search engines too')], default='signed_in', max_length=10),
        ),
        migrations.AddField(
            model_name='product',
            name='widget_origins',
            field=models.JSONField(blank=True, default=list, help_text='The sites that may show the widget, one on each line, such as https://app.example.com. With none, the widget is off.'),
        ),
        migrations.AddField(
            model_name='product',
            name='widget_secret',
            field=models.CharField(blank=True, help_text='The environment variable that holds the key with which your app signs identities. With none, every visitor is a stranger.', max_length=100, validators=[django.core.validators.RegexValidator('\\AWIDGET_SECRET_[A-Za-z0-9_]+\\Z', 'A credential is the name of an environment variable that starts with WIDGET_SECRET_.')]),
        ),
        migrations.AddField(
            model_name='user',
            name='is_stranger',
            field=models.BooleanField(default=False, editable=False),
        ),
    ]

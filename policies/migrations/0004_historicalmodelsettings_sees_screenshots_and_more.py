from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('policies', '0003_built_in_tools'),
    ]

    operations = [
        migrations.AddField(
            model_name='historicalmodelsettings',
            name='sees_screenshots',
            field=models.BooleanField(default=False, help_text='Attached images cannot be redacted: a password or card number in one reaches Anthropic.', verbose_name='show screenshots to the model'),
        ),
        migrations.AddField(
            model_name='modelsettings',
            name='sees_screenshots',
            field=models.BooleanField(default=False, help_text='Attached images cannot be redacted: a password or card number in one reaches Anthropic.', verbose_name='show screenshots to the model'),
        ),
    ]

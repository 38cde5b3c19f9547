from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0028_language_event'),
    ]

    operations = [
        migrations.AddField(
            model_name='message',
            name='translation',
            field=models.TextField(blank=True, db_default='', help_text='In English, for the team alone.'),
        ),
    ]

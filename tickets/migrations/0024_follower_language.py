from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0023_parts'),
    ]

    operations = [
        migrations.AddField(
            model_name='follower',
            name='language',
            field=models.CharField(blank=True, help_text='That of the chat, if any.', max_length=35),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0002_search_index'),
    ]

    operations = [
        migrations.AddField(
            model_name='incomingmail',
            name='also_to',
            field=models.CharField(blank=True, help_text='Its other recipients.', max_length=300),
        ),
    ]

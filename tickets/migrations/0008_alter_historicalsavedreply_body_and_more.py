from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0007_alter_historicalmailbox_read_since_and_more'),
    ]

    operations = [
        migrations.AlterField(
            model_name='historicalsavedreply',
            name='body',
            field=models.TextField(max_length=100000),
        ),
        migrations.AlterField(
            model_name='savedreply',
            name='body',
            field=models.TextField(max_length=100000),
        ),
    ]

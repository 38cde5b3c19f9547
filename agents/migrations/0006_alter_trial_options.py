from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0005_articlerequest'),
    ]

    operations = [
        migrations.AlterModelOptions(
            name='trial',
            options={},
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0009_help_centre_and_widget'),
    ]

    operations = [
        migrations.CreateModel(
            name='Logo',
            fields=[
                ('product', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='support.product')),
                ('content', models.BinaryField()),
                ('digest', models.CharField(max_length=16)),
            ],
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0010_logo'),
    ]

    operations = [
        migrations.AddField(
            model_name='apitoken',
            name='expires_at',
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0012_downgrade_deletes_expiring_tokens'),
    ]

    operations = [
        migrations.AddField(
            model_name='user',
            name='widget_sign_outs',
            field=models.JSONField(default=dict, editable=False),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0021_runbook_hand_offs'),
    ]

    operations = [
        migrations.AddField(
            model_name='ticket',
            name='language',
            field=models.CharField(blank=True, help_text="The customer's, such as de. Empty if unknown.", max_length=35),
        ),
        migrations.AlterField(
            model_name='ticket',
            name='channel',
            field=models.CharField(choices=[('portal', 'Portal'), ('api', 'API'), ('desk', 'Desk'), ('mail', 'Mail'), ('widget', 'Widget')], max_length=10),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('agents', '0023_rules_of_a_call'),
    ]

    operations = [
        migrations.AddField(
            model_name='chat',
            name='language',
            field=models.CharField(blank=True, help_text="The customer's, such as de. Empty if unknown.", max_length=35),
        ),
    ]

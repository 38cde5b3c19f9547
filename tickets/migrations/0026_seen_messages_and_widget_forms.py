import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('support', '0011_token_expiry'),
        ('tickets', '0025_strangers'),
    ]

    operations = [
        migrations.AddField(
            model_name='ticket',
            name='seen_message_id',
            field=models.PositiveBigIntegerField(default=0, editable=False, help_text='The customer has been shown the messages up to this one.'),
        ),
        migrations.AddField(
            model_name='unsentform',
            name='product',
            field=models.ForeignKey(help_text='If it was typed in a widget. It is shown only where it was typed.', null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='support.product'),
        ),
    ]

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('tickets', '0006_announcement_rating_ratingrequest_subscription'),
    ]

    operations = [
        migrations.AlterField(
            model_name='historicalmailbox',
            name='read_since',
            field=models.DateTimeField(default=django.utils.timezone.now, help_text='Older mail is left alone. Set it back to import some; each one is then answered.', verbose_name='take mail received since'),
        ),
        migrations.AlterField(
            model_name='mailbox',
            name='read_since',
            field=models.DateTimeField(default=django.utils.timezone.now, help_text='Older mail is left alone. Set it back to import some; each one is then answered.', verbose_name='take mail received since'),
        ),
    ]
